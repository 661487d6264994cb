"""Edge weights as whole numbers of ticks, so that their sums are exact in any order.

An agent's `scale` is how many ticks make a weight of 1. Hooks get ticks / scale, which is the
user's own unit, unless they are marked `by_ratios`.
"""

from typing import Any, NamedTuple

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.errors import require

NO_POOLING = "a policy that pools rewards has no reading of edge weights; leave the weights out"
NO_REWIRING = "a new edge would have no weight; rewire without weights"
NO_EXTREMES = (
    "weights above 1e270 or below 1e-270 would overflow the counts that your policy is given; "
    "multiply all weights by one factor that brings them nearer to 1"
)

_DECIMAL_SCALES = 10.0 ** np.arange(7)
_MOST_TICKS = 2**26  # in an agent's total, so that its counts stay exact over the longest run
_BINARY_DIGITS = 30  # of a total that no decimal scale fits; the engine holds it in 32 bits
_EXTREME = 1e270  # beyond it, or below its inverse, an agent's counts or scale could overflow


class Ticks(NamedTuple):
    """Holds edge weights as whole numbers, and how many of those make a weight of 1."""

    of_arcs: np.ndarray
    scale: np.ndarray  # for each agent


def ticks_of(graph: Graph, by_ratios: np.ndarray) -> Ticks:
    """Return the weights of a graph's arcs as ticks, on the scale that each watcher's policy needs.

    `by_ratios` marks the agents whose policies go by ratios.
    """
    watcher, weight = graph.arcs()[0], np.asarray(graph.arc_weights())
    if by_ratios.all():
        return graph_wide_ticks(watcher, weight, graph.agents)
    require(not is_extreme(_largest(watcher, weight, graph.agents)[~by_ratios]).any(), NO_EXTREMES)
    own = own_ticks(watcher, weight, graph.agents)
    wide = graph_wide_ticks(watcher, weight, graph.agents)
    return Ticks(
        np.where(by_ratios[watcher], wide.of_arcs, own.of_arcs),
        np.where(by_ratios, wide.scale, own.scale),
    )


def own_ticks(watcher: np.ndarray, weight: np.ndarray, agents: int) -> Ticks:
    """Return ticks on a scale for each agent that depends on its own weights alone."""
    weight = _within_range(watcher, weight, agents)
    totals = np.bincount(watcher, weight, agents)
    scale = np.ldexp(1.0, _BINARY_DIGITS - np.frexp(totals)[1])
    for decimal in _DECIMAL_SCALES[::-1]:
        scale[_fits(watcher, weight, totals, decimal)] = decimal
    return Ticks(_rounded(weight * scale[watcher]), scale)


def graph_wide_ticks(watcher: np.ndarray, weight: np.ndarray, agents: int) -> Ticks:
    """Return ticks on one decimal scale for all agents, or else as shares of each one's total."""
    # `own_ticks` rounds differently, which would tip ties in the built-in policies' seeded runs.
    weight = _within_range(watcher, weight, agents)
    totals = np.bincount(watcher, weight, agents)
    for decimal in _DECIMAL_SCALES:
        if _fits(watcher, weight, totals, decimal).all():
            return Ticks(_rounded(weight * decimal), np.full(agents, decimal))
    ticks = _rounded(weight / totals[watcher] * _MOST_TICKS)
    scale = np.ones(agents)
    np.divide(np.bincount(watcher, ticks, agents), totals, out=scale, where=totals > 0)
    return Ticks(ticks, scale)


def is_extreme(largest: Any) -> Any:
    """Return whether a largest weight is so huge or tiny that only ratios can be used."""
    return (largest > _EXTREME) | ((largest > 0) & (largest < 1 / _EXTREME))


def _largest(watcher: np.ndarray, weight: np.ndarray, agents: int) -> np.ndarray:
    """Return each agent's largest edge weight."""
    largest = np.zeros(agents)
    np.maximum.at(largest, watcher, weight)
    return largest


def _within_range(watcher: np.ndarray, weight: np.ndarray, agents: int) -> np.ndarray:
    """Return the weights, with extreme ones rescaled so that 2e307 and 3e307 count as 2 and 3."""
    if not is_extreme(weight).any():
        return weight
    largest = _largest(watcher, weight, agents)
    power = np.floor(np.log10(np.where(is_extreme(largest), largest, 1.0))).clip(-307)
    return weight / (10.0**power)[watcher]


def _fits(watcher: np.ndarray, weight: np.ndarray, totals: np.ndarray, scale: float) -> np.ndarray:
    """Return, for each agent, whether this scale makes its weights whole and not too large."""
    is_whole = np.isclose(np.rint(weight * scale), weight * scale, rtol=1e-12, atol=0)
    return (np.bincount(watcher, ~is_whole, len(totals)) == 0) & (totals * scale <= _MOST_TICKS)


def _rounded(ticks: np.ndarray) -> np.ndarray:
    """Return ticks rounded to whole numbers of at least 1."""
    return np.maximum(1, np.rint(ticks)).astype(np.int32)
