"""How much of the variance in followers goes with one factor, such as a trait."""

from collections.abc import Callable, Iterable, Iterator
from math import nan

import numpy as np
from scipy.linalg import orth
from scipy.ndimage import gaussian_filter1d

from socialbandits.analyses.worlds.statistics import between_worlds, centred_rows, share_of_variance
from socialbandits.stats.differences import HIGHER, difference_of
from socialbandits.stats.intervals import Estimate, Sample, mean_of

_DEPTHS = sorted({round(1.7**power) for power in range(32)})
_MOST_EVEN_PIECES = 40
_KNOTS, _MOST_POOLED = 1000, 10**6
_WIDTHS = (0.005, 0.01, 0.02, 0.04, 0.08)  # of smoothing, as shares of all agents
_STRICTLY = 10  # claims for each width, so that chance seldom prefers the curve over all starts

# Gives, anew at each call, every start's values [agent] and followers [world, agent].
Starts = Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]


def explained_in_each(starts: Starts, whole: Sample) -> Estimate:
    """Return the mean share that a factor explains. `whole` is all that repeats in each start.

    Within one start, a factor that favours some values in the middle looks much like chance. So
    where much is left unexplained, one curve over all the other starts tells which values are
    favoured, and the agents are also tried in that order.
    """
    plain = Sample(np.array([explained_by(*start) for start in starts()]), whole.bounds)
    if (
        difference_of(whole, plain).verdict != HIGHER
        or not (curve := _PooledCurve(starts)).can_turn
    ):
        return mean_of(plain)
    by_width = [
        [explained_by(favour, followers) for favour in curve.favour(values, followers)]
        for values, followers in starts()
    ]
    best = max((Sample(x, whole.bounds) for x in np.transpose(by_width)), key=lambda x: x.mean)
    claims = _STRICTLY * len(_WIDTHS)
    if difference_of(best, plain, claims).verdict != HIGHER or not mean_of(best, claims).low > 0:
        return mean_of(plain)
    # The curve is only an estimate, and any error in it understates the factor.
    found = mean_of(best)
    return found._replace(high=max(found.high, min(2 * found.high, mean_of(whole).high)))


class _PooledCurve:
    """Followers against a factor's value, smoothed over all starts."""

    def __init__(self, starts: Starts) -> None:
        pooled: list[np.ndarray] = []
        for values, _ in starts():
            pooled.append(values[~np.isnan(values)])
            if len(pooled) * len(values) > _MOST_POOLED:
                break
        known = np.concatenate(pooled)
        self._knots = (
            np.unique(np.quantile(known, np.linspace(0, 1, _KNOTS))) if len(known) else known
        )
        self.can_turn = len(np.unique(known)) > 2
        self._sums = sum(self._binned(*start) for start in starts()) if self.can_turn else 0

    def favour(self, values: np.ndarray, followers: np.ndarray) -> Iterator[np.ndarray]:
        """Yield, for each width, the followers that the other starts predict for these agents."""
        others = self._sums - self._binned(values, followers)
        for width in _WIDTHS:
            sums, counts = gaussian_filter1d(others, width * len(self._knots), mode="constant")
            yield np.interp(values, self._knots, sums / counts.clip(1e-12))

    def _binned(self, values: np.ndarray, followers: np.ndarray) -> np.ndarray:
        """Return the sum of followers and the count of agents, at the knot nearest to each."""
        known, knots = ~np.isnan(values), len(self._knots)
        place = np.interp(values[known], self._knots, np.arange(knots)).round().astype(int)
        mean = followers.mean(axis=0)[known]
        return np.array([np.bincount(place, each, knots) for each in (mean, None)], float)


def explained_by(values: np.ndarray, followers: np.ndarray) -> float:
    """Return the share of the variance in followers that a curve in the agents' `values` explains.

    A plain R² would credit any trait with something. Here the curve must repeat from world to
    world, and what its freedom alone would fit is taken off, as in adjusted R². So a trait that has
    no effect gets 0 on average. Only agents who have a value are compared.
    """
    known = ~np.isnan(values)
    if len(np.unique(values[known])) < 2:
        return share_of_variance(0.0, centred_rows(followers))
    centred, curves = centred_rows(followers[:, known]), _curves_in(values[known])
    fitted, freedom = between_worlds(centred @ curves), curves.shape[1]
    if (spare := len(curves) - 1 - freedom) < 1:
        return nan
    by_chance = (between_worlds(centred) - fitted) * freedom / spare
    return share_of_variance(fitted - by_chance, centred_rows(followers))


def _curves_in(values: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of linear splines in the values, as [agent, curve].

    Followers pile up on the few at one end, where one straight line would miss most of them. So the
    bends lie 1, 2, 3, 5, 8, … agents from each end, and others are spread evenly between.
    """
    last = len(values) - 1
    depths = [depth for depth in _DEPTHS if 3 * depth < last]
    even = np.linspace(0, last, np.clip(last // 3, 1, _MOST_EVEN_PIECES) + 1).round().astype(int)
    bends = np.unique(np.sort(values)[[*even, *depths, *(last - depth for depth in depths)]])
    ramps = ((values[:, None] - bends[:-1]) / np.diff(bends)).clip(0, 1)
    return orth(ramps - ramps.mean(axis=0))
