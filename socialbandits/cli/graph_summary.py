"""Summarises a graph file for the command that shows how it was read."""

from pathlib import Path
from typing import Any

import numpy as np

from socialbandits.readers.graphs import read
from socialbandits.readers.graphs.options import GraphOptions

_SHOWN = 5


def facts_of(file: Path, **options: Any) -> dict[str, Any]:
    """Return a graph file's format, size, notices and a few of its edges and most watched nodes.

    `options` are those of `read_graph`.
    """
    graph, form, _ = read(GraphOptions(str(file), **options))
    labels, followers = graph.labels, graph.followers()
    edges = np.linspace(0, graph.edges - 1, min(_SHOWN, graph.edges), dtype=int)
    top = np.argsort(-followers, kind="stable")[:_SHOWN]
    return {
        "format": form,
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
