"""Means and deviations over runs, summed as integers so that chunking cannot change them."""

import numpy as np

_HALF = 24  # values are split in two, so that sums of their squares fit 64 bits
MOST_RUNS = 2**14


def _scale(largest: int) -> float:
    return 2.0 ** (2 * _HALF - 1 - largest.bit_length())


def sums_of(values: np.ndarray, largest: int) -> np.ndarray:
    """Sums over axis 1, which holds at most `MOST_RUNS` values within [0, `largest`]."""
    whole = np.rint(values * _scale(largest)).astype(np.int64)
    high, low = whole >> _HALF, whole & (2**_HALF - 1)
    products = (np.einsum("trg,trg->tg", a, b) for a, b in ((high, high), (high, low), (low, low)))
    return np.stack([whole.sum(axis=1), *products])


def mean_and_sd(sums: np.ndarray, count: int, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """`sums` is the total of `sums_of`, as Python integers."""
    total, high, mixed, low = sums
    squares = (high << 2 * _HALF) + (mixed << _HALF + 1) + low
    spread = (count * squares - total * total).astype(float)
    variance = spread / (count * (count - 1)) if count > 1 else spread * np.nan
    return (total / count).astype(float) / _scale(largest), np.sqrt(variance) / _scale(largest)
