"""Networks with one fixed shape."""

from dataclasses import dataclass

import numpy as np

from socialbandits.core.components import Count
from socialbandits.core.graph import Graph
from socialbandits.errors import require
from socialbandits.world.network import Network


@dataclass(frozen=True)
class _Regular(Network):
    agents: Count

    def size(self) -> tuple[int, float]:
        return self.agents, self.agents

    def numbers(self) -> np.ndarray:
        return np.arange(self.agents, dtype=np.int32)


@dataclass(frozen=True)
class Alone(_Regular):
    """Agents who watch nobody."""

    kind = "alone"
    agents: Count = 1

    def draw(self, key: int) -> Graph:
        return Graph(self.agents)


@dataclass(frozen=True)
class Chain(_Regular):
    """A path."""

    kind = "chain"

    def draw(self, key: int) -> Graph:
        return Graph(self.agents, self.numbers()[:-1], self.numbers()[1:])


@dataclass(frozen=True)
class Loop(_Regular):
    """A cycle."""

    kind = "loop"

    def validate(self) -> None:
        require(self.agents >= 3, f"network.agents is {self.agents}; a loop needs at least 3")

    def draw(self, key: int) -> Graph:
        return Graph(self.agents, self.numbers(), np.roll(self.numbers(), -1))


@dataclass(frozen=True)
class Star(_Regular):
    """Agent 0 joined to every other."""

    kind = "star"

    def draw(self, key: int) -> Graph:
        return Graph(self.agents, np.zeros(self.agents - 1, np.int32), self.numbers()[1:])


@dataclass(frozen=True)
class Clique(_Regular):
    """Everyone joined to everyone."""

    kind = "clique"

    def draw(self, key: int) -> Graph:
        return Graph(self.agents, complete=True)
