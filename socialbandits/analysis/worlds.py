"""What the parallel worlds of one start have in common. `followers` is always [world, agent]."""

from math import nan

import numpy as np
from scipy.linalg import orth

_DEPTHS = sorted({round(1.7**power) for power in range(32)})
_MOST_EVEN_PIECES = 40


def shares_of(followers: np.ndarray) -> np.ndarray:
    """Each agent's share of all follows; 0 in a world where nobody watches anyone."""
    return followers / followers.sum(axis=1, keepdims=True).clip(1)


def unpredictability(followers: np.ndarray) -> float:
    """The mean gap between an agent's shares in two worlds (Salganik, Dodds and Watts 2006)."""
    worlds = len(followers)
    steps = np.diff(np.sort(shares_of(followers), axis=0), axis=0).mean(axis=1)
    below = np.arange(1, worlds)  # a step lies between every world below it and every one above
    return float(steps @ (below * (worlds - below))) / (worlds * (worlds - 1) / 2)


def same_leader(followers: np.ndarray) -> float:
    """The share of pairs of worlds with the same most followed agent, ties split evenly."""
    leads = followers == followers.max(axis=1, keepdims=True)
    return _between_worlds(leads / leads.sum(axis=1, keepdims=True))


def fixed_by_start(followers: np.ndarray) -> float:
    """The share of the variance in followers that repeats from world to world."""
    centred = _centred(followers)
    return _share_of_variance(_between_worlds(centred), centred)


def explained_by(values: np.ndarray, followers: np.ndarray) -> float:
    """The share of the variance in followers that a curve in `values` [agent] explains.

    A plain R² would credit any trait with something. Here the curve must repeat from world to
    world, and what its freedom alone would fit is taken off, as in adjusted R². So a trait that
    has no effect gets 0 on average. Only agents who have a value are compared.
    """
    known = ~np.isnan(values)
    if len(np.unique(values[known])) < 2:
        return _share_of_variance(0.0, _centred(followers))
    centred, curves = _centred(followers[:, known]), _curves_in(values[known])
    fitted, freedom = _between_worlds(centred @ curves), curves.shape[1]
    if (spare := len(curves) - 1 - freedom) < 1:
        return nan
    by_chance = (_between_worlds(centred) - fitted) * freedom / spare
    return _share_of_variance(fitted - by_chance, _centred(followers))


def _curves_in(values: np.ndarray) -> np.ndarray:
    """[agent, curve]: an orthonormal basis of lines with bends.

    Followers pile up on the few at one end, where one straight line would miss most of them. So
    the bends lie 1, 2, 3, 5, 8, … agents from each end, and others are spread evenly between.
    """
    last = len(values) - 1
    depths = [depth for depth in _DEPTHS if 3 * depth < last]
    even = np.linspace(0, last, np.clip(last // 3, 1, _MOST_EVEN_PIECES) + 1).round().astype(int)
    bends = np.unique(np.sort(values)[[*even, *depths, *(last - depth for depth in depths)]])
    ramps = ((values[:, None] - bends[:-1]) / np.diff(bends)).clip(0, 1)
    return orth(ramps - ramps.mean(axis=0))


def _centred(followers: np.ndarray) -> np.ndarray:
    return followers - followers.mean(axis=1, keepdims=True)


def _between_worlds(rows: np.ndarray) -> float:
    """The mean dot product of two different rows."""
    products = (rows * (rows.sum(axis=0) - rows)).sum()
    return float(products) / (len(rows) * (len(rows) - 1))


def _share_of_variance(squares: float, centred: np.ndarray) -> float:
    total = float((centred**2).sum()) / len(centred)
    return squares / total if total else nan
