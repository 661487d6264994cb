"""Tells from the data whether the logit of ties misses how people answer to others.

The logit holds only the last round. Where older choices matter too, those who merely play like the
watched get credit for them, and the false discovery rate is far above what was asked for.
"""

from math import nan, sqrt

import numpy as np
from scipy.signal import lfilter
from scipy.special import bdtrc, ndtri

from socialbandits.analyses.fitting.games import Game

TESTS = 2  # the features of `longer_history`
_RECENT, _USUAL = 0.2, 0.1  # rates of forgetting
_LEVEL = 0.01
# No logit is exactly true. Even for those who answer to the last round alone, z averages about
# 0.5, in short games up to 0.8, and a few look like misfits. A large group must not fail for that.
_USUAL_Z, _ALLOWED_Z, _ALLOWED_SHARE = 0.5, 1.0, 0.05
_RIDGE = 1e-3  # only to make the information invertible, as the likings sum to a constant


def longer_history(game: Game, seat: int, arms: int, weights: np.ndarray) -> np.ndarray:
    """Return others' recent choices and their lead in plays, as [row, arm, feature].

    Each of the others counts by their weight in the logit, so a test has one degree of freedom.
    """
    chosen = game.arms[:, None, :] == np.arange(arms)[:, None]  # [row, arm, seat]
    plays, shares = chosen.cumsum(axis=0), np.insert(weights.clip(0) + 1e-6, seat, 0)
    lead = np.sqrt((plays - plays[..., [seat]]).clip(0) / plays.clip(1)) @ shares
    # A slow drift would pass for the person's own habits, so only the lead's changes count.
    features = [_smoothed(chosen @ shares, _RECENT), lead - _smoothed(lead, _USUAL)]
    return np.dstack(features) / shares.sum()


def _smoothed(values: np.ndarray, rate: float) -> np.ndarray:
    """Return the exponential average of the rows before each."""
    return lfilter([0, rate], [1, rate - 1], values, axis=0)


def score_tests(gradient: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Return Rao's z for adding each of the last `TESTS` features; NaN where data cannot tell.

    The ridge leaves the fitted features with a gradient, which is projected out (Neyman's C(α)).
    """
    fitted, shared = information[:-TESTS, :-TESTS], information[:-TESTS, -TESTS:]
    overlap = np.linalg.solve(fitted + _RIDGE * np.eye(len(fitted)), shared)
    variance = np.diag(information)[-TESTS:] - (shared * overlap).sum(axis=0)
    score = gradient[-TESTS:] - gradient[:-TESTS] @ overlap
    return score / np.sqrt(np.where(variance > _RIDGE, variance, nan))


def misfits(z: np.ndarray) -> bool:
    """Return whether these people, as [person, test], misfit on average or too often."""
    z = z[~np.isnan(z).all(axis=1)]
    if not len(z):
        return False
    count = int((z > _limit(1)).any(axis=1).sum())
    is_too_many = count > 0 and bdtrc(count - 1, len(z), _ALLOWED_SHARE) < _LEVEL
    tested = [each[~np.isnan(each)] for each in z.T]
    return bool(is_too_many or any(len(x) and x.mean() > _limit(len(x)) for x in tested))


def _limit(people: int) -> float:
    """Return the highest mean z that so many people may have without counting as a misfit."""
    return max(_ALLOWED_Z, _USUAL_Z + float(ndtri(1 - _LEVEL)) / sqrt(people))
