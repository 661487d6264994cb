"""Reads GML and node-link JSON."""

import html
import json
import re
from typing import Any

from socialbandits.errors import InputError, require
from socialbandits.readers.graphs.node_link import (
    convert,
    ends_of,
    from_listing,
    group_by_name,
    required_id,
)
from socialbandits.readers.graphs.parsed_graph import ParsedGraph

_GML_TOKEN = re.compile(r'#.*|("[^"]*"|[\[\]"]|[^\s\[\]"]+)')


def from_gml(text: str) -> ParsedGraph:
    """Return the graph in GML text, or raise `InputError` if it is malformed or cut off."""
    open_lists: list[list[tuple[str, Any]]] = [[]]
    tokens = filter(None, _GML_TOKEN.findall(text))
    for key in tokens:
        if key == "]" and len(open_lists) > 1:
            pairs = open_lists.pop()
            open_lists[-1][-1] = open_lists[-1][-1][0], group_by_name(pairs)
            continue
        token = next(tokens, '"')
        require(token != '"', "the GML is cut off, or a quote is not closed; fetch it again")
        require(
            (key[0].isalpha() or key[0] == "_") and token != "]",
            f'the GML is malformed at "{key} {token}": each key needs one value',
        )
        open_lists[-1].append((key, _gml_value(key, token)))
        if token == "[":
            open_lists.append([])
    require(len(open_lists) == 1, "the GML is cut off: a bracket is not closed; fetch it again")
    graph = group_by_name(open_lists[0]).get("graph")
    if not isinstance(graph, dict):
        raise InputError("the GML should hold one graph; save each in a file of its own")
    nodes, edges = (
        items if isinstance(items := graph.get(kind, []), list) else [items]
        for kind in ("node", "edge")
    )
    parsed = _from_dicts("GML", graph.get("directed", False), nodes, edges, "id")
    parsed.attributes.pop("graphics", None)
    return parsed


def _gml_value(key: str, token: str) -> Any:
    """Return a GML token as text or a number. A label is always text."""
    if token.startswith('"'):
        return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token[1:-1])
    if key == "label":
        return token
    return convert(token, "int" if token.lstrip("+-").isdecimal() else "double")


def from_json(text: str) -> ParsedGraph:
    """Return the graph in node-link JSON, whose links give nodes by id, name or position."""
    try:
        graph = json.loads(text)
    except json.JSONDecodeError as error:
        ends_early = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        raise InputError(
            f"the JSON is {'cut off' if ends_early else 'malformed'}: {error}"
        ) from None
    graph = graph if isinstance(graph, dict) else {}
    nodes: Any = graph.get("nodes")
    edges: Any = graph.get("links", graph.get("edges"))
    require(
        all(isinstance(each, list) for each in (nodes, edges))
        and all(isinstance(item, dict) for item in nodes + edges),
        'of JSON only the node-link form is read, with lists of "nodes" and of "links" or "edges"',
    )
    ends = {end for edge in edges for end in ends_of(edge)}
    for key in ("id", "name"):
        if all(key in node for node in nodes) and ends <= {
            required_id(node, key) for node in nodes
        }:
            return _from_dicts("JSON", graph.get("directed"), nodes, edges, key)
    require(
        ends <= set(map(str, range(len(nodes)))),
        'each link\'s "source" and "target" should be the id of a node, or its position from 0',
    )
    nodes = [{"name": n.get("id")} | n | {"position": place} for place, n in enumerate(nodes)]
    return _from_dicts("JSON", graph.get("directed"), nodes, edges, "position")


def _from_dicts(name: str, directed: Any, nodes: list, edges: list, key: str) -> ParsedGraph:
    """Return the graph of nodes and edges that are dicts, where `key` holds a node's id."""
    if directed is not None:
        directed = convert(str(directed).removesuffix(".0"), "boolean")
        require(isinstance(directed, bool), f'directed is "{directed}"; it should be 0 or 1')
    listed_nodes = [(required_id(node, key), _without(node, key)) for node in nodes]
    listed_edges = [(*ends_of(edge), _without(edge, "source", "target")) for edge in edges]
    return from_listing(name, directed, listed_nodes, listed_edges)


def _without(item: dict, *keys: str) -> dict:
    """Return a copy of the dict without these keys."""
    return {key: value for key, value in item.items() if key not in keys}
