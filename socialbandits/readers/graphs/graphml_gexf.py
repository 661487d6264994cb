"""Reads GraphML and GEXF, of any version."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import numpy as np
from bs4.dammit import EncodingDetector

from socialbandits.errors import InputError, require
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.graphs.layers import chosen_part
from socialbandits.readers.graphs.node_link import (
    Data,
    convert,
    ends_of,
    from_listing,
    group_by_name,
    required_id,
)
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph, Spell

BY_IDS = "nodes_go_by_id"  # GraphML says so if a node's `label` or `name` is just an attribute
_XML_ENDS_EARLY = (3, 5, 6, 20)  # expat's codes
_GEXF_TIMES = ("start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals")


def from_xml(content: FileContent, options: GraphOptions) -> ParsedGraph:
    """Return the graph in a GraphML or GEXF file, or raise `InputError` if it is neither."""
    from defusedxml import DefusedXmlException, ElementTree

    require(
        not re.match(r"\s*<(!doctype )?html", content.text, re.I), "this is a web page, in HTML"
    )
    try:
        root = ElementTree.fromstring(content.text if content.encoding else content.data.lstrip())
    except DefusedXmlException:
        raise InputError(
            "the XML defines entities, which can expand without bound; remove its DOCTYPE"
        ) from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        if getattr(error, "code", None) in _XML_ENDS_EARLY:
            raise InputError(f"the XML is cut off ({error}); fetch it again") from None
        raise InputError(
            f"the XML is malformed, or its encoding is in the way ({error}); "
            "mend it, or set encoding"
        ) from None
    declared = EncodingDetector.find_declared_encoding(content.text)
    if declared and declared != "utf-8" and not content.encoding:
        content.notices = [notice for notice in content.notices if "UTF-8" not in notice]
        content.notices.append(f"read as {declared.upper()}, the encoding that it declares")
    kind = root.tag.rpartition("}")[2]
    require(kind in ("graphml", "gexf"), f"this XML holds <{kind}>, not GraphML or GEXF")
    graphs = {str(number): each for number, each in enumerate(root.iterfind("{*}graph"), 1)}
    require(graphs, "the XML holds no <graph>")
    graph = graphs[chosen_part(list(graphs), "graph", options)]
    return _from_gexf(graph) if kind == "gexf" else _from_graphml(root, graph)


class _Declared:
    """The attributes that an XML file declares for its nodes or its edges."""

    def __init__(self, keys: Iterable[Element], name: str, kind: str) -> None:
        self.keys: dict[str | None, tuple[str, str]] = {}
        self.defaults: Data = {}
        for key in keys:
            self.keys[key.get("id")] = key.get(name) or key.get("id", ""), key.get(kind, "")
            if default := key.findtext("{*}default"):
                self.defaults |= self.data([(key.get("id"), default)])

    def data(self, given: Iterable[tuple[str | None, str]]) -> Data:
        """Return attributes by name and in their declared types, from keys and texts."""
        pairs = ((*self.keys.get(key, (str(key), "")), text) for key, text in given)
        return self.defaults | group_by_name(
            (name, convert(text, kind)) for name, kind, text in pairs
        )


def _from_graphml(root: Element, graph: Element) -> ParsedGraph:
    """Return the nodes and edges of one <graph> of a GraphML document."""

    def data(element: Element, declared: _Declared) -> Data:
        """Return an element's attributes, leaving out any that hold further XML."""
        plain = (each for each in element.iterfind("{*}data") if not len(each))
        return declared.data((each.get("key"), each.text or "") for each in plain)

    def declared_for(kind: str) -> _Declared:
        """Return the attributes that are declared for "node", "edge" or "graph"."""
        keys = (key for key in root.iterfind("{*}key") if key.get("for", "all") in (kind, "all"))
        return _Declared(keys, "attr.name", "attr.type")

    require(graph.find(".//{*}hyperedge") is None, "hyperedges are not read; make them edges")
    of_nodes, of_edges = declared_for("node"), declared_for("edge")
    directed = graph.get("edgedefault") == "directed"
    nodes, edges = graph.findall(".//{*}node"), graph.findall(".//{*}edge")
    listed_nodes = [(required_id(n, "id"), data(n, of_nodes) | _drawn_in_yed(n)) for n in nodes]
    listed_edges = [(*ends_of(edge), data(edge, of_edges)) for edge in edges]
    names: list | None = [] if data(graph, declared_for("graph")).get(BY_IDS) else None
    parsed = from_listing("GraphML", directed, listed_nodes, listed_edges, names)
    default = str(directed).lower()
    parsed.set_direction(np.array([e.get("directed", default) in ("false", "0") for e in edges]))
    return parsed


