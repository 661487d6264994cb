"""Means and deviations over runs, summed as integers so that chunking cannot change them.

A value is rounded to 47 bits of its *rung*: the first of `usual`, 256 · `usual`, 256² · `usual` …
that it does not exceed. Each rung has sums of its own, so values of any size and sign fit.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from math import frexp, inf
from typing import Any

import numpy as np

from socialbandits.jit.compiler import compile_function

_HALF = 24  # values are split in two, so that sums of their squares fit 64 bits
_LOW = 2**_HALF - 1
_TOP = 2.0 ** (2 * _HALF - 1)
_RUNG_BITS = 8
MOST_RUNS = 2**14


def _scale(usual: float, rung: int = 0) -> float:
    """Return the power of two that turns the values of a rung into integers of 47 bits."""
    return _TOP / 2.0 ** (frexp(usual)[1] + _RUNG_BITS * rung)


def sums_of(
    totals: np.ndarray, sizes: np.ndarray, usual: float
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each rung and its integer sums over runs of `totals / sizes`, and of their squares.

    The sums are [kind, step, column], over at most `MOST_RUNS` runs.

    `totals` is [step, column, run], and `sizes` is [column].
    """
    totals, rung, below = np.ascontiguousarray(totals, float), 0, -1.0
    while True:
        sums = np.empty((4, *totals.shape[:2]), np.int64)
        scale = _scale(usual, rung)
        beyond = _compiled()(sums, totals, sizes.astype(float), scale, below)
        yield rung, sums
        if not beyond:
            return
        rung, below = rung + 1, _TOP / scale


def _add_up(
    sums: np.ndarray, totals: np.ndarray, sizes: np.ndarray, scale: float, below: float
) -> int:
    """Fill `sums` from the values of one rung, and return how many values lie beyond it.

    The rung's values are those whose size is above `below`.
    """
    beyond, top = 0, _TOP / scale
    for step in range(totals.shape[0]):
        for column in range(totals.shape[1]):
            total, highs, mixed, lows = 0, 0, 0, 0
            for run in range(totals.shape[2]):
                value = totals[step, column, run] / sizes[column]
                beyond += top < abs(value) < inf
                whole = int(np.rint(value * scale if below < abs(value) <= top else 0.0))
                high, low = whole >> _HALF, whole & _LOW
                total, highs = total + whole, highs + high * high
                mixed, lows = mixed + high * low, lows + low * low
            sums[0, step, column], sums[1, step, column] = total, highs
            sums[2, step, column], sums[3, step, column] = mixed, lows
    return beyond


@cache
def _compiled() -> Any:
    """Return `_add_up`, compiled on first use."""
    example = np.empty((1, 1, 1), np.int64), np.empty((1, 1, 1)), np.empty(1), 0.0, 0.0
    return compile_function(_add_up, example)


def mean_and_sd(
    sums: Mapping[int, np.ndarray], count: np.ndarray, usual: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the standard deviation over `count` runs, from each rung's `sums_of`.

    `sums` and `count` must hold Python integers, which cannot overflow.
    """
    total: Any = 0
    squares: Any = 0
    for rung, (whole, high, mixed, low) in sums.items():
        total += whole << _RUNG_BITS * rung
        squares += ((high << 2 * _HALF) + (mixed << _HALF + 1) + low) << 2 * _RUNG_BITS * rung
    spread = (count * squares - total * total).astype(float)
    runs = count.astype(float)
    variance = spread / np.where(runs > 1, runs * (runs - 1), np.nan)
    mean = np.where(runs > 0, total / np.maximum(1, count), np.nan).astype(float)
    return mean / _scale(usual), np.sqrt(variance) / _scale(usual)
