"""Means that drift or are redrawn. The Mesa model calls this, and the engine compiles it."""

from math import inf

import numpy as np

from socialbandits.core.randomness import fold, normal, uniform


def drift_means(
    path: np.ndarray,
    first: int,
    arms: int,
    keys: np.ndarray,
    redraw: float,
    drift: float,
    low: float,
    high: float,
) -> None:
    """Fill `path`, [round, arm, run], with means that drift or are redrawn from its row 0.

    That row holds round `first` − 1.

    Only the first `arms` arms have been launched, and move.
    """
    for row in range(1, len(path)):
        for run in range(len(keys)):
            round_key = fold(int(keys[run]), first + row - 1)
            for arm in range(path.shape[1]):
                mean, key = path[row - 1, arm, run], fold(round_key, arm)
                if arm < arms and redraw > 0.0 and uniform(fold(key, 1)) < redraw:
                    mean = uniform(fold(key, 2))
                elif arm < arms and drift > 0.0:
                    mean = reflected(mean + drift * normal(key), low, high)
                path[row, arm, run] = mean


def reflected(mean: float, low: float, high: float) -> float:
    """Return a mean folded back into `low` to `high`, as by a mirror at each end."""
    if low <= mean <= high:
        return mean
    if high - low == inf:
        return 2 * low - mean if mean < low else 2 * high - mean
    along = abs(mean - low) % (2 * (high - low))
    return min(high, low + min(along, 2 * (high - low) - along))
