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
    weight: bool | str = False,
    source: str | None = None,
    target: str | None = None,
    header: bool | None = None,
    layout: str | None = None,
    largest_component: bool = False,
) -> Graph:
    """Read an edge list, adjacency matrix, xlsx, Matrix Market, GraphML, GEXF, GML or Pajek file.

    It may be gzipped. All that is dropped or assumed is given as a `Notice`.

    Args:
        path: The file.
        directed: Whether u → v means only that u watches v. By default the file decides, and
            an edge list that does not say is undirected.
        reverse: Turn every arc round, for files in which u → v means that u influences v.
        weight: The column or attribute to weigh neighbours by; True for the usual one.
        source: The name of the column with the watcher.
        target: The name of the column with the watched.
        header: Whether an edge list's first row names its columns.
        layout: `"edges"` or `"matrix"`, for a table that could be either.
        largest_component: Keep only the largest connected part, ignoring direction.
    """
    options: Any = {name: value for name, value in locals().items() if name != "path"}
    graph = read(Reading(str(path), **options))[0]
    notify(*(f"{path}: {notice}" for notice in graph.notices))
    return graph
