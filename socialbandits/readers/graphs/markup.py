"""GraphML, GEXF and GML, parsed by networkx."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

from socialbandits.core.graph import weight_of
from socialbandits.errors import InputError, require
from socialbandits.readers.graphs.found import Found, Reading, ignored_weights, prefer_names

GML_START = re.compile(r"^\s*graph\s*\[", re.MULTILINE)


def from_xml(text: str, reading: Reading) -> Found:
    import networkx as nx
    from defusedxml import DefusedXmlException, ElementTree

    data = re.sub(r"\A\s*<\?xml[^>]*\?>", "", text).encode()  # it is UTF-8 now, whatever it said
    try:
        _, root = next(ElementTree.iterparse(io.BytesIO(data), events=["start"]))
    except DefusedXmlException:
        raise InputError(
            "the XML defines entities, which can expand without bound; remove its DOCTYPE"
        ) from None
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is cut off or malformed: {error}") from None
    kind = root.tag.rpartition("}")[2]
    require(kind in ("graphml", "gexf"), f"this XML holds <{kind}>, not GraphML or GEXF")
    if kind == "gexf":
        return _found("GEXF", lambda: nx.read_gexf(io.BytesIO(data)), reading)
    found = _found("GraphML", lambda: nx.read_graphml(io.BytesIO(data)), reading)
    if len(re.findall(rb"<graph[\s>]", data)) > 1:
        found.notices.append("the file holds several graphs, and only the first was read")
    return found


def from_gml(text: str, reading: Reading) -> Found:
    import networkx as nx

    # As a multigraph, since networkx refuses a repeated edge otherwise.
    text = re.sub(r"^\s*multigraph\s+\d", "", text, flags=re.MULTILINE)
    text = GML_START.sub("graph [ multigraph 1 ", text, count=1)
    text = re.sub(r"\b(label\s+)(\d+)(?=[\s\]])(?![^\"\n]*\"\s*$)", r'\1"\2"', text, flags=re.M)
    return _found("GML", lambda: nx.parse_gml(text, label=None), reading)


def _found(name: str, parse: Callable[[], Any], reading: Reading) -> Found:
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = parse()
    except Exception as error:  # networkx lets many types through
        raise InputError(f"the {name} file is cut off or malformed: {error}") from None
    nodes, edges = list(graph.nodes(data=True)), list(graph.edges(data=True))
    position = {node: index for index, (node, _) in enumerate(nodes)}
    keys = sorted({str(key) for _, data in nodes for key in data} - {"viz", "graphics"})
    attributes: Any = {key: [data.get(key) for _, data in nodes] for key in keys}
    notices: list[str] = []
    names: list[Any] = next(
        (attributes[key] for key in ("label", "Label", "name") if key in attributes), []
    )
    labels = prefer_names([str(node) for node in position], names, notices)
    present = {key for edge in edges for key in edge[2]}
    usual = next((key for key in ("weight", "Weight", "value") if key in present), "weight")
    weight = None
    if reading.weight:
        key = usual if reading.weight is True else reading.weight
        # GEXF leaves out a weight of 1.
        default = graph.graph.get("edge_default", {}).get(key, 1.0 if name == "GEXF" else None)
        given = {key: default} if key in present and default is not None else {}
        weight = [weight_of((u, v, given | data), key) for u, v, data in edges]
    elif usual in present:
        notices.append(ignored_weights(f'the edge attribute "{usual}"'))
    ends = [[position[edge[end]] for edge in edges] for end in (0, 1)]
    return Found(name, labels, ends[0], ends[1], graph.is_directed(), weight, attributes, notices)
