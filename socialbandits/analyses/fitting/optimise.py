"""The highest point of one person's log-likelihood, and how far each parameter can stray from it.

Parameters are scaled to the unit box, so that one step size and one tolerance suit them all.
"""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, ndtri

from socialbandits.core.randomness import fold, uniform
from socialbandits.stats.intervals import LEVEL

Objective = Callable[[np.ndarray], np.ndarray]  # of rows of points in the unit box

_STARTS_FOR_AN_AXIS = 3
_STEP = 1e-8  # of a forward difference
_SCREENED = 4  # points that are looked at for each start that is climbed from
_REACHES = (0.5, 1.0, 0.2)  # of the way from the first start to a random point, in turn
_PROBES = expit(np.linspace(-9, 9, 32))  # places along an axis, which crowd towards its ends
_FINE, _ROUGH = 1e-10, 1e-4  # gains in height at which a maximise ends
_EDGE = float(ndtri((1 + LEVEL) / 2))  # of an interval, as the root of twice the drop in height
_FIRST_STRIDE, _MOST_STRIDES, _NEAR_ENOUGH = 0.02, 20, 0.02
_MOST_RIDGES, _LOOKED_AT = 3, 64  # at an interval's end, and the points that may show another


class Peak(NamedTuple):
    """A local maximum, and where it lies."""

    height: float
    point: np.ndarray


def maximise(
    objective: Objective, start: np.ndarray, moving: np.ndarray, rough: bool = False
) -> Peak:
    """Return the local maximum reached from `start`, changing only the axes in `moving`.

    SLSQP follows narrow ridges further than L-BFGS-B does.
    """
    best = Peak(float(objective(start[None])[0]), start)
    point = start[None].copy()
    steps = _STEP * np.vstack([np.zeros(len(start)), np.eye(len(start))[moving]])

    def loss(x: np.ndarray) -> float:
        nonlocal best
        point[0, moving] = x
        if (height := objective(point).item()) > best.height:  # a search can end below its best
            best = Peak(height, point[0].copy())
        return -height

    def gradient(x: np.ndarray) -> np.ndarray:
        point[0, moving] = x
        inwards = np.copysign(1.0, 0.5 - point)
        found = objective(point + inwards * steps)
        return (found[0] - found[1:]) * inwards[0, moving] / _STEP

    if len(moving):
        box, options = Bounds(0, 1), {"ftol": _ROUGH if rough else _FINE, "maxiter": 200}
        minimize(loss, start[moving], jac=gradient, method="SLSQP", bounds=box, options=options)
    return best


def scattered(first: np.ndarray, count: int, key: int) -> np.ndarray:
    """Return random points of the unit box, some from all over it and some close to `first`."""
    draws = uniform(fold(fold(key, np.arange(count))[:, None], np.arange(len(first))))
    reach = np.resize(np.repeat(_REACHES, _SCREENED), count)[:, None]
    return first + reach * (draws - first)


def with_an_effect(objective: Objective, first: np.ndarray, key: int) -> np.ndarray:
    """Return the axes along which the height changes anywhere."""
    points, others = scattered(first, len(_PROBES), key), _PROBES[:, None]
    level, axes = objective(points), np.eye(len(first), dtype=bool)
    changes = [np.abs(objective(np.where(axis, others, points)) - level).max() for axis in axes]
    return np.flatnonzero(np.array(changes) > 1e-9)


def local_maxima(
    objective: Objective, first: np.ndarray, moving: np.ndarray, starts: int | None, key: int
) -> list[Peak]:
    """Return the local maxima from several starts, the highest first.

    After `first`, each start is the best of its own scattered points.
    """
    starts = (starts or _STARTS_FOR_AN_AXIS * len(moving)) if len(moving) else 1
    points = np.tile(first, ((starts - 1) * _SCREENED, 1))
    # Idle axes take no draws, so two policies that come to the same model get the same search.
    points[:, moving] = scattered(first[moving], len(points), key)
    best = _SCREENED * np.arange(starts - 1) + objective(points).reshape(-1, _SCREENED).argmax(
        axis=1
    )
    peaks = [maximise(objective, start, moving, rough=True) for start in (first, *points[best])]
    top = max(peaks, key=lambda peak: peak.height)
    return [maximise(objective, top.point, moving), *peaks]


