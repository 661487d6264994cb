"""`ParsedGraph`, which every format's reader returns, and what those readers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError
from socialbandits.readers.columns import Column


class EdgeValues(NamedTuple):
    """A column or an attribute that has a cell for each edge."""

    name: Column  # as an option would give it
    what: str
    cells: pa.Array | pa.ChunkedArray
    place: Callable[[int], str]
    column: int | None = None  # in a table


class Spell(NamedTuple):
    """A time in which an edge or a node exists. An end that is not given is ""."""

    owner: int  # its position among the edges, or the labels
    is_node: bool
    start: str
    end: str
    ends_open: bool  # it is over by `end`, and otherwise just after


@dataclass
class ParsedGraph:
    """The nodes and edges that a file lists, before weights, direction and options are applied."""

    format: str
    labels: Any
    source: Any  # positions in `labels`
    target: Any
    directed: bool | None  # None if the file does not say
    mutual: np.ndarray | None = None  # in a directed file, the edges that go both ways
    kept: np.ndarray | None = None  # the rows that are edges, if not all are
    usual: EdgeValues | None = None  # what `weight = true` means
    possible_ties: list[EdgeValues] = field(default_factory=list)  # where 0 may mean no tie
    finder: Callable[[Column], EdgeValues] | None = None  # if values go by more than one name
    relations: EdgeValues | None = None
    is_timed: bool = False  # its edges come and go
    time_columns: list[EdgeValues] = field(default_factory=list)  # that may give each edge a time
    maybe_times: list[EdgeValues] = field(default_factory=list)  # with no such name
    spells: list[Spell] = field(default_factory=list)  # GEXF's
    hint_of_direction: str = ""  # why a file that states none may be directed
    used: dict[str, set[int]] = field(default_factory=dict)  # a table's columns, by sheet
    separator: str | None = None
    attribute_columns: dict[tuple[str, int], str] = field(default_factory=dict)
    titles: frozenset[int] = frozenset()
    short_header: int = 0  # as in `UsedColumns`
    attributes: dict[str, Sequence[Any]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def find(self, name: Column) -> EdgeValues:
        """Return the edges' column or attribute of that name; for True, the usual weight."""
        if self.finder and name is not True:
            return self.finder(name)
        if self.usual is None:
            raise InputError("no one column is clearly the weight; set weight to its name, if any")
        return self.usual

    def use(self, values: EdgeValues) -> EdgeValues:
        """Note that the graph depends on this column, so that a result keeps it, and return it."""
        if values.column is not None:
            next(iter(self.used.values())).add(values.column)  # the edges' sheet comes first
        return values

    def set_direction(self, mutual: np.ndarray) -> None:
        """Set the direction from whether each edge goes both ways: directed unless all do."""
        if len(mutual):
            self.directed = not mutual.all()
            self.mutual = mutual if self.directed else None

    def set_sole_values(self, what: str, numbers: np.ndarray) -> None:
        """Set the one number that each edge has, which any name of a weight then means."""
        self.usual = EdgeValues("weight", what, pa.array(numbers, pa.float64()), self.edge)
        self.possible_ties = [self.usual]

    def edge(self, index: int) -> str:
        """Return the words that name an edge in a message."""
        source, target = (self.labels[end[index]] for end in (self.source, self.target))
        return f'the edge from "{source}" to "{target}"'


def check_node_count(count: int, bytes_each: int) -> None:
    """Raise `InputError` if a file declares more nodes than the limit or the memory allows."""
    check_limit("agents", count)
    check_memory(bytes_each * count, "the network", "use a smaller one")


def prefer_names(ids: list[str], names: list[Any], notices: list[str]) -> list[str]:
    """Return the nodes' names if each has its own, and else their ids, with a notice."""
    texts = [str(name) for name in names if name not in (None, "")]
    if len(set(texts)) == len(ids):
        return texts
    if texts:
        notices.append("nodes go by their ids, because some names are missing or shared")
    return ids
