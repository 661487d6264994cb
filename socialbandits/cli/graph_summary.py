"""Summarises a file of edges or contacts for the command that shows how it was read."""

from typing import Any

import numpy as np

from socialbandits.networks import as_network

_SHOWN = 5


def facts_of(table: dict[str, Any]) -> dict[str, Any]:
    """Return a file's format, size, notices and a few of its edges and most watched nodes.

    `table` names it as a scenario does. Contacts also give their span and windows.
    """
    network: Any = as_network(table)
    graph, read, of_time = network.sample, network._read, {}
    if network.schedule:
        counts = network.counts()
        of_time = {"span": read.span, "step": read.step, "windows": len(counts)}
        of_time |= {"contacts": int(counts.sum()), "contacts_by_window": counts.tolist()}
    labels, followers = graph.labels, graph.followers()
    edges = np.linspace(0, graph.edges - 1, min(_SHOWN, graph.edges), dtype=int)
    top = np.argsort(-followers, kind="stable")[:_SHOWN]
    return {
        "format": read.format,
        **of_time,
        "nodes": graph.agents,
        "edges": graph.edges,
        "directed": graph.directed,
        "weighted": graph.weight is not None,
        "watch_nobody": int((graph.degrees() == 0).sum()),
        "attributes": list(graph.attributes),
        "some_edges": [
            [str(labels[end[n]]) for end in (graph.source, graph.target)] for n in edges
        ],
        "most_watched": {str(labels[agent]): int(followers[agent]) for agent in top},
        "notices": graph.notices,
    }