def intervals_around(
    objective: Objective, peaks: list[Peak], moving: np.ndarray, key: int
) -> tuple[Peak, np.ndarray]:
    """Return the maximum, perhaps bettered, and each axis's profile likelihood interval."""
    ends = np.tile([0.0, 1.0], (len(peaks[0].point), 1))
    for _ in range(3):
        seen = list(peaks)
        for axis in moving.tolist():
            others = moving[moving != axis]
            for side, way in enumerate((-1, 1)):
                for _ in range(_MOST_RIDGES):
                    ends[axis, side] = end = _end(objective, peaks[0], seen, others, axis, way)
                    if end == side or not len(others):
                        break
                    # The ridge that was followed has ended, but another may go on.
                    edge = np.where(np.arange(len(ends)) == axis, end, peaks[0].point)
                    seen.append(found := _afresh(objective, edge, others, key))
                    if _fall(peaks[0], found) > _EDGE - 2 * _NEAR_ENOUGH:
                        break
        best = max(seen, key=lambda peak: peak.height)
        if best.height < peaks[0].height + 1e-3:
            break
        peaks = [maximise(objective, best.point, moving), *seen]
    top = peaks[0]
    for peak in (top, *seen):
        if _fall(top, peak) <= _EDGE:
            ends = np.array(
                [np.minimum(ends[:, 0], peak.point), np.maximum(ends[:, 1], peak.point)]
            ).T
    return top, ends


def _afresh(objective: Objective, point: np.ndarray, moving: np.ndarray, key: int) -> Peak:
    """Return the local maximum reached from the best of points all over the box."""
    points = np.tile(point, (_LOOKED_AT, 1))
    draws = uniform(fold(fold(key, np.arange(_LOOKED_AT))[:, None], np.arange(len(moving))))
    points[:, moving] = _PROBES[(draws * len(_PROBES)).astype(int)]
    return maximise(objective, points[objective(points).argmax()], moving, rough=True)


def _fall(top: Peak, other: Peak) -> float:
    """Return the root of twice the drop in log-likelihood from the top to another peak."""
    return sqrt(2 * max(0.0, top.height - other.height))


def _end(
    objective: Objective, top: Peak, seen: list[Peak], others: np.ndarray, axis: int, way: int
) -> float:
    """Return one end of an axis's profile likelihood interval.

    It steps outwards, maximising along the other axes, and then closes in on the edge.
    """
    bound = float(way > 0)
    inside = max((p for p in seen if _fall(top, p) <= _EDGE), key=lambda p: way * p.point[axis])
    outside, stride = None, _FIRST_STRIDE
    for _ in range(_MOST_STRIDES):
        here, fall = inside.point[axis], _fall(top, inside)
        if outside is None:
            place = min(1.0, max(0.0, here + way * stride))
        else:
            share = (_EDGE - fall) / (_fall(top, outside) - fall)
            place = here + min(0.9, max(0.1, share)) * (outside.point[axis] - here)
        if here == bound or abs(place - here) < 1e-7:
            return here
        start = inside.point.copy()
        start[axis] = place
        seen.append(found := maximise(objective, start, others, rough=True))
        if abs(_fall(top, found) - _EDGE) < _NEAR_ENOUGH:
            return place
        if _fall(top, found) > _EDGE:
            outside = found
        else:
            inside, gain = found, max(_fall(top, found) - fall, 1e-9)
            stride *= min(4.0, max(0.5, 1.1 * (_EDGE - _fall(top, found)) / gain))
    return (outside or inside).point[axis]
