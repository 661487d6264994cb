"""Random networks, which are drawn afresh for each run, straight into arrays."""

from dataclasses import dataclass
from functools import cache, partial
from math import log1p, sqrt
from typing import Any

import numpy as np

from socialbandits.core.components import Count, Positive, Probability, Whole, implied
from socialbandits.core.graph import Graph
from socialbandits.core.randomness import below, fold, uniform
from socialbandits.core.threads import interruptibly
from socialbandits.errors import require
from socialbandits.jit.compiler import compile_function
from socialbandits.world.network import Network

_WORTH_A_THREAD = 10**6  # edges; fewer are drawn before anyone could press Ctrl-C


@cache
def _compiled(fill: Any) -> Any:
    """Return the compiled form of a function that fills an array with edges."""
    return compile_function(fill, (np.empty((2, 0), np.int32), np.empty(0, np.int32), 0, 0, 0, 0.0))


def _draw(fill: Any, room: float, key: int, n: int, k: int, p: float = 0.0) -> np.ndarray:
    """Return the edges, [end, edge], that `fill(edges, marks, key, n, k, p)` writes and counts.

    It is called again with a larger array if there are more than `room`.
    """
    edges = np.empty((2, int(room)), np.int32)
    draw = partial(_compiled(fill), edges, np.full(n, -1, np.int32), key, n, k, p)
    count = interruptibly(draw) if room > _WORTH_A_THREAD else draw()
    return edges[:, :count] if count <= int(room) else _draw(fill, count, key, n, k, p)


