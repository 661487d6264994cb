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


class Mirror(Network):
    """Follows who watches whom, and cannot change it. Its nodes are the agents' numbers."""

    def __init__(self, seats: Sequence[BanditAgent], random: Random) -> None:
        super().__init__(
            nx.freeze(nx.empty_graph(len(seats), nx.DiGraph)), random=random, **_NO_LAYOUT
        )
        for agent in seats:
            self.follow(agent)

    def follow(self, agent: Any) -> None:
        """Show the agent and its arcs as they are now."""
        cell, graph = self[agent.number], self.G
        for occupant in cell.agents:
            cell.remove_agent(occupant)
        if agent._account.is_present:
            cell.add_agent(agent)
            agent.cell = cell
        _ = cell.neighborhood  # Mesa 3.3 forgets wider neighbourhoods only if this one is cached
        for other in list(cell.connections.values()):
            cell.disconnect(other)
            nx.DiGraph.remove_edge(graph, agent.number, other.coordinate)  # past the freeze
        for number in agent._watching:
            cell.connect(self[number], number)
            nx.DiGraph.add_edge(graph, agent.number, number)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("model.grid only shows the network; change it with agent.watch")

    add_cell = remove_cell = add_connection = remove_connection = _refuse
