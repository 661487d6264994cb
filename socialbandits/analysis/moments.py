"""Means and deviations over runs, summed as integers so that chunking cannot change them.

A value is rounded to 47 bits of its *rung*: the first of `usual`, 256 · `usual`, 256² · `usual` …
that it does not exceed. Each rung has sums of its own, so values of any size and sign fit.
"""

from collections.abc import Iterator, Mapping
from math import frexp
from typing import Any

import numpy as np

_HALF = 24  # values are split in two, so that sums of their squares fit 64 bits
_RUNG_BITS = 8
MOST_RUNS = 2**14


def _scale(usual: float, rung: int = 0) -> float:
    return 2.0 ** (2 * _HALF - 1 - frexp(usual)[1] - _RUNG_BITS * rung)


def sums_of(values: np.ndarray, usual: float) -> Iterator[tuple[int, np.ndarray]]:
    """Each rung's sums over axis 1, which holds at most `MOST_RUNS` values."""
    bits = frexp(usual)[1]
    if max(values.max(), -values.min()) < 2.0**bits:
        yield 0, _whole_sums(values * _scale(usual))
        return
    rungs = np.where(values == 0, 0, -((bits - np.frexp(values)[1]) // _RUNG_BITS)).clip(0)
    for rung in np.unique(rungs).tolist():
        yield rung, _whole_sums(np.where(rungs == rung, values, 0) * _scale(usual, rung))


def _whole_sums(scaled: np.ndarray) -> np.ndarray:
    whole = np.rint(scaled, out=scaled).astype(np.int64)
    high, low = whole >> _HALF, whole & (2**_HALF - 1)
    products = (np.einsum("trg,trg->tg", a, b) for a, b in ((high, high), (high, low), (low, low)))
    return np.stack([whole.sum(axis=1), *products])


def mean_and_sd(
    sums: Mapping[int, np.ndarray], count: int, usual: float
) -> tuple[np.ndarray, np.ndarray]:
    """`sums` holds each rung's total of `sums_of`, as Python integers."""
    total: Any = 0
    squares: Any = 0
    for rung, (whole, high, mixed, low) in sums.items():
        total += whole << _RUNG_BITS * rung
        squares += ((high << 2 * _HALF) + (mixed << _HALF + 1) + low) << 2 * _RUNG_BITS * rung
    spread = (count * squares - total * total).astype(float)
    variance = spread / (count * (count - 1)) if count > 1 else spread * np.nan
    return (total / count).astype(float) / _scale(usual), np.sqrt(variance) / _scale(usual)
