"""Graph files. The format is told by content, since published files rarely have a telling name."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.core.input_files import Used, read_file
from socialbandits.core.threads import interruptibly
from socialbandits.errors import counted, located, require
from socialbandits.readers.graphs import (
    delimited,
    layers,
    markup,
    matrices,
    nodes,
    pajek,
    xml_formats,
)
from socialbandits.readers.graphs.direction import orient
from socialbandits.readers.graphs.found import Found, Reading
from socialbandits.readers.graphs.weights import weigh
from socialbandits.readers.graphs.workbooks import from_workbook
from socialbandits.readers.tables import sheets_in
from socialbandits.readers.text import Content

_NOT_READ = {
    "DOT": r"(strict\s+)?(di)?graph\b[^\n]*\s*\{",
    "UCINET DL": r"dl\b[\s\S]{0,100}?\b(n|nr)\s*=\s*\d",
    "GDF": r"nodedef>",
    "NetDraw VNA": r"\*(node|tie) data",
    "DIMACS": r"(c\b.*\n)*p \w+ \d+ \d+\s*\n",
}


class Read(NamedTuple):
    graph: Graph
    format: str
    used: dict[str, Used]  # of each table, by the option that names it


def read(reading: Reading) -> Read:
    with located(reading.path):
        return interruptibly(_read, reading)


def _read(reading: Reading) -> Read:
    content = Content(_data(reading, "path"), reading.encoding)
    found = _find(content, reading)
    found.notices[:0] = content.notices
    layers.select(found, reading)
    weights = weigh(found, reading)
    used = {}
    if columns := {sheet: frozenset(each) for sheet, each in found.used.items()}:
        layout = found.attribute_columns, found.short_header, found.titles
        used["path"] = Used(columns, found.separator, reading.encoding, *layout)
    if reading.nodes is not None:
        with located(reading.nodes):
            content = Content(_data(reading, "nodes"), reading.encoding)
            used["nodes"] = nodes.add_file(found, content, reading)
    graph = orient(found, weights, reading)
    graph = _largest_component(graph) if reading.largest_component else graph
    return Read(graph, found.format, used)


def _data(reading: Reading, option: str) -> bytes:
    """If the file was not there, reading it again says why."""
    return (reading._input_files.get(option) or read_file(Path(getattr(reading, option)))).data


def _find(content: Content, reading: Reading) -> Found:
    if sheets := sheets_in(content):
        return from_workbook(sheets, reading)
    start = content.head[0][:20_000].lstrip()
    if re.match(r"<(\?xml|!|html|graphml|gexf)", start):
        return xml_formats.from_xml(content, reading)
    if re.match(r'\{\s*"|\[\s*["{\[]', start):
        return markup.from_json(content.text)
    if re.match(r"%+\s*MatrixMarket", start, re.IGNORECASE):
        return matrices.from_matrix_market(content.text, reading)
    if re.search(r"^\s*\*vertices\b", start, re.IGNORECASE | re.MULTILINE):
        return pajek.from_pajek(content.text, reading)
    if re.search(r"^\s*graph\s*\[", start, re.MULTILINE):
        return markup.from_gml(content.text)
    for name, pattern in _NOT_READ.items():
        require(
            not re.match(pattern, start, re.IGNORECASE),
            f"this is {name}, which is not read; save the graph as GraphML, Pajek or an edge list",
        )
    return delimited.from_text(content, reading)


def _largest_component(graph: Graph) -> Graph:
    """Direction is ignored. Of equal components, the one with the first label is kept."""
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
