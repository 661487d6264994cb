"""`Graph`, which holds who watches whom as arrays, and the ways to build one."""

import re
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from socialbandits.core.limits import check_limit
from socialbandits.errors import InputError, counted, require

if TYPE_CHECKING:
    import networkx as nx

_NO_EDGES = np.empty(0, np.int32)
_BLOCK = 2**16


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A network of agents numbered 0 … `agents` − 1 in the natural order of their labels.

    `read_graph` returns one, and `simulate` takes one.

    Attributes:
        agents: The number of nodes.
        source: The number of the agent at which each edge starts.
        target: The number of the agent at which each edge ends.
        directed: Whether an edge u → v means only that u watches v.
        weight: Each edge's weight, or None.
        attributes: For each node attribute, every agent's value, or None where it has none.
        notices: What was dropped or assumed on the way in.

    Examples:
        >>> import numpy as np
        >>> graph = Graph(3, np.array([1, 2]), np.array([0, 0]), directed=True)
        >>> graph
        <Graph: 3 agents, 2 edges, directed>
        >>> graph.degrees().tolist(), graph.followers().tolist()
        ([0, 1, 1], [2, 0, 0])
    """

    agents: int
    source: np.ndarray = field(default_factory=lambda: _NO_EDGES)
    target: np.ndarray = field(default_factory=lambda: _NO_EDGES)
    directed: bool = False
    weight: np.ndarray | None = None
    names: np.ndarray | None = None  # None when the labels are the agents' numbers
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    complete: bool = False  # a clique lists no edges
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        direction = "directed" if self.directed else "undirected"
        return f"<Graph: {self.agents:,} agents, {self.edges:,} edges, {direction}>"

    @property
    def edges(self) -> int:
        """Return the number of edges; an undirected edge counts once."""
        return self.agents * (self.agents - 1) // 2 if self.complete else len(self.source)

    @property
    def labels(self) -> np.ndarray:
        """Return each agent's label, as it was given."""
        return np.arange(self.agents) if self.names is None else self.names

    def listed(self) -> "Graph":
        """Return the graph with its edges in `source` and `target`, where a clique has none.

        Returns:
            The graph itself, or for a clique a copy that lists every pair.
        """
        if not self.complete:
            return self
        check_limit("edges", self.edges)
        source, target = np.array(np.triu_indices(self.agents, 1), np.int32)
        return replace(self, source=source, target=target, complete=False)

    def keeping(self, attributes: Container[str]) -> "Graph":
        """Return the graph with only some of its node attributes.

        Args:
            attributes: The names of those to keep.

        Returns:
            A copy that shares its arrays with this graph.
        """
        kept = {name: values for name, values in self.attributes.items() if name in attributes}
        return replace(self, attributes=kept)

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return who watches whom, with an undirected edge in both directions.

        Returns:
            The number of the watcher on each arc, and the number of the watched.
        """
        graph = self.listed()
        if graph.directed:
            return graph.source, graph.target
        ends = graph.source, graph.target
        return np.concatenate(ends), np.concatenate(ends[::-1])

    def arc_weights(self) -> np.ndarray | None:
        """Return the weight of each arc.

        Returns:
            The weights in the order of `arcs`, or None if the graph has none.
        """
        return self.weight if self.directed or self.weight is None else np.tile(self.weight, 2)

    def degrees(self) -> np.ndarray:
        """Return how many agents each one watches.

        Returns:
            A count for each agent, in the order of `labels`.
        """
        return self._ends(0)

    def followers(self) -> np.ndarray:
        """Return how many agents watch each one.

        Returns:
            A count for each agent, in the order of `labels`.
        """
        return self._ends(1)

    def _ends(self, end: int) -> np.ndarray:
        """Return how many arcs start (`end` 0) or finish (`end` 1) at each agent."""
        if self.complete:
            return np.full(self.agents, self.agents - 1)
        ends = self.source, self.target
        counts = np.bincount(ends[end], minlength=self.agents)
        return counts if self.directed else counts + np.bincount(ends[1 - end], None, self.agents)

    def to_networkx(self) -> "nx.Graph":
        """Return the same network for networkx.

        Returns:
            A `DiGraph` or a `Graph`, with the labels as nodes, and the weights and attributes.

        Examples:
            >>> list(Graph(3, complete=True).to_networkx().edges)
            [(0, 1), (0, 2), (1, 2)]
        """
        import networkx as nx

        graph, labels = self.listed(), self.labels.tolist()
        result = nx.DiGraph() if self.directed else nx.Graph()
        result.add_nodes_from(labels)
        for name, values in self.attributes.items():
            given = {k: v for k, v in zip(labels, values, strict=True) if v is not None}
            nx.set_node_attributes(result, given, name)
        for index, (u, v) in enumerate(zip(graph.source, graph.target, strict=True)):
            data = {} if graph.weight is None else {"weight": float(graph.weight[index])}
            result.add_edge(labels[u], labels[v], **data)
        return result


def plain_form(label: object) -> str:
    """Return a label without differences of case, Unicode form or a closing full stop."""
    return normalize("NFKC", str(label)).casefold().rstrip(".")


def natural_key(text: str) -> tuple:
    """Return a key that sorts "p2" before "p10", however long the numbers are."""
    parts: list[Any] = re.split(r"([0-9]+)", text)
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return parts, text


def object_array(values: Sequence[Any]) -> np.ndarray:
    """Return the values as a flat array of objects, even if they are themselves sequences."""
    return np.fromiter(values, object, len(values))


def build_graph(
    labels: Sequence[Hashable] | np.ndarray,
    source: Any,
    target: Any,
    *,
    directed: bool,
    weight: Any = None,
    attributes: dict[str, Sequence[Any]] | None = None,
) -> Graph:
    """Return the graph of some edges, whose ends are given as positions in `labels`.

    Agents and edges are sorted. Self-loops, repeats and edges of weight 0 are dropped, with a
    notice. A negative or missing weight raises `InputError`.
    """
    require(len(labels), "the graph has no nodes")
    check_limit("agents", len(labels))
    check_limit("edges", len(source))
    names, order = in_natural_order(labels)
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    source, target = (np.asarray(end, dtype=np.int32) for end in (source, target))
    if (np.diff(order) < 0).any():
        source, target = number[source], number[target]
    notices = []
    if names.dtype == object:
        alike = len(names) - len(set(map(plain_form, names)))
        if alike:
            notices.append(f"kept apart {counted(alike, 'label')} differing only in case or form")
    keep = source != target
    if loops := int(len(keep) - keep.sum()):
        notices.append(f"dropped {counted(loops, 'self-loop')}")
    if weight is not None:
        weight = np.asarray(weight, float)
        if len(bad := np.flatnonzero(~(np.isfinite(weight) & (weight >= 0)))):
            raise InputError(
                f'the edge from "{names[source[bad[0]]]}" to "{names[target[bad[0]]]}" has weight '
                f"{weight[bad[0]]:g}; weights should be numbers, and not negative"
            )
        if zeros := int((keep & (weight == 0)).sum()):
            notices.append(f"dropped {counted(zeros, 'edge')} of weight 0")
        keep &= weight > 0
        weight = weight[keep]
    codes = edge_codes(source, target, directed)
    if weight is None:
        codes[~keep] = -1  # sorted to the front and sliced off, which spares a copy
        codes.sort()
        codes = codes[loops:]
    else:
        order_of_edges = np.lexsort((-weight, codes[keep]))
        codes, weight = codes[keep][order_of_edges], weight[order_of_edges]
    listed = len(codes)
    codes, weight = once_each(codes, weight)
    if repeats := listed - len(codes):
        how = "" if weight is None else ", each with its largest weight"
        notices.append(f"counted {counted(repeats, 'repeated edge')} once{how}")
    return Graph(
        len(order),
        *edge_ends(codes),
        directed,
        weight,
        names,
        {name: object_array(values)[order] for name, values in (attributes or {}).items()},
        notices=tuple(notices),
    )


def edge_codes(source: np.ndarray, target: np.ndarray, directed: bool = True) -> np.ndarray:
    """Return one integer for each edge, which sorts by source and then target.

    The source of an undirected edge is its lower end.
    """
    codes = np.empty(len(source), "<i8")
    first, second = edge_ends(codes)
    if directed:
        first[:], second[:] = source, target
    else:
        np.minimum(source, target, out=first)
        np.maximum(source, target, out=second)
    return codes


def edge_ends(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sources and the targets of `edge_codes`, as views of the codes."""
    target, source = codes.view("<i4").reshape(-1, 2).T
    return source, target


