"""Turns the nodes and edges that GraphML, GEXF, GML and JSON list into a graph."""

# networkx's readers stop at any attribute that they cannot convert, and misread some that they can.

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from socialbandits.errors import InputError, counted, require, unknown
from socialbandits.readers.cells import heading
from socialbandits.readers.columns import Column
from socialbandits.readers.graphs.layers import LIKE_A_TIME, find_layers, is_time
from socialbandits.readers.graphs.parsed_graph import EdgeValues, ParsedGraph, prefer_names

Data = dict[str, Any]  # attributes, by name
Nodes = list[tuple[str, Data]]
Edges = list[tuple[str, str, Data]]


def from_listing(
    form: str, directed: bool | None, listed_nodes: Nodes, edges: Edges, names: list | None = None
) -> ParsedGraph:
    """Return the graph of the nodes and edges that a file in the format `form` lists.

    Nodes go by `names` if each has its own. By default those come from their attributes.
    """
    nodes: dict[str, Data] = {}
    for node, data in listed_nodes:
        nodes.setdefault(node, {}).update(data)
    notices = []
    if repeats := len(listed_nodes) - len(nodes):
        notices.append(f"merged {counted(repeats, 'node')} with another of the same id")
    listed = len(nodes)
    nodes |= {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    if len(nodes) > listed > 0:
        notices.append(f"added {counted(len(nodes) - listed, 'node')} that only edges name")
    keys = sorted({key for data in nodes.values() for key in data})
    attributes: Any = {key: [data.get(key) for data in nodes.values()] for key in keys}
    if names is None:
        names = next((attributes[k] for k in ("label", "Label", "name") if k in keys), [])
    for node in set(list(nodes)[listed:]).intersection(map(str, names)):
        raise InputError(f'an edge names "{node}" by its label; give its id there')
    position = {node: index for index, node in enumerate(nodes)}
    source = [position[end] for end, _, _ in edges]
    target = [position[end] for _, end, _ in edges]
    labels = prefer_names(list(nodes), names, notices)
    parsed = ParsedGraph(form, labels, source, target, directed)
    parsed.attributes, parsed.notices = attributes, notices
    present = list({key: None for edge in edges for key in edge[2]})

    def find(name: Column) -> EdgeValues:
        """Return every edge's value of an attribute, or raise `InputError` if none has it."""
        if name not in present:
            raise unknown("edge attribute", name, present)
        # GEXF leaves out a weight of 1.
        default = 1 if (form, name) == ("GEXF", "weight") else ""
        cells = [str(data.get(str(name), default)).strip() for _, _, data in edges]
        return EdgeValues(name, f'the edge attribute "{name}"', pa.array(cells), parsed.edge)

    usual = [name for name in ("weight", "Weight", "value") if name in present]
    parsed.finder, parsed.usual = find, find(usual[0]) if usual else None
    signs = [name for name in present if name.lower() in ("sign", "rating", "tie")]
    others = [x for x in present if x.lower() not in ("id", "key") and not is_time(heading(x))]
    only_other = others if len(others) == 1 else []
    parsed.possible_ties = list(map(find, usual[:1] + signs or only_other))
    if len(set(zip(source, target, strict=True))) < len(edges):
        unnamed = map(find, (name for name in others if name not in usual + signs))
        parsed.maybe_times = [x for x in unnamed if LIKE_A_TIME.search(x.cells[0].as_py())]
    find_layers(parsed, {name: name for name in present})
    return parsed


def convert(text: str, kind: str) -> Any:
    """Return the text as a value of the declared type, or unchanged if it is not of that type."""
    try:
        if kind == "boolean":
            return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
        if kind in ("int", "integer", "long", "short", "byte"):
            return int(text)
        return float(text) if kind in ("float", "double") else text
    except (KeyError, ValueError):
        return text


def group_by_name(pairs: Iterable[tuple[str, Any]]) -> Data:
    """Return the pairs as a dict, in which a name that comes several times gets a list."""
    values: dict[str, list] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: each if len(each) > 1 else each[0] for name, each in values.items()}


def ends_of(edge: Any) -> tuple[str, str]:
    """Return the ids of an edge's source and target."""
    return required_id(edge, "source"), required_id(edge, "target")


def required_id(item: Any, key: str) -> str:
    """Return a node's or an edge's `key` as text, or raise `InputError` if it has none."""
    value = item.get(key) if hasattr(item, "get") else None
    require(value is not None, f'a node or an edge has no "{key}"')
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
