"""The options with which a graph file is read."""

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
