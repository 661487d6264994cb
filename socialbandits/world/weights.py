"""Edge weights as whole numbers of ticks, so that their sums are exact in any order.

An agent's `scale` is how many ticks make a weight of 1. Hooks get ticks / scale, which is the
user's own unit, unless they are marked `by_ratios`.
"""

from typing import NamedTuple

import numpy as np

from socialbandits.core.graph import Graph

NO_POOLING = "a policy that pools rewards has no reading of edge weights; leave the weights out"
NO_REWIRING = "a new edge would have no weight; rewire without weights"

_DECIMAL_SCALES = 10.0 ** np.arange(7)
_MOST_TICKS = 2**26  # in an agent's total, so that its counts stay exact over the longest run
_BINARY_DIGITS = 30  # of a total that no decimal scale fits; the engine holds it in 32 bits


class Ticks(NamedTuple):
    of_arcs: np.ndarray
    scale: np.ndarray  # for each agent


def ticks_of(graph: Graph, by_ratios: np.ndarray) -> Ticks:
    """For a weighted graph's arcs. `by_ratios` marks the agents whose policies go by ratios."""
    watcher, weight = graph.arcs()[0], np.asarray(graph.arc_weights())
    if by_ratios.all():
        return graph_wide_ticks(watcher, weight, graph.agents)
    own = own_ticks(watcher, weight, graph.agents)
    wide = graph_wide_ticks(watcher, weight, graph.agents)
    return Ticks(
        np.where(by_ratios[watcher], wide.of_arcs, own.of_arcs),
        np.where(by_ratios, wide.scale, own.scale),
    )


def own_ticks(watcher: np.ndarray, weight: np.ndarray, agents: int) -> Ticks:
    """Each agent's scale depends on its own weights alone, so no distant edge can touch it."""
    totals = np.bincount(watcher, weight, agents)
    scale = np.ldexp(1.0, _BINARY_DIGITS - np.frexp(totals)[1])
    for decimal in _DECIMAL_SCALES[::-1]:
        scale[_fits(watcher, weight, totals, decimal)] = decimal
    return Ticks(_rounded(weight * scale[watcher]), scale)


def graph_wide_ticks(watcher: np.ndarray, weight: np.ndarray, agents: int) -> Ticks:
    """One decimal scale for all, or else shares of each agent's total.

    The built-in policies' seeded histories rest on exactly these numbers.
    """
    totals = np.bincount(watcher, weight, agents)
    for decimal in _DECIMAL_SCALES:
        if _fits(watcher, weight, totals, decimal).all():
            return Ticks(_rounded(weight * decimal), np.full(agents, decimal))
    ticks = _rounded(weight / totals[watcher] * _MOST_TICKS)
    scale = np.ones(agents)
    np.divide(np.bincount(watcher, ticks, agents), totals, out=scale, where=totals > 0)
    return Ticks(ticks, scale)


def _fits(watcher: np.ndarray, weight: np.ndarray, totals: np.ndarray, scale: float) -> np.ndarray:
    """For each agent, whether this scale makes its weights whole and not too large."""
    is_whole = np.isclose(np.rint(weight * scale), weight * scale, rtol=1e-12, atol=0)
    return (np.bincount(watcher, ~is_whole, len(totals)) == 0) & (totals * scale <= _MOST_TICKS)


def _rounded(ticks: np.ndarray) -> np.ndarray:
    return np.maximum(1, np.rint(ticks)).astype(np.int32)
