"""Networks from files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socialbandits.core.graph import Graph
from socialbandits.errors import notify
from socialbandits.readers.graphs import read
from socialbandits.readers.graphs.found import Reading
from socialbandits.world.network import Network


@dataclass(frozen=True)
class GraphFile(Reading, Network):
    """A graph file, read with the options of `read_graph`."""

    kind = "file"

    def draw(self, key: int) -> Graph:
        return read(self)[0]


def read_graph(
    path: str | Path,
    *,
    directed: bool | None = None,
    reverse: bool = False,
    weight: bool | str | int = False,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
    layout: str | None = None,
    largest_component: bool = False,
    tie: str | int | None = None,
    nodes: str | Path | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a table of edges, a matrix, or a GraphML, GEXF, GML, JSON or Pajek file.

    It may be gzipped or zipped. A column is given by its name, or by its position from 1.
    All that is dropped or assumed is given as a `Notice`.

    Args:
        path: The file.
        directed: Whether u → v means only that u watches v. By default the file decides, and
            an edge list that does not say is undirected.
        reverse: Turn every arc round, for files in which u → v means that u influences v.
        weight: The column or attribute to weigh neighbours by; True for the usual one.
        source: The column with the watcher.
        target: The column with the watched.
        header: Whether a table's first row names its columns.
        layout: `"edges"`, `"matrix"`, or `"lists"` for a row with each node's neighbours.
        largest_component: Keep only the largest connected part, ignoring direction.
        tie: The column or attribute that must be above 0 for an edge to count.
        nodes: A table of nodes. Its columns become attributes, and its further rows agents.
        separator: The character between cells, or `"tab"` or `"space"`.
        encoding: That of the text, such as `"cp1250"`.
    """
    options: Any = {name: value for name, value in locals().items() if name != "path"}
    graph = read(Reading(str(path), **options))[0]
    notify(*(f"{path}: {notice}" for notice in graph.notices))
    return graph