def _drawn_in_yed(node: Element) -> Data:
    """Return the label, place and shape that the editor yEd stores for a node."""
    data: Data = {}
    for part in node.iterfind("{*}data/*/*"):
        tag = part.tag.rpartition("}")[2]
        if tag == "NodeLabel":
            data.setdefault("label", part.text)
        elif tag == "Geometry":
            data |= {"x": part.get("x"), "y": part.get("y")}
        elif tag == "Shape":
            data["shape_type"] = part.get("type")
    return data


def _from_gexf(graph: Element) -> ParsedGraph:
    """Return the nodes and edges of a GEXF <graph>, noting whether they come and go."""

    def data(element: Element, declared: _Declared) -> Data:
        """Return the declared attributes of a node or an edge."""
        values = element.iterfind("{*}attvalues/{*}attvalue")
        return declared.data((v.get("for", v.get("id")), v.get("value", "")) for v in values)

    of_nodes, of_edges = (
        _Declared(graph.iterfind(f"{{*}}attributes[@class='{kind}']/*"), "title", "type")
        for kind in ("node", "edge")
    )
    default = graph.get("defaultedgetype", "undirected")
    nodes, edges = graph.findall(".//{*}node"), graph.findall(".//{*}edge")
    own, names = ("label", "pid", "start", "end"), [node.get("label") for node in nodes]
    listed_nodes = [(required_id(n, "id"), _stated(n, *own) | data(n, of_nodes)) for n in nodes]
    listed_edges = [(*ends_of(e), data(e, of_edges) | _stated(e, "weight", "kind")) for e in edges]
    parsed = from_listing("GEXF", default == "directed", listed_nodes, listed_edges, names)
    parsed.set_direction(np.array([edge.get("type", default) != "directed" for edge in edges]))
    parsed.is_timed |= any(len(set(map(_lifetime, each))) > 1 for each in (nodes, edges))
    timed = (value for edge in edges for value in edge.iterfind("{*}attvalues/*"))
    parsed.is_timed |= len({_lifetime(x) for x in timed if any(map(x.get, _GEXF_TIMES))}) > 1
    position = {name: n for n, name in enumerate(dict.fromkeys(name for name, _ in listed_nodes))}
    spells = [Spell(position[n.attrib["id"]], True, *x) for n in nodes for x in _spells(n)]
    of_each = [_spells(edge) for edge in edges]
    if spells or any(of_each):
        always = [("", "", False)]
        parsed.spells = spells + [
            Spell(n, False, *x) for n, each in enumerate(of_each) for x in each or always
        ]
    return parsed


def _stated(element: Element, *names: str) -> Data:
    """Return those of these XML attributes that the element has."""
    return {name: element.attrib[name] for name in names if name in element.attrib}


def _lifetime(element: Element) -> tuple:
    """Return the times at which a node or an edge exists, as they are written."""
    return tuple(tuple(map(spell.get, _GEXF_TIMES)) for spell in (element, *_listed(element)))


def _listed(element: Element) -> list[Element]:
    """Return the spells within a node or an edge. GEXF 1.1 calls them slices."""
    return [*element.iterfind("{*}spells/*"), *element.iterfind("{*}slices/*")]


def _spells(element: Element) -> list[tuple[str, str, bool]]:
    """Return each start and end of a node or an edge, and whether that end is open."""
    found = []
    for spell in _listed(element) or [element]:
        start, end = (spell.get(x) or spell.get(f"{x}open") or "" for x in ("start", "end"))
        if start or end:
            found.append((start, end, spell.get("endopen", "false") != "false"))
        moments = f"{spell.get('timestamp', '')},{spell.get('timestamps', '')}".split(",")
        found += [(x, x, False) for each in moments if (x := each.strip("<[]> "))]
        for first, last, bracket in re.findall(
            r"[\[(]([^,]*),([^\])]*)([\])])", spell.get("intervals", "")
        ):
            found.append((first.strip(), last.strip(), bracket == ")"))
    return [(_bounded(start), _bounded(end), is_open) for start, end, is_open in found]


def _bounded(time: str) -> str:
    """Return a time, or "" for Gephi's infinity."""
    return "" if time.lstrip("+-").lower() in ("inf", "infinity") else time