def once_each(codes: np.ndarray, weight: np.ndarray | None = None) -> tuple[np.ndarray, Any]:
    """Return sorted edge codes without repeats, and the first weight of each.

    It closes up `codes` in place, since fresh memory is much of the cost of a large graph.
    """
    first = np.ones(len(codes), bool)
    np.not_equal(codes[1:], codes[:-1], out=first[1:])
    count = 0
    for start in range(0, len(codes), _BLOCK):
        kept = codes[start : start + _BLOCK][first[start : start + _BLOCK]]
        codes[count : count + len(kept)] = kept
        count += len(kept)
    # A view would keep all the repeats in memory.
    codes = codes[:count] if 2 * count > len(codes) else codes[:count].copy()
    return codes, None if weight is None else weight[first]


def in_natural_order(labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the labels sorted, 2 before 10, and the position that each one had."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "iu" and labels.min() >= 0:
        order = np.argsort(labels, kind="stable")
        return labels[order], order
    texts = [str(label) for label in labels]
    if len(set(texts)) < len(texts):
        twin = next(text for index, text in enumerate(texts) if text in texts[:index])
        raise InputError(f'two nodes are both written "{twin}"; give each a label of its own')
    order = np.array(sorted(range(len(texts)), key=lambda index: natural_key(texts[index])))
    return object_array(labels)[order], order


def from_networkx(graph: "nx.Graph", weight: str | None = None) -> Graph:
    """Return a networkx graph as a `Graph`, weighted by the edge attribute `weight` if given."""
    labels = list(graph)
    position = {label: index for index, label in enumerate(labels)}
    edges = list(graph.edges(data=True))
    weights = None if weight is None else [_weight_of(edge, weight) for edge in edges]
    names = {name for _, data in graph.nodes(data=True) for name in data}
    return build_graph(
        labels,
        [position[edge[0]] for edge in edges],
        [position[edge[1]] for edge in edges],
        directed=graph.is_directed(),
        weight=weights,
        attributes={
            str(name): [graph.nodes[label].get(name) for label in labels]
            for name in sorted(names, key=str)
        },
    )


def _weight_of(edge: tuple, name: str) -> float:
    """Return a networkx edge's attribute as a number, or raise `InputError`."""
    try:
        return float(edge[2][name])
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f'the edge from "{edge[0]}" to "{edge[1]}" has no number called "{name}"; '
            f"it has {', '.join(map(str, edge[2])) or 'no attributes'}"
        ) from None


def from_sparse(matrix: Any, weighted: bool = False) -> Graph:
    """Return a sparse matrix as a `Graph`: row u watches column v.

    A symmetric matrix is undirected.
    """
    rows, columns = matrix.shape
    require(rows == columns, f"the matrix is {rows} × {columns}; an adjacency matrix is square")
    matrix = matrix.tocsr() if weighted else matrix.tocsr() != 0
    directed = bool((matrix != matrix.T).nnz)
    cells = matrix.tocoo()
    keep = slice(None) if directed else cells.row <= cells.col
    weight = cells.data[keep] if weighted else None
    ends = cells.row[keep], cells.col[keep]
    return build_graph(np.arange(rows), *ends, directed=directed, weight=weight)
