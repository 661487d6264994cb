"""Decides whether a file's edges are directed, and builds the graph."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from socialbandits.core.graph import Graph, build_graph, edge_codes, edge_ends
from socialbandits.errors import counted, require
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.questions import Options, ask

_WATCHER = re.compile(r"follower|watcher|observer|subscriber|nominator|^fan(id|name)?$", re.I)
_WATCHED = re.compile(r"follow(ed|ee|ing|s)|watche[ds]|observed|nomin(ee|ated)", re.I)
_PASSIVE = re.compile(r"ed[\W_]*by([\W_]|id|$)", re.I)  # as in followed_by
_ONE_WAY = re.compile(r"sender|receiver|recipient|caller|callee|citing|cited|advis[eo][er]", re.I)
_NEEDS_DIRECTED = "the edges are undirected, so reverse needs directed too"
_DIRECTIONS: dict[str, Options] = {
    "ties go both ways": {"directed": False},
    "the first watches the second": {"directed": True},
    "the second watches the first": {"directed": True, "reverse": True},
}


def direction_from_headings(parsed: ParsedGraph, source: str, target: str) -> None:
    """Take the direction from headings that say who watches, and note those that only hint."""
    forwards = _WATCHER.search(source) or _WATCHED.search(target)
    backwards = _WATCHER.search(target) or _WATCHED.search(source)
    backwards = backwards or _PASSIVE.search(f"{source}\n{target}")
    if forwards and not backwards:
        parsed.directed = True
    elif backwards or _ONE_WAY.search(f"{source} {target}"):
        parsed.hint_of_direction = f'the ends are headed "{source}" and "{target}"'


def orient(parsed: ParsedGraph, weight: np.ndarray | None, options: GraphOptions) -> Graph:
    """Return the graph of the parsed edges, directed as the options or else the file say.

    Where neither says, it is undirected, or the user is asked if the file hints otherwise. A graph
    in which every arc has its reverse is undirected.
    """
    source, target, weight = _arcs(parsed, weight)
    ends = (target, source) if options.reverse else (source, target)
    directed = parsed.directed if options.directed is None else options.directed
    require(directed or not options.reverse, _NEEDS_DIRECTED)
    assumed, hint = [], parsed.hint_of_direction if directed is None else ""
    if directed is None:
        assumed.append("read as undirected; set directed if the first watches the second")
    build = partial(build_graph, parsed.labels, *ends, weight=weight, attributes=parsed.attributes)
    if not directed and weight is None and not hint:
        graph = build(directed=False)
        if 2 * graph.edges > len(source):  # too few repeats for every arc to have its reverse
            return replace(graph, notices=(*parsed.notices, *graph.notices, *assumed))
    arcs = build(directed=True)
    notices = [*parsed.notices, *arcs.notices]
    pairs = edge_codes(arcs.source, arcs.target, directed=False)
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
        if not alike and options.directed is not False:
            hint = "some pairs are listed both ways with different weights, of which an edge "
            hint += "keeps the larger"
        if hint and len(pairs):
            raise ask([], f"{hint}; is the network directed?", _DIRECTIONS)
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


def is_directed(parsed: ParsedGraph, options: GraphOptions) -> bool:
    """Return whether contacts go one way, as the options or else the file say. Ask at a hint."""
    directed = parsed.directed if options.directed is None else options.directed
    if directed is None and parsed.hint_of_direction:
        raise ask([], f"{parsed.hint_of_direction}; are the contacts directed?", _DIRECTIONS)
    require(directed or not options.reverse, _NEEDS_DIRECTED)
    return bool(directed)


def _arcs(
    parsed: ParsedGraph, weight: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return the sources, targets and weights of the kept edges, with a mutual one as two arcs."""
    source, target = np.asarray(parsed.source, np.int32), np.asarray(parsed.target, np.int32)
    if parsed.kept is None and parsed.mutual is None:
        return source, target, weight
    rows = np.arange(len(source)) if parsed.kept is None else np.flatnonzero(parsed.kept)
    back = rows[:0] if parsed.mutual is None else rows[(parsed.mutual & (source != target))[rows]]
    return (
        np.concatenate([source[rows], target[back]]),
        np.concatenate([target[rows], source[back]]),
        None if weight is None else np.concatenate([weight[rows], weight[back]]),
    )
