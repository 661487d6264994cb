"""Graph files. The format is told by content, since published files rarely have a telling name."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from socialbandits.core.background import interruptibly
from socialbandits.core.graph import Graph, build_graph, edge_codes, edge_ends
from socialbandits.core.input_files import read_file
from socialbandits.errors import counted, located, require
from socialbandits.readers.cells import is_workbook
from socialbandits.readers.graphs import delimited, markup, matrices, pajek
from socialbandits.readers.graphs.found import Found, Reading
from socialbandits.readers.text import decode, unpacked


def read(reading: Reading) -> tuple[Graph, str]:
    """The graph, and the name of the format that it was in."""
    with located(reading.path):
        file = reading._input_file or read_file(Path(reading.path))  # which says why there is none
        found = _find(unpacked(file), reading)
        graph = interruptibly(_orient, found, reading)
        if reading.largest_component:
            graph = _largest_component(graph)
    return graph, found.format


def _find(data: bytes, reading: Reading) -> Found:
    if is_workbook(data):
        return delimited.from_workbook(data, reading)
    # A long plain file is judged by its head, and the rest may never need decoding.
    cut = data.find(b"\n", delimited.HEAD_BYTES) + 1 if data.isascii() else 0
    head = decode(data[:cut] if cut else data)
    start = head[:20_000].lstrip()
    if re.match(r"<(\?xml|!|graphml|gexf)", start):
        return markup.from_xml(decode(data), reading)
    if re.match(r"%+\s*MatrixMarket", start, re.IGNORECASE):
        return matrices.from_matrix_market(decode(data), reading)
    if re.search(r"^\s*\*vertices\b", start, re.IGNORECASE | re.MULTILINE):
        return pajek.from_pajek(decode(data), reading)
    if markup.GML_START.search(start):
        return markup.from_gml(decode(data), reading)
    require(
        not re.match(r'[{\[]\s*["{\[]|(strict\s+)?(di)?graph\b[^\n]*\s*\{|<html', start),
        "JSON, DOT and HTML are not read; save the graph as GraphML or an edge list",
    )
    return interruptibly(delimited.from_text, head, data, cut, reading)


def _orient(found: Found, reading: Reading) -> Graph:
    require(
        reading.directed is not False or not reading.reverse,
        "reverse has no meaning with directed = false",
    )
    ends = (found.target, found.source) if reading.reverse else (found.source, found.target)
    directed = found.directed if reading.directed is None else reading.directed
    require(
        directed or not reading.reverse, "the edges are undirected, so reverse needs directed too"
    )
    assumed = ["read as undirected; set directed if the first watches the second"] * (
        directed is None
    )
    if not directed and found.weight is None:
        graph = build_graph(found.labels, *ends, directed=False, attributes=found.attributes)
        if 2 * graph.edges > len(found.source):  # too few repeats for every arc to have its reverse
            return replace(graph, notices=(*found.notices, *graph.notices, *assumed))
    arcs = build_graph(
        found.labels, *ends, directed=True, weight=found.weight, attributes=found.attributes
    )
    notices = [*found.notices, *arcs.notices]
    pairs = edge_codes(np.minimum(arcs.source, arcs.target), np.maximum(arcs.source, arcs.target))
    order = None if arcs.weight is None else np.lexsort((-arcs.weight, pairs))
    pairs = np.sort(pairs) if order is None else pairs[order]
    again = np.flatnonzero(pairs[1:] == pairs[:-1]) + 1
    weight = None if arcs.weight is None else arcs.weight[order]
    alike = weight is None or np.array_equal(weight[again], weight[again - 1])
    if len(again) and 2 * len(again) == len(pairs) and alike:
        notices.append("every arc has its reverse, which is the same as undirected")
    elif directed:
        return replace(arcs, notices=tuple(notices))
    else:
        require(
            alike or reading.directed is False,
            "some pairs are listed both ways with different weights; set directed to true, "
            "or to false to keep the larger weight",
        )
        if len(again):
            notices.append(f"counted {counted(len(again), 'repeated edge')} once: listed both ways")
        notices += assumed
    pairs = np.delete(pairs, again)
    return replace(
        arcs,
        source=edge_ends(pairs)[0],
        target=edge_ends(pairs)[1],
        weight=None if weight is None else np.delete(weight, again),
        directed=False,
        notices=tuple(notices),
    )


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
