"""Scores how well the early adoption of a new arm foretells a viral run."""

import numpy as np
import pandas as pd

from socialbandits.stats.differences import difference_of, ratio_of
from socialbandits.stats.intervals import Estimate
from socialbandits.stats.ranks import ranks

_FOLDS = 5


def held_out_chances(adopters: np.ndarray, viral: np.ndarray) -> np.ndarray:
    """Return each run's chance of going viral, by isotonic regression on the other folds' runs."""
    from scipy.optimize import isotonic_regression

    fold, chances = np.arange(len(viral)) % _FOLDS, np.empty(len(viral))
    for held in (fold == index for index in range(_FOLDS)):
        levels, level, runs = np.unique(adopters[~held], return_inverse=True, return_counts=True)
        fit = isotonic_regression(np.bincount(level, viral[~held]) / runs, weights=runs).x
        chances[held] = np.interp(adopters[held], levels, fit)
    return chances


def area_under_curve(adopters: np.ndarray, viral: np.ndarray) -> float:
    """Return the chance that a viral run has more adopters than another; ties count half."""
    hits, misses = viral.sum(), (~viral).sum()
    return float((ranks(adopters[None])[0, viral].sum() - hits * (hits + 1) / 2) / (hits * misses))


def can_predict(viral: np.ndarray) -> bool:
    """Return whether there are enough viral runs, and enough others, to score a prediction."""
    return bool(min(viral.sum(), (~viral).sum()) >= _FOLDS)


def prediction_table(rounds: np.ndarray, shares: np.ndarray, viral: np.ndarray) -> pd.DataFrame:
    """Return, by round, how well adoption so far foretells a viral run: Brier score, skill, AUC."""
    trivial = (held_out_chances(np.zeros(len(viral)), viral) - viral) ** 2
    rows = []
    for t, adopters in zip(rounds, shares, strict=True):
        errors = (held_out_chances(adopters, viral) - viral) ** 2
        row = {"round": t, "brier": errors.mean(), "baseline_brier": trivial.mean()}
        row |= difference_of(trivial, errors).estimate.columns("gain")
        left = ratio_of(errors, trivial)
        skill = Estimate(1 - left.value, 1 - left.high, 1 - left.low).columns("skill")
        rows.append(row | {"auc": area_under_curve(adopters, viral)} | skill)
    return pd.DataFrame(rows)
