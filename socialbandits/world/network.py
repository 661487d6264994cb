"""What every kind of network provides."""

from functools import cached_property
from typing import ClassVar

from socialbandits.core.components import Component
from socialbandits.core.graph import Graph


class Network(Component):
    """A recipe for the graph of each run. All its graphs have the same agents."""

    role = "network"
    random: ClassVar[bool] = False

    def draw(self, key: int) -> Graph:
        """The graph for a run, whose draws all come from `key`."""
        raise NotImplementedError

    def size(self) -> tuple[int, float]:
        """Agents, and edges to be stored on average. Large families answer without drawing."""
        return self.sample.agents, len(self.sample.source)

    @cached_property
    def sample(self) -> Graph:
        """One graph, for what all of them share: labels, attributes and direction."""
        return self.draw(0)

    def graph(self, key: int) -> Graph:
        return self.draw(key) if self.random else self.sample
