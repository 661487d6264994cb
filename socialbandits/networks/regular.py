"""Networks with one fixed shape."""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from socialbandits.core.components import Count
from socialbandits.core.graph import Graph
from socialbandits.errors import require
from socialbandits.world.network import Network


@dataclass(frozen=True)
class _Regular(Network):
    """A network whose shape depends only on the number of agents."""

    agents: Count

    def size(self) -> tuple[int, float]:
        """Return the number of agents, and about how many edges are stored."""
        return self.agents, self.agents

    def numbers(self) -> np.ndarray:
        """Return the agents' numbers, from 0."""
        return np.arange(self.agents, dtype=np.int32)


@dataclass(frozen=True)
class Alone(_Regular):
    """Agents who watch nobody."""

    kind = "alone"
    agents: Count = 1

    def draw(self, key: int) -> Graph:
        """Return a graph with no edges."""
        return Graph(self.agents)


@dataclass(frozen=True)
class Chain(_Regular):
    """A path."""

    kind = "chain"

    def draw(self, key: int) -> Graph:
        """Return the graph that joins each agent to the next."""
        return Graph(self.agents, self.numbers()[:-1], self.numbers()[1:])


@dataclass(frozen=True)
class Loop(_Regular):
    """A cycle."""

    kind = "loop"

    def validate(self) -> None:
        """Raise `InputError` if there are fewer than 3 agents."""
        require(self.agents >= 3, f"network.agents is {self.agents}; a loop needs at least 3")

    def draw(self, key: int) -> Graph:
        """Return the graph that joins each agent to the next, and the last to the first."""
        return Graph(self.agents, self.numbers(), np.roll(self.numbers(), -1))


@dataclass(frozen=True)
class Star(_Regular):
    """Agent 0 joined to every other."""

    kind = "star"

    def draw(self, key: int) -> Graph:
        """Return the graph that joins agent 0 to every other."""
        return Graph(self.agents, np.zeros(self.agents - 1, np.int32), self.numbers()[1:])


@dataclass(frozen=True)
class Wheel(_Regular):
    """Agent 0 joined to every other, and those in a cycle."""

    kind = "wheel"

    def validate(self) -> None:
        """Raise `InputError` if there are fewer than 4 agents."""
        require(self.agents >= 4, f"network.agents is {self.agents}; a wheel needs at least 4")

    def size(self) -> tuple[int, float]:
        """Return the number of agents and of edges."""
        return self.agents, 2 * (self.agents - 1)

    def draw(self, key: int) -> Graph:
        """Return the graph that joins agent 0 to a cycle of all the others."""
        rim = self.numbers()[1:]
        others = np.concatenate([np.zeros_like(rim), np.roll(rim, -1)])
        return Graph(self.agents, others, np.tile(rim, 2))


@dataclass(frozen=True)
class Lattice(Network):
    """A grid, numbered row by row. With only `agents` given, it is square."""

    kind = "lattice"
    agents: Count | None = None
    rows: Count | None = None
    columns: Count | None = None
    wrap: bool = False

    def validate(self) -> None:
        """Raise `InputError` unless the agents, rows and columns give one full grid."""
        require(
            self.agents or (self.rows and self.columns),
            "a lattice needs network.agents, or both rows and columns",
        )
        rows, columns = self.shape
        require(
            self.agents in (None, rows * columns),
            f"network.agents is {self.agents}, and does not fill a lattice of {rows} by {columns}; "
            "give a square number, or rows and columns that multiply to it",
        )

    @property
    def shape(self) -> tuple[int, int]:
        """Return the number of rows and of columns, working out any that is not given."""
        agents = self.agents or 0
        rows = self.rows or max(1, agents // self.columns if self.columns else isqrt(agents))
        return rows, self.columns or (agents // rows if self.rows else rows)

    def size(self) -> tuple[int, float]:
        """Return the number of agents, and the most edges that the grid can have."""
        rows, columns = self.shape
        return rows * columns, 2 * rows * columns

    def draw(self, key: int) -> Graph:
        """Return the graph that joins each agent to those beside, above and below it."""
        grid = np.arange(self.size()[0], dtype=np.int32).reshape(self.shape)
        pairs = []
        for lines in (grid, grid.T):
            wraps = self.wrap and len(lines) > 2  # two lines are joined already
            pairs.append(np.array([lines, np.roll(lines, -1, 0)])[:, : None if wraps else -1])
        source, target = np.hstack([each.reshape(2, -1) for each in pairs])
        return Graph(grid.size, source, target)


@dataclass(frozen=True)
class Clique(_Regular):
    """Everyone joined to everyone."""

    kind = "clique"

    def draw(self, key: int) -> Graph:
        """Return the complete graph, which lists no edges."""
        return Graph(self.agents, complete=True)
