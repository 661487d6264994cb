"""The network as one of Mesa's spaces, for Mesa's own drawing."""

import inspect
from collections.abc import Sequence
from random import Random
from typing import Any, NoReturn

import networkx as nx
from mesa.discrete_space import Network

from socialbandits.errors import InputError
from socialbandits.model.agent import BanditAgent

# Mesa 3.5 works out a slow layout unless told not to, and Mesa 3.3 has no such argument.
_NO_LAYOUT = {"layout": None} if "layout" in inspect.signature(Network).parameters else {}


class NetworkView(Network):
    """Shows who watches whom as a read-only Mesa space, whose nodes are the agents' numbers.

    A cell is connected to those that its agent watches. `G` has an edge wherever there is an
    arc either way, because Mesa cannot draw a directed graph.
    """

    def __init__(self, agents: Sequence[BanditAgent], random: Random) -> None:
        self._watching: dict[int, tuple[int, ...]] = dict.fromkeys(range(len(agents)), ())
        super().__init__(nx.freeze(nx.empty_graph(len(agents))), random=random, **_NO_LAYOUT)
        for agent in agents:
            self.follow(agent)

    def follow(self, agent: Any) -> None:
        """Update the agent's cell and connections to its arcs as they are now."""
        number, cell = agent.number, self[agent.number]
        for occupant in cell.agents:
            cell.remove_agent(occupant)
        if not agent._place.is_removed:
            cell.add_agent(agent)
            if not hasattr(agent, "cell"):  # a subclass may keep it in a space of its own
                agent.cell = cell
        _ = cell.neighborhood  # Mesa 3.3 forgets wider neighbourhoods only if this one is cached
        for other in self._watching[number]:
            cell.disconnect(self[other])
            if number not in self._watching[other]:
                nx.Graph.remove_edge(self.G, number, other)  # past the freeze
        self._watching[number] = agent._place.watching
        nx.Graph.add_edges_from(self.G, [(number, other) for other in agent._place.watching])
        self._connect_single_cell(cell)

    def _connect_single_cell(self, cell: Any) -> None:
        """Connect a cell to those its agent watches. Mesa calls this too, and would follow `G`."""
        for other in self._watching[cell.coordinate]:
            cell.connect(self[other], other)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        """Raise `InputError`, since the space cannot be edited."""
        raise InputError("model.grid only shows the network; change it with agent.watch")

    add_cell = remove_cell = add_connection = remove_connection = _refuse
