"""Networks from files: `read_graph`, and the kind `file` of scenarios."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from socialbandits.core.graph import Graph
from socialbandits.core.input_files import UsedColumns
from socialbandits.errors import notify
from socialbandits.readers.graphs import GraphRead, read
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.world.network import Network


@dataclass(frozen=True)
class GraphFile(GraphOptions, Network):
    """A graph file, read with the options of `read_graph`."""

    kind = "file"

    @cached_property
    def _read(self) -> GraphRead:
        """Return what the file holds, which is read only once."""
        return read(self)

    def draw(self, key: int) -> Graph:
        """Return the file's graph, whatever the key."""
        return self._read.graph

    def _used_parts(self) -> dict[str, UsedColumns]:
        """Return which columns of its tables were read, by the option that names each file."""
        return self._read.used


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
    all_ties: bool = False,
    na: str | None = None,
    merge_spellings: bool | None = None,
    merge_times: bool = False,
    relation: str | int | None = None,
    part: str | int | None = None,
) -> Graph:
    r"""Read a table of edges, a matrix, or a GraphML, GEXF, GML, JSON or Pajek file.

    It may be gzipped or zipped. A column is given by its name, or by its position from 1.
    Where a file can be read in several ways, an `InputError` gives the options for each.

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
        all_ties: Count every edge that is listed, even if a value on it is 0 or below.
        na: Whether a label such as NA is a `"name"` or means `"nobody"`.
        merge_spellings: Whether labels such as Ann and ann, or 100000 and 1e+05, are one agent.
        merge_times: Count every edge that ever held, where edges come and go.
        relation: The one relation whose edges count, or `"all"`.
        part: The sheet to read by its name, or one of a file's graphs by its number from 1.

    Returns:
        The graph. What was dropped or assumed is in its `notices`, and is given as a `Notice`.

    Raises:
        InputError: If the file cannot be read, or can be read in several ways.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     path = Path(folder, "class.csv")
        ...     _ = path.write_text("source,target\nAna,Ben\nCy,Ben\n")
        ...     graph = read_graph(path, directed=True)
        >>> graph.labels.tolist(), graph.followers().tolist()
        (['Ana', 'Ben', 'Cy'], [0, 2, 0])
    """
    options: Any = {name: value for name, value in locals().items() if name != "path"}
    graph = read(GraphOptions(str(path), **options)).graph
    notify(*(f"{path}: {notice}" for notice in graph.notices))
    return graph
