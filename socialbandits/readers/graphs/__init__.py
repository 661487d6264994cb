"""Reads graph files. The format is told by content, since a published file's name seldom says."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.core.input_files import UsedColumns, read_file
from socialbandits.core.threads import interruptibly
from socialbandits.errors import counted, located, require
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.graphs import (
    gml_json,
    graphml_gexf,
    layers,
    matrices,
    node_tables,
    pajek,
    table_layouts,
)
from socialbandits.readers.graphs.direction import orient
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.graphs.weights import weights_of
from socialbandits.readers.graphs.workbooks import from_workbook
from socialbandits.readers.tables import sheets_in

_NOT_READ = {
    "DOT": r"(strict\s+)?(di)?graph\b[^\n]*\s*\{",
    "UCINET DL": r"dl\b[\s\S]{0,100}?\b(n|nr)\s*=\s*\d",
    "GDF": r"nodedef>",
    "NetDraw VNA": r"\*(node|tie) data",
    "DIMACS": r"(c\b.*\n)*p \w+ \d+ \d+\s*\n",
}


class GraphRead(NamedTuple):
    """The graph in a file, the name of its format, and which parts of it were read."""

    graph: Graph
    format: str
    used: dict[str, UsedColumns]  # of each table, by the option that names it


def read(options: GraphOptions) -> GraphRead:
    """Return the graph in the file that the options name. Errors start with the file's path."""
    with located(options.path):
        return interruptibly(_read, options)


def _read(options: GraphOptions) -> GraphRead:
    """Parse the file, apply every option to its edges, and return the graph."""
    parsed = parse(options)
    weights = weights_of(parsed, options)
    used = used_parts(parsed, options)
    graph = orient(parsed, weights, options)
    graph = _largest_component(graph) if options.largest_component else graph
    return GraphRead(graph, parsed.format, used)


def parse(options: GraphOptions) -> ParsedGraph:
    """Return the nodes and edges that a file lists, of the chosen relation."""
    content = FileContent(_data(options, "path"), options.encoding)
    parsed = _find(content, options)
    parsed.notices[:0] = content.notices
    layers.select(parsed, options)
    return parsed


def used_parts(parsed: ParsedGraph, options: GraphOptions) -> dict[str, UsedColumns]:
    """Add any table of nodes to `parsed`, and return what has been read of each table."""
    used = {}
    if columns := {sheet: frozenset(each) for sheet, each in parsed.used.items()}:
        layout = parsed.attribute_columns, parsed.short_header, parsed.titles
        used["path"] = UsedColumns(columns, parsed.separator, options.encoding, *layout)
    if options.nodes is not None:
        with located(options.nodes):
            content = FileContent(_data(options, "nodes"), options.encoding)
            used["nodes"] = node_tables.add_file(parsed, content, options)
    return used


def _data(options: GraphOptions, option: str) -> bytes:
    """Return the bytes of the file that an option names, or raise `InputError` if it is missing."""
    return (options._input_files.get(option) or read_file(Path(getattr(options, option)))).data


def _find(content: FileContent, options: GraphOptions) -> ParsedGraph:
    """Return the nodes and edges of a file, parsed by the reader for the format that it shows."""
    if sheets := sheets_in(content):
        return from_workbook(sheets, options)
    start = content.head[0][:20_000].lstrip()
    if re.match(r"<(\?xml|!|html|graphml|gexf)", start):
        return graphml_gexf.from_xml(content, options)
    if re.match(r'\{\s*"|\[\s*["{\[]', start):
        return gml_json.from_json(content.text)
    if re.match(r"%+\s*MatrixMarket", start, re.IGNORECASE):
        return matrices.from_matrix_market(content.text, options)
    if re.search(r"^\s*\*vertices\b", start, re.IGNORECASE | re.MULTILINE):
        return pajek.from_pajek(content.text, options)
    if re.search(r"^\s*graph\s*\[", start, re.MULTILINE):
        return gml_json.from_gml(content.text)
    for name, pattern in _NOT_READ.items():
        require(
            not re.match(pattern, start, re.IGNORECASE),
            f"this is {name}, which is not read; save the graph as GraphML, Pajek or an edge list",
        )
    return table_layouts.from_text(content, options)


def _largest_component(graph: Graph) -> Graph:
    """Return the graph's largest connected part, ignoring direction.

    Of equal parts, the one with the first label is kept.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    cells = (np.ones(graph.edges, bool), (graph.source, graph.target))
    _, component = connected_components(coo_array(cells, (graph.agents,) * 2), directed=False)
    inside = component == np.bincount(component).argmax()
    if inside.all():
        return graph
    number, kept = (np.cumsum(inside) - 1).astype(np.int32), inside[graph.source]
    dropped = f"dropped {counted(int((~inside).sum()), 'node')} outside the largest component"
    return Graph(
        int(inside.sum()),
        number[graph.source[kept]],
        number[graph.target[kept]],
        graph.directed,
        None if graph.weight is None else graph.weight[kept],
        graph.labels[inside],
        {name: values[inside] for name, values in graph.attributes.items()},
        notices=(*graph.notices, dropped),
    )
