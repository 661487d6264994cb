"""The options under which a stored study's graphs are read as they were before format 4."""

from functools import lru_cache
from typing import Any

from socialbandits.errors import located, require
from socialbandits.migrations import Manifest
from socialbandits.migrations.first_answers import with_first_answers
from socialbandits.readers.graphs import read
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.scenario.keys import Table

_CHANGED = "the graph file can no longer be read as it was when the study ran, so run that again"


def as_it_was_read(network: Table, manifest: Manifest) -> Table:
    """Return the table of a network that names a file, with the options for its former reading.

    If none gives the former graph, the run does not end with its stored regret, and is refused.
    """
    notices = " ".join(manifest["notices"])
    options = {key: value for key, value in network.items() if key != "kind"} | {"all_ties": True}
    answered, agents, directed = _read_with_first_answers(**options)
    sizes = {each["agents"] for each in manifest["conditions"]}
    if agents not in sizes and 'left out the sheet "Vertices"' in notices:
        answered, agents, directed = _read_with_first_answers(**options, part="Edges")
    require(agents in sizes, f"{_CHANGED}: it now has {agents:,} agents")
    # Where arcs move, a condition is recorded as directed whatever it starts from.
    recorded = {
        each["directed"]
        for each in manifest["conditions"]
        if each["agents"] == agents and not each.get("arcs_move")
    }
    if not recorded and "read as undirected" in notices:
        recorded = {False}
    if recorded == {not directed}:
        answered = {"directed": not directed} | answered
    return {**network, **answered}


@lru_cache(maxsize=8)  # a sweep names the same file at every point
def _read_with_first_answers(**options: Any) -> tuple[dict[str, Any], int, bool]:
    """Return the options with each question's first answer, and the graph's size and direction."""
    with located(_CHANGED):
        graph, answered = with_first_answers(
            lambda given: read(GraphOptions(**given)).graph, options
        )
    return answered, graph.agents, graph.directed
