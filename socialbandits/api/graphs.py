"""What is understood of a graph file."""

from pathlib import Path
from typing import Any

from socialbandits.readers.graphs import read
from socialbandits.readers.graphs.found import Reading


def facts_of(file: Path, **options: Any) -> dict[str, Any]:
    """`options` are those of `read_graph`."""
    graph, form = read(Reading(str(file), **options))
    return {
        "format": form,
        "nodes": graph.agents,
        "edges": graph.edges,
        "directed": graph.directed,
        "weighted": graph.weight is not None,
        "watch_nobody": int((graph.degrees() == 0).sum()),
        "attributes": list(graph.attributes),
        "notices": graph.notices,
    }
