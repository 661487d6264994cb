"""Networks that the user supplies: listed edges, a graph object, or a function."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialbandits.core.graph import Graph, build_graph, from_networkx, from_sparse
from socialbandits.errors import InputError, require
from socialbandits.networks.regular import Alone
from socialbandits.world.network import Network

Label = str | int


@dataclass(frozen=True)
class Edges(Network):
    """Listed edges. If directed, [u, v] means that u watches v."""

    kind = "edges"
    edges: tuple[tuple[Label, Label], ...] = ()
    directed: bool = False
    nodes: tuple[Label, ...] = ()
    weights: tuple[float, ...] | None = None

    def validate(self) -> None:
        require(self.edges or self.nodes, 'network.edges is empty; list pairs such as ["a", "b"]')
        require(
            self.weights is None or len(self.weights) == len(self.edges),
            "network.weights should have one number for each edge",
        )

    def draw(self, key: int) -> Graph:
        ends = [str(end) for edge in self.edges for end in edge]
        labels = list(dict.fromkeys([*ends, *map(str, self.nodes)]))
        position = {label: index for index, label in enumerate(labels)}
        numbers = [position[end] for end in ends]
        return build_graph(
            labels, numbers[::2], numbers[1::2], directed=self.directed, weight=self.weights
        )


@dataclass(frozen=True, eq=False)
class Fixed(Network):
    """One graph object for every run."""

    given: Graph

    def __post_init__(self) -> None:
        """A graph is checked when it is built."""

    def draw(self, key: int) -> Graph:
        return self.given

    def to_table(self) -> dict[str, Any]:
        graph = self.given
        if graph.complete:
            return {"kind": "clique", "agents": graph.agents}
        labels = np.array([str(label) for label in graph.labels], object)
        return Edges(
            labels[np.column_stack([graph.source, graph.target])].tolist(),
            graph.directed,
            labels.tolist(),
            None if graph.weight is None else graph.weight.tolist(),
        ).to_table()


@dataclass(frozen=True, eq=False)
class Drawn(Network):
    """A graph for each run from the user's function of a seed."""

    random = True
    function: Callable[..., Any]
    weight: str | bool | None = None

    def validate(self) -> None:
        signature = inspect.signature(self.function)
        try:
            signature.bind(seed=0) if "seed" in signature.parameters else signature.bind(0)
        except TypeError:
            raise InputError(
                "a function that draws the network should take just a seed, as in "
                "lambda seed: nx.gnp_random_graph(20, 0.2, seed=seed)"
            ) from None

    def draw(self, key: int) -> Graph:
        seed = key >> 31  # 32 bits suit every generator
        named = "seed" in inspect.signature(self.function).parameters
        return as_graph(self.function(seed=seed) if named else self.function(seed), self.weight)

    def graph(self, key: int) -> Graph:
        graph, first = self.draw(key), self.sample
        require(
            graph.labels.tolist() == first.labels.tolist()
            and (graph.directed, graph.weight is None) == (first.directed, first.weight is None),
            f"the network function drew {first} and then {graph} with other nodes or direction; "
            "only the edges may differ between runs",
        )
        return graph

    def content(self) -> Any:
        return super().content(), self.sample  # the function may have read it from anywhere

    def to_table(self) -> dict[str, Any]:
        return {"kind": f"python:{getattr(self.function, '__name__', 'function')}"}


def as_graph(value: Any, weight: str | bool | None = None) -> Graph:
    if isinstance(value, Graph):
        require(
            not weight or value.weight is not None,
            "this graph was read without weights; pass weight= to read_graph",
        )
        return value
    if hasattr(value, "is_directed"):
        return from_networkx(value, "weight" if weight is True else weight or None)
    if hasattr(value, "tocsr"):
        return from_sparse(value, bool(weight))
    raise InputError(
        f"the network is a {type(value).__name__}; give a networkx graph, a scipy sparse matrix, "
        'the result of read_graph, a function of a seed, or a table such as {"kind": "loop", '
        '"agents": 20}'
    )


def as_network(value: Any, weight: str | bool | None = None) -> Network:
    """Any of the forms in which a network may be given."""
    if isinstance(value, Network):
        return value
    if value is None:
        return Alone()
    if isinstance(value, Mapping) and not hasattr(value, "tocsr"):
        require(not weight, "with a network table, ask for weights inside the table")
        require(
            "kind" in value, f"network.kind is missing; choose from {', '.join(Network.kinds())}"
        )
        fields = {name: item for name, item in value.items() if name != "kind"}
        return Network.of_kind(value["kind"]).from_table(fields)
    return Drawn(value, weight) if callable(value) else Fixed(as_graph(value, weight))
