"""Writes a network as GraphML or GEXF, with one type for each attribute, as Gephi requires."""

# networkx's writers take attributes such as `id` and `start` for the format's own, and spell
# infinity as Gephi does not. With that mended around them, they are over 1.5 times slower.

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from socialbandits.errors import InputError
from socialbandits.readers.graphs.graphml_gexf import BY_IDS
from socialbandits.results.files import write_text

if TYPE_CHECKING:
    import networkx as nx

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Attribute(NamedTuple):
    """A node attribute with its XML type, and its values as text."""

    name: str
    kind: str
    texts: dict[Any, str]  # by node


def write_graphml(path: Path, graph: "nx.Graph") -> None:
    """Write a graph as GraphML, with its weights and node attributes."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    attributes = {f"d{number}": each for number, each in enumerate(_attributes(graph))}
    keys = [(key, "node", each.name, each.kind) for key, each in attributes.items()]
    keys += [("weight", "edge", "weight", "double"), (BY_IDS, "graph", BY_IDS, "boolean")]
    for key in keys:
        SubElement(
            root, "key", dict(zip(("id", "for", "attr.name", "attr.type"), key, strict=True))
        )
    body = SubElement(root, "graph", edgedefault=_direction(graph))
    SubElement(body, "data", key=BY_IDS).text = "true"
    for label in graph:
        node = SubElement(body, "node", id=str(label))
        for name, attribute in attributes.items():
            if label in attribute.texts:
                SubElement(node, "data", key=name).text = attribute.texts[label]
    for source, target, weight in graph.edges(data="weight"):
        edge = SubElement(body, "edge", source=str(source), target=str(target))
        if weight is not None:
            SubElement(edge, "data", key="weight").text = repr(weight)
    _write(path, root)


def write_gexf(path: Path, graph: "nx.Graph") -> None:
    """Write a graph as GEXF, with its weights and node attributes."""
    root, edges = _gexf_of_nodes(graph, list(_attributes(graph)), mode="static")
    for source, target, weight in graph.edges(data="weight"):
        _add_edge(edges, source, target, weight)
    _write(path, root)


def write_dynamic_gexf(path: Path, graphs: dict[int, "nx.Graph"], changing: Sequence[str]) -> None:
    """Write snapshots, given by round, as one GEXF graph whose edges come and go.

    Each holds until the next one's round. Only the `changing` node attributes may differ.
    """
    rounds, last = list(graphs), graphs[max(graphs)]
    ends = dict(zip(rounds, [*(t - 1 for t in rounds[1:]), rounds[-1]], strict=True))
    lasting = [each for each in _attributes(last) if each.name not in changing]
    root, edges = _gexf_of_nodes(last, lasting, mode="dynamic", timeformat="double")
    root[0].insert(1, declared := Element("attributes", {"class": "node", "mode": "dynamic"}))
    values = dict(zip(last, root.iterfind("graph/nodes/node/attvalues"), strict=True))
    spells: dict[tuple, list[list[int]]] = defaultdict(list)
    for t, graph in graphs.items():
        for name, kind, texts in (each for each in _attributes(graph) if each.name in changing):
            if t == rounds[0]:
                SubElement(declared, "attribute", id=name, title=name, type=kind)
            for label, text in texts.items():
                held = {"for": name, "value": text, "start": str(t), "end": str(ends[t])}
                SubElement(values[label], "attvalue", held)
        for edge in graph.edges(data="weight"):
            goes_on = spells[edge] and spells[edge][-1][1] == t - 1
            spells[edge].append([spells[edge].pop()[0] if goes_on else t, ends[t]])
    for edge, spans in spells.items():
        listed = SubElement(_add_edge(edges, *edge), "spells")
        for start, end in spans:
            SubElement(listed, "spell", start=str(start), end=str(end))
    _write(path, root)


def _gexf_of_nodes(
    graph: "nx.Graph", attributes: list[_Attribute], **timing: str
) -> tuple[Element, Element]:
    """Return a GEXF document with the graph's nodes, and its element for edges, still empty."""
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    body = SubElement(root, "graph", {"defaultedgetype": _direction(graph)} | timing)
    declared = SubElement(body, "attributes", {"class": "node", "mode": "static"})
    for key, attribute in enumerate(attributes):
        SubElement(declared, "attribute", id=str(key), title=attribute.name, type=attribute.kind)
    nodes = SubElement(body, "nodes")
    for label in graph:
        values = SubElement(SubElement(nodes, "node", id=str(label), label=str(label)), "attvalues")
        for key, attribute in enumerate(attributes):
            if label in attribute.texts:
                SubElement(values, "attvalue", {"for": str(key), "value": attribute.texts[label]})
    return root, SubElement(body, "edges")


def _add_edge(edges: Element, source: Any, target: Any, weight: float | None) -> Element:
    """Add an edge to a GEXF document's edges, and return its element."""
    edge = SubElement(edges, "edge", id=str(len(edges)), source=str(source), target=str(target))
    if weight is not None:
        edge.set("weight", repr(weight))
    return edge


def _direction(graph: "nx.Graph") -> str:
    """Return "directed" or "undirected", as both formats write it."""
    return "directed" if graph.is_directed() else "undirected"


def _attributes(graph: "nx.Graph") -> Iterator[_Attribute]:
    """Yield each node attribute of the graph, with one type for all its values."""
    for name in dict.fromkeys(name for data in graph.nodes.values() for name in data):
        values = {
            label: value.item() if isinstance(value, np.number | np.bool_) else value
            for label, value in graph.nodes(data=name)
            if value is not None
        }
        kind = _kind(list(values.values()))
        yield _Attribute(name, kind, {label: _text(value, kind) for label, value in values.items()})


def _kind(values: list[Any]) -> str:
    """Return the narrowest XML type that holds all the values exactly."""
    if all(isinstance(value, bool) for value in values):
        return "boolean"
    wholes = [abs(value) for value in values if type(value) is int]
    if len(wholes) == len(values) and max(wholes) < 2**63:
        return "long"
    reals = sum(isinstance(value, float) for value in values)
    return "double" if reals + sum(each <= 2**53 for each in wholes) == len(values) else "string"


def _text(value: Any, kind: str) -> str:
    """Return a value of an XML type as text that Gephi reads."""
    if kind == "double":  # as Java spells them
        return repr(float(value)).replace("inf", "Infinity").replace("nan", "NaN")
    return str(value).lower() if kind == "boolean" else str(value)


def _write(path: Path, root: Element) -> None:
    """Write an XML document in UTF-8, or raise `InputError` at a character that XML forbids."""
    indent(root)
    text = tostring(root, "unicode").replace("\r", "&#13;")
    if bad := _NOT_XML.search(text):
        raise InputError(
            f"cannot write {path}: a label or an attribute holds {bad[0]!r}, which XML forbids"
        )
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')
