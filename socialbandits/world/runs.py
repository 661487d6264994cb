"""The random parts of some runs of a setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.core.randomness import agent_key

# A fixed graph serves every batch, and counting its edges again can take as long as a run.
_counts: WeakKeyDictionary[Graph, dict[Callable, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Runs:
    """Holds all that is drawn before round 1, for some runs of a setting."""

    numbers: Sequence[int]
    start_keys: np.ndarray  # of the first means, and of all that is drawn here
    keys: np.ndarray  # of all later luck; the same, but in parallel worlds
    graphs: list[Graph]
    membership: np.ndarray  # [run, agent]: the agent's place in `Setting.group_names`
    seats: np.ndarray  # the same, but a forced agent keeps the group that it was drawn into
    traits: dict[str, np.ndarray]  # [run, agent], for each of `Traits.names`
    opening: np.ndarray  # [run, place]: the arms, in the order in which they are first tried

    @cached_property
    def union(self) -> Graph:
        """Return the runs' graphs side by side as one, where agent a of run r is r · agents + a."""
        first = self.graphs[0].listed()
        graphs = [first if graph is self.graphs[0] else graph.listed() for graph in self.graphs]
        if len(graphs) == 1:
            return first
        starts = np.arange(len(graphs), dtype=np.int32) * first.agents
        offset = np.repeat(starts, [len(graph.source) for graph in graphs])
        weights: list[Any] = [graph.weight for graph in graphs]
        return Graph(
            self.membership.size,
            np.concatenate([graph.source for graph in graphs]) + offset,
            np.concatenate([graph.target for graph in graphs]) + offset,
            first.directed,
            None if first.weight is None else np.concatenate(weights),
        )

    @property
    def complete(self) -> bool:
        """Return whether every graph is a clique that lists no edges."""
        return all(graph.complete for graph in self.graphs)

    def agent_keys(self, purpose: int) -> np.ndarray:
        """Return each agent's random key for one purpose, as [run, agent]."""
        return agent_key(self.keys[:, None], purpose, np.arange(self.membership.shape[1]))

    def degrees(self) -> np.ndarray:
        """Return how many agents each one watches at the start, as [run, agent]."""
        return self._by_agent(Graph.degrees)

    def followers(self) -> np.ndarray:
        """Return how many agents watch each one at the start, as [run, agent]."""
        return self._by_agent(Graph.followers)

    def _by_agent(self, count: Callable[[Graph], np.ndarray]) -> np.ndarray:
        """Return a count for each node of every run's graph, as [run, agent]."""
        if all(graph is self.graphs[0] for graph in self.graphs):
            known = _counts.setdefault(self.graphs[0], {})
            if count not in known:
                known[count] = count(self.graphs[0])
            return np.broadcast_to(known[count], self.membership.shape)
        return count(self.union).reshape(self.membership.shape)
