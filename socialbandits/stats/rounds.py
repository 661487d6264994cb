"""Chooses the rounds at which curves and snapshots are recorded."""

import numpy as np

SNAPSHOTS = 20  # of the network, where it moves
_EVERY_ROUND_UP_TO = 1000


def evenly_spaced(rounds: int, count: int, first: int = 1) -> np.ndarray:
    """Return at most `count` evenly spaced rounds from `first` on, ending with the last."""
    span = rounds - first + 1
    offsets = (np.arange(1, count + 1) * span + count - 1) // count  # rounded up
    return np.unique(first - 1 + offsets)


def curve_rounds(rounds: int) -> np.ndarray:
    """Return the rounds that a curve keeps: all up to 1,000, and else at most 700, denser early."""
    if rounds <= _EVERY_ROUND_UP_TO:
        return np.arange(1, rounds + 1)
    early = np.geomspace(1, rounds, 200)[:-1].round().astype(int)
    return np.union1d(early, evenly_spaced(rounds, 500))