def _attach(edges: np.ndarray, marks: np.ndarray, key: int, n: int, m: int, _: float) -> int:
    """Fill `edges` by preferential attachment of n agents, m edges each, and return the count."""
    for leaf in range(m):
        edges[0, leaf], edges[1, leaf] = 0, leaf + 1
    count = m
    for newcomer in range(m + 1, n):
        ends = 2 * count  # a uniform end of an edge is a node chosen by its degree
        while count < ends // 2 + m:
            key = fold(key, 0)
            end = below(key, ends)
            node = edges[end % 2, end // 2]
            if marks[node] != newcomer:
                marks[node] = newcomer
                edges[0, count], edges[1, count] = node, newcomer
                count += 1
    return count


def _flip_pairs(edges: np.ndarray, _: np.ndarray, key: int, n: int, columns: int, p: float) -> int:
    """Fill `edges` with each pair with chance p, and return the count.

    It skips ahead by geometric draws (Batagelj and Brandes 2005).

    The pairs are those of n rows with `columns` columns, or among the rows if `columns` is 0.
    """
    count, row, column = 0, 0, -1
    while p > 0.0:
        key = fold(key, 0)
        column += 1 + (int(min(log1p(-uniform(key)) / log1p(-p), 2.0**60)) if p < 1.0 else 0)
        while row < n and column >= (columns if columns else row):
            column -= columns if columns else row
            row += 1
        if row == n:
            break
        if count < edges.shape[1]:
            edges[0, count], edges[1, count] = row, column
        count += 1
    return count


def _random_pairs(key: int, rows: int, columns: int, p: float) -> np.ndarray:
    """Return each pair of a row and a column with chance p; of two rows, if `columns` is 0."""
    expected = p * (rows * columns if columns else rows * (rows - 1) / 2)
    return _draw(_flip_pairs, expected + 4 * sqrt(expected), key, rows, columns, p)


def _are_joined(far_ends: np.ndarray, half: int, u: int, v: int) -> bool:
    """Return whether u and v share an edge, where each agent has `half` places in `far_ends`."""
    for slot in range(half):
        if far_ends[u * half + slot] == v or far_ends[v * half + slot] == u:
            return True
    return False


def _small_world(edges: np.ndarray, degree: np.ndarray, key: int, n: int, k: int, p: float) -> int:
    """Fill `edges` with a Watts–Strogatz graph, and return how many edges it has.

    It has n agents on a ring, each with k neighbours, and each edge is moved with chance p.
    `degree` is scratch space.
    """
    half = k // 2
    for u in range(n):
        degree[u] = k
        for slot in range(half):
            edges[0, u * half + slot], edges[1, u * half + slot] = u, (u + slot + 1) % n
    for slot in range(half):
        for u in range(n):
            key = fold(key, 0)
            if uniform(key) < p and degree[u] < n - 1:
                v = u
                while v == u or _are_joined(edges[1], half, u, v):
                    key = fold(key, 0)
                    v = below(key, n)
                degree[edges[1, u * half + slot]] -= 1
                degree[v] += 1
                edges[1, u * half + slot] = v
    return n * half


def _watch(edges: np.ndarray, marks: np.ndarray, key: int, n: int, watch: int, _: float) -> int:
    """Fill `edges` with arcs from each agent to `watch` random others, and return the count."""
    count = 0
    for agent in range(n):
        marks[agent] = agent
        while count < (agent + 1) * watch:
            key = fold(key, 0)
            other = below(key, n)
            if marks[other] != agent:
                marks[other] = agent
                edges[0, count], edges[1, count] = agent, other
                count += 1
    return count


@dataclass(frozen=True)
class _Random(Network):
    """A network of so many agents whose edges are drawn for each run."""

    random = True
    agents: Count

    def require_fewer_than_agents(self, name: str) -> None:
        """Raise `InputError` unless the parameter of that name is less than `agents`."""
        value = getattr(self, name)
        require(
            value < self.agents,
            f"network.{name} is {value}; it should be less than network.agents ({self.agents})",
        )


@dataclass(frozen=True)
class BarabasiAlbert(_Random):
    """Preferential attachment: from a star of m + 1, each newcomer joins m agents."""

    kind = "barabasi-albert"
    m: Count = 3

    def validate(self) -> None:
        """Raise `InputError` unless `m` is less than `agents`."""
        self.require_fewer_than_agents("m")

    def size(self) -> tuple[int, float]:
        """Return the number of agents and of edges."""
        return self.agents, self.m * (self.agents - self.m)

    def draw(self, key: int) -> Graph:
        """Return the graph that preferential attachment grows from the key."""
        return Graph(self.agents, *_draw(_attach, self.size()[1], key, self.agents, self.m))


@dataclass(frozen=True)
class ErdosRenyi(_Random):
    """Each pair is joined with probability p: 0.5, or what gives `mean_degree`.

    With `edges` in place of either, exactly so many pairs are.
    """

    kind = "erdos-renyi"
    p: Probability | None = implied("mean_degree", "edges")
    mean_degree: Positive | None = None
    edges: Whole | None = None

    def validate(self) -> None:
        """Raise `InputError` if the density is given in two ways, or cannot be reached."""
        require(None in (self.p, self.mean_degree), "give network.p or mean_degree, not both")
        require(
            self.edges is None or (self.p, self.mean_degree) == (None, None),
            "network.edges takes the place of p and mean_degree; give only one",
        )
        require(
            (self.edges or 0) <= self.pairs,
            f"network.edges is {self.edges}; {self.agents} agents have at most {self.pairs}",
        )
        require(
            (self.mean_degree or 0) <= self.agents - 1,
            f"network.mean_degree is {self.mean_degree}; it can be at most agents − 1",
        )

    @property
    def pairs(self) -> int:
        """Return how many pairs of agents there are."""
        return self.agents * (self.agents - 1) // 2

    @property
    def chance(self) -> float:
        """Return the chance that a pair is joined."""
        if self.mean_degree:
            return self.mean_degree / (self.agents - 1)
        return 0.5 if self.p is None else self.p

    def size(self) -> tuple[int, float]:
        """Return the number of agents, and the mean number of edges."""
        return self.agents, self.chance * self.pairs if self.edges is None else self.edges

    def draw(self, key: int) -> Graph:
        """Return a graph whose pairs are joined at random, by draws from the key."""
        if self.edges is None:
            return Graph(self.agents, *_random_pairs(key, self.agents, 0, self.chance))
        # Join a few too many, and keep a uniform sample of those.
        chance = min(1.0, (self.edges + 3 * sqrt(self.edges)) / max(1, self.pairs))
        while (found := _random_pairs(key, self.agents, 0, chance)).shape[1] < self.edges:
            key = fold(key, 1)
        kept = np.argsort(fold(fold(key, 2), np.arange(found.shape[1])))[: self.edges]
        return Graph(self.agents, *found.take(np.sort(kept), axis=1))


@dataclass(frozen=True)
class RandomRegular(_Random):
    """Every agent has `degree` neighbours, at random."""

    kind = "random-regular"
    degree: Count = 4

    def validate(self) -> None:
        """Raise `InputError` if so many agents cannot all have this degree."""
        self.require_fewer_than_agents("degree")
        require(
            self.agents * self.degree % 2 == 0,
            f"{self.agents} agents cannot all have {self.degree} neighbours, since an edge has two "
            "ends; make network.agents or network.degree even",
        )

    def size(self) -> tuple[int, float]:
        """Return the number of agents and of edges."""
        return self.agents, self.agents * self.degree // 2

    def draw(self, key: int) -> Graph:
        """Return a random graph, seeded by the key, in which all have the same degree."""
        import networkx as nx

        # A dense graph is slow to find, and is the complement of a sparse one.
        sparser = min(self.degree, self.agents - 1 - self.degree)
        graph = nx.random_regular_graph(sparser, self.agents, seed=key)
        edges = (graph if sparser == self.degree else nx.complement(graph)).edges
        source, target = np.array(sorted(map(sorted, edges)), np.int32).T.copy()
        return Graph(self.agents, source, target)


@dataclass(frozen=True)
class WattsStrogatz(_Random):
    """A ring joined to the k nearest, with each edge moved with probability p."""

    kind = "watts-strogatz"
    k: Count = 4
    p: Probability = 0.1

    def validate(self) -> None:
        """Raise `InputError` unless `k` is even and less than `agents`."""
        require(self.k % 2 == 0, f"network.k is {self.k}; it should be even, half to each side")
        self.require_fewer_than_agents("k")

    def size(self) -> tuple[int, float]:
        """Return the number of agents and of edges."""
        return self.agents, self.agents * self.k // 2

    def draw(self, key: int) -> Graph:
        """Return the ring with some edges moved, by draws from the key."""
        edges = _draw(_small_world, self.size()[1], key, self.agents, self.k, self.p)
        return Graph(self.agents, *edges)


@dataclass(frozen=True)
class RandomOut(_Random):
    """Each agent watches `watch` others at random, one way."""

    kind = "random-out"
    watch: Whole = 3

    def validate(self) -> None:
        """Raise `InputError` unless `watch` is less than `agents`."""
        self.require_fewer_than_agents("watch")

    def size(self) -> tuple[int, float]:
        """Return the number of agents and of arcs."""
        return self.agents, self.agents * self.watch

    def draw(self, key: int) -> Graph:
        """Return a directed graph in which each agent watches others drawn from the key."""
        source, target = _draw(_watch, self.size()[1], key, self.agents, self.watch)
        return Graph(self.agents, source, target, directed=True)


@dataclass(frozen=True)
class StochasticBlock(Network):
    """Blocks of given sizes; p[i][j] joins blocks i and j. Agents get the attribute `block`."""

    kind = "stochastic-block"
    random = True
    sizes: tuple[Count, ...]
    p: tuple[tuple[Probability, ...], ...]

    def validate(self) -> None:
        """Raise `InputError` unless `p` is symmetric, with a row and a column for each block."""
        blocks = len(self.sizes)
        require(blocks, "network.sizes is empty; give the size of each block")
        require(
            len(self.p) == blocks and all(len(row) == blocks for row in self.p),
            f"network.p should have {blocks} rows of {blocks}, one for each block",
        )
        require(
            self.p == tuple(zip(*self.p, strict=True)),
            "network.p should be symmetric, since the edges are undirected",
        )

    def size(self) -> tuple[int, float]:
        """Return the number of agents, and about the mean number of edges."""
        sizes = np.array(self.sizes, float)
        return sum(self.sizes), float(sizes @ np.array(self.p) @ sizes) / 2

    def draw(self, key: int) -> Graph:
        """Return a graph whose pairs are joined with their blocks' chance, drawn by the key."""
        starts = np.cumsum([0, *self.sizes], dtype=np.int32)
        parts = [
            _random_pairs(fold(fold(key, i), j), size, self.sizes[j] if j < i else 0, self.p[i][j])
            + starts[[i, j], None]
            for i, size in enumerate(self.sizes)
            for j in range(i + 1)
        ]
        source, target = np.hstack(parts)
        block = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return Graph(len(block), source, target, attributes={"block": block})
