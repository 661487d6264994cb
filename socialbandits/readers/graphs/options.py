"""The options with which a file of edges or of contacts is read."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from socialbandits.core.components import Component, file_name, implied
from socialbandits.errors import require
from socialbandits.readers.columns import Column


@dataclass(frozen=True)
class GraphOptions(Component):
    """The path of a graph file, and the options that `read_graph` describes."""

    role = "network"
    path: str
    _: KW_ONLY
    directed: bool | None = implied()
    reverse: bool = False
    weight: bool | Column = False
    source: Column | None = None
    target: Column | None = None
    header: bool | None = None
    layout: Literal["edges", "matrix", "lists"] | None = None
    largest_component: bool = False
    tie: Column | None = None
    nodes: str | None = file_name()
    separator: str | None = None
    encoding: str | None = None
    all_ties: bool = False
    na: Literal["name", "nobody"] | None = None
    merge_spellings: bool | None = None
    merge_times: bool = False
    relation: str | int | None = None
    part: str | int | None = None

    def validate(self) -> None:
        """Raise `InputError` if an undirected graph is to be reversed."""
        require(
            self.directed is not False or not self.reverse,
            "reverse has no meaning with directed = false",
        )

    def ends(self) -> list[Column]:
        """Return the columns of the source and the target, or none if neither is given."""
        asked = [end for end in (self.source, self.target) if end is not None and end != ""]
        require(len(asked) != 1, "give both source and target, or neither")
        return asked

    def columns(self) -> list[object]:
        """Return the values of all the options that can name a column."""
        return [self.source, self.target, self.weight, self.tie]


@dataclass(frozen=True, kw_only=True)
class ContactOptions(GraphOptions):
    """The path of a file of contacts, and the options that `Contacts` describes."""

    time: Column | None = None
    end: Column | None = None
    step: int | float | str | None = None
    day_first: bool | None = None

    def parts_of(self, option: str) -> list[Column]:
        """Return the columns that `time` or `end` names, which "date+time" makes two."""
        given = getattr(self, option)
        if isinstance(given, str):
            return [part.strip() for part in given.split("+", 1)]
        return [] if given is None else [given]

    def columns(self) -> list[object]:
        """Return the values of all the options that can name a column."""
        return [*super().columns(), *self.parts_of("time"), *self.parts_of("end")]
