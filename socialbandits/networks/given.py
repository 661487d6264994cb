"""Networks that the user supplies: listed edges, a graph object, or a function."""

import inspect
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from socialbandits.core.graph import Graph, build_graph, from_networkx, from_sparse
from socialbandits.errors import InputError, require, unknown
from socialbandits.networks.regular import Alone
from socialbandits.readers.frames import is_frame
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
    attributes: dict[str, dict[Label, Any]] | None = None  # for each name, the nodes' values
    name: str | None = None  # what tables call it, where it is swept

    def validate(self) -> None:
        """Raise `InputError` if nothing is listed, or the weights do not match the edges."""
        require(self.edges or self.nodes, 'network.edges is empty; list pairs such as ["a", "b"]')
        require(
            self.weights is None or len(self.weights) == len(self.edges),
            "network.weights should have one number for each edge",
        )

    def draw(self, key: int) -> Graph:
        """Return the listed graph, whatever the key."""
        ends = [str(end) for edge in self.edges for end in edge]
        labels = list(dict.fromkeys([*ends, *map(str, self.nodes)]))
        position = {label: index for index, label in enumerate(labels)}
        numbers = [position[end] for end in ends]
        attributes: dict[str, Any] = {}
        for name, given in (self.attributes or {}).items():
            values = {str(label): value for label, value in given.items()}
            for label in values.keys() - position.keys():
                raise unknown(f"node in network.attributes.{name}:", label, labels)
            attributes[name] = [values.get(label) for label in labels]
        how: Any = {"directed": self.directed, "weight": self.weights, "attributes": attributes}
        return build_graph(labels, numbers[::2], numbers[1::2], **how)


@dataclass(frozen=True, eq=False)
class FixedGraph(Network):
    """One graph object for every run."""

    given: Graph

    def __post_init__(self) -> None:
        """Skip the checks of fields, since a graph is checked when it is built."""

    def draw(self, key: int) -> Graph:
        """Return the given graph, whatever the key."""
        return self.given

    def to_table(self) -> dict[str, Any]:
        """Return a scenario's table that lists the graph's edges, weights and attributes."""
        graph = self.given
        if graph.complete:
            return {"kind": "clique", "agents": graph.agents}
        labels = np.array([str(label) for label in graph.labels], object)
        return Edges(
            labels[np.column_stack([graph.source, graph.target])].tolist(),
            graph.directed,
            labels.tolist(),
            None if graph.weight is None else graph.weight.tolist(),
            {name: _storable(labels, each) for name, each in graph.attributes.items()} or None,
        ).to_table()


def without_other_attributes(network: Network, attributes: Container[str]) -> Network:
    """Return the network, less any other node attributes that its table would list."""
    return (
        FixedGraph(network.given.keeping(attributes))
        if isinstance(network, FixedGraph)
        else network
    )


def _storable(labels: np.ndarray, values: np.ndarray) -> dict[Label, Any]:
    """Return, by label, those values that a scenario file can hold: numbers, truths and text."""
    stored: dict[Label, Any] = {}
    for label, value in zip(labels, values, strict=True):
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, int | float | str | Decimal | Fraction):
            stored[label] = float(value) if isinstance(value, Decimal | Fraction) else value
    return stored


@dataclass(frozen=True, eq=False)
class GraphFunction(Network):
    """A graph for each run from the user's function of a seed."""

    random = True
    function: Callable[..., Any]
    weight: str | bool | None = None

    def validate(self) -> None:
        """Raise `InputError` unless the function can be called with just a seed."""
        signature = inspect.signature(self.function)
        try:
            signature.bind(seed=0) if "seed" in signature.parameters else signature.bind(0)
        except TypeError:
            raise InputError(
                "a function that draws the network should take just a seed, as in "
                "lambda seed: nx.gnp_random_graph(20, 0.2, seed=seed)"
            ) from None

    def draw(self, key: int) -> Graph:
        """Return the graph that the function gives for a seed taken from the key."""
        seed = key >> 31  # 32 bits suit every generator
        named = "seed" in inspect.signature(self.function).parameters
        return as_graph(self.function(seed=seed) if named else self.function(seed), self.weight)

    def graph(self, key: int) -> Graph:
        """Return a run's graph, or raise `InputError` if its nodes or direction have changed."""
        graph, first = self.draw(key), self.sample
        require(
            graph.labels.tolist() == first.labels.tolist()
            and (graph.directed, graph.weight is None) == (first.directed, first.weight is None),
            f"the network function drew {first} and then {graph} with other nodes or direction; "
            "only the edges may differ between runs",
        )
        return graph

    def content(self) -> Any:
        """Return what identifies the network: the function, and a graph that it drew."""
        return super().content(), self.sample  # the function may have read it from anywhere

    def to_table(self) -> dict[str, Any]:
        """Return a table that only names the function, which no scenario file can rebuild."""
        return {"kind": f"python:{getattr(self.function, '__name__', 'function')}"}


def as_graph(value: Any, weight: str | bool | None = None) -> Graph:
    """Return a networkx graph, a sparse matrix or a `Graph` as a `Graph`, or raise `InputError`."""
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
    require(
        not is_frame(value),
        "the network is a DataFrame; give sb.Contacts(frame, step=…) for contacts in time, or "
        "networkx.from_pandas_edgelist(frame) for a fixed graph",
    )
    raise InputError(
        f"the network is a {type(value).__name__}; give a networkx graph, a scipy sparse matrix, "
        'the result of read_graph, a function of a seed, or a table such as {"kind": "loop", '
        '"agents": 20}'
    )


def is_dict_of_networks(value: Any) -> bool:
    """Return whether the value holds several networks by name, and is not one network's table."""
    if (
        not isinstance(value, Mapping)
        or hasattr(value, "tocsr")
        or isinstance(value.get("kind"), str)
    ):
        return False
    return not any(isinstance(each, int | float | list | tuple) for each in value.values())


def as_network(value: Any, weight: str | bool | None = None) -> Network:
    """Return a `Network` from a table, a graph, a function of a seed, or None for a lone agent."""
    if isinstance(value, Network):
        require(not (weight and value.schedule), "contacts have no weights; leave weight out")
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
    return GraphFunction(value, weight) if callable(value) else FixedGraph(as_graph(value, weight))
