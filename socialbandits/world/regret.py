"""Regret, and which arms count as best."""

import numpy as np

NEAR_BEST = 0.05 + 1e-12  # of the way from the best mean to the worst, with room for rounding


def gaps_of(means: np.ndarray, launched: int | None = None) -> np.ndarray:
    """Return what a play of each arm adds to regret. Only the first `launched` can be the best."""
    return means[..., :launched].max(axis=-1, keepdims=True) - means


def widest_near_gap(gaps: np.ndarray, launched: int) -> np.ndarray:
    """Return the gap up to which an arm counts as near the best: 5% of the worst arm's gap.

    Arms are the last axis, and only the first `launched` count.
    """
    return NEAR_BEST * gaps[..., :launched].max(axis=-1)


def least_bad_arm(gaps: np.ndarray, launched: int) -> np.ndarray:
    """Return the best arm that is not near the best: the likeliest to be locked in on.

    Where all arms are equal, it is arm 0.
    """
    gaps = gaps[..., :launched]
    is_bad = gaps > widest_near_gap(gaps, launched)[..., None]
    return np.where(is_bad, gaps, np.inf).argmin(axis=-1)


def favours_best(plays: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Return whether the most played arm is a best one; if several tie, whether all are."""
    is_favourite = (plays == plays.max(axis=-1, keepdims=True)) & (plays > 0)
    return ~(is_favourite & (gaps > 0)).any(axis=-1)


def regret_of(plays: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Return the pseudo-regret: the sum of plays times gaps, over the arms on the last axis.

    The arms are added in order, so the result never depends on the shape of a batch.
    """
    regret = plays[..., 0] * gaps[..., 0]
    for arm in range(1, plays.shape[-1]):
        regret += plays[..., arm] * gaps[..., arm]
    return regret
