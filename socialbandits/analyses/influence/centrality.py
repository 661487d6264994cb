"""How central each agent is. Weights are left out."""

import random
from functools import cache
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from socialbandits.core.graph import Graph
from socialbandits.jit.compiler import compile_function

CENTRALITIES = ("followers", "pagerank", "betweenness")
EXACT_BETWEENNESS_UP_TO, SOURCES = 500, 200


def centralities(graph: Graph) -> pd.DataFrame:
    """Return each agent's followers, PageRank and betweenness."""
    if graph.complete:  # it lists no edges, and may have billions
        values = [graph.followers(), 1 / graph.agents, 0.0]
    else:
        values = [graph.followers(), _pagerank(graph), betweenness(graph)]
    # Rounded, or floating-point dust would rank agents whose places are the same.
    return pd.DataFrame(dict(zip(CENTRALITIES, values, strict=True))).round(12)


def _pagerank(graph: Graph) -> list[float]:
    """Return each agent's PageRank, which flows from watcher to watched."""
    shape = nx.empty_graph(graph.agents, nx.DiGraph if graph.directed else nx.Graph)
    shape.add_edges_from(zip(graph.source.tolist(), graph.target.tolist(), strict=True))
    return list(nx.pagerank(shape).values())


def betweenness(graph: Graph) -> np.ndarray:
    """Return each agent's betweenness, as networkx does but compiled.

    On a dense graph networkx would take longer than the study.
    """
    agents, (watcher, watched) = graph.agents, graph.arcs()
    sources = list(range(agents))
    if agents > EXACT_BETWEENNESS_UP_TO:
        sources = random.Random(0).sample(sources, SOURCES)
    start = np.concatenate([[0], np.cumsum(graph.degrees())]).astype(np.int64)
    watched = watched[np.argsort(watcher, kind="stable")].astype(np.int64)
    totals = np.zeros(agents)
    for source in sources:
        through, paths = np.zeros(agents), np.zeros(agents)
        _compiled()(
            start, watched, source, np.full(agents, -1), np.empty(agents, int), paths, through
        )
        through[source] = 0
        totals += through
    other_sources = len(sources) - np.isin(np.arange(agents), sources)
    return totals / np.maximum(1, other_sources * (agents - 2))


def _paths_through(
    start: Any, watched: Any, source: int, steps: Any, order: Any, paths: Any, through: Any
) -> None:
    """Sum in `through` each agent's shares of the shortest paths from `source` (Brandes 2001)."""
    order[0], steps[source], paths[source] = source, 0, 1.0
    visited, found = 0, 1
    while visited < found:
        agent = order[visited]
        visited += 1
        for other in watched[start[agent] : start[agent + 1]]:
            if steps[other] < 0:
                steps[other], order[found] = steps[agent] + 1, other
                found += 1
            if steps[other] == steps[agent] + 1:
                paths[other] += paths[agent]
    for agent in order[:found][::-1]:
        for other in watched[start[agent] : start[agent + 1]]:
            if steps[other] == steps[agent] + 1:
                through[agent] += paths[agent] / paths[other] * (1 + through[other])


@cache
def _compiled() -> Any:
    """Return `_paths_through`, compiled."""
    whole, real = np.empty(0, np.int64), np.empty(0)
    return compile_function(_paths_through, (whole, whole, 0, whole, whole, real, real))
