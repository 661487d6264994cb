"""95% intervals from one value for each run."""

from math import nan
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

LEVEL = 0.95
_TAIL = (1 - LEVEL) / 2
_ROUNDING = 1e-13  # sums of the same terms in another order agree to this share


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def margin(sd: Any, runs: Any, claims: int = 1) -> Any:
    """Half the width of Student's interval; NaN for a single run.

    With several `claims`, all their intervals hold at once (Bonferroni).
    """
    return stdtrit(runs - 1, 1 - _TAIL / claims) * sd / np.sqrt(runs)


def sd_of(values: np.ndarray) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else nan


def mean_of(values: np.ndarray) -> Estimate:
    """Over the runs in which the value is defined. Shares of runs get the exact interval."""
    if values.dtype == bool:
        return share_of(values)
    values = values[~np.isnan(values)]
    if not len(values):
        return Estimate(nan, nan, nan)
    mean, half = float(values.mean()), float(margin(sd_of(values), len(values)))
    return Estimate(mean, mean - half, mean + half)


def mean_of_shares(shares: np.ndarray) -> Estimate:
    """For values from 0 to 1. Where all are 0 or all are 1, Student's interval has no width."""
    if not shares.any() or (shares == 1).all():
        return share_of(shares == 1)
    mean, low, high = mean_of(shares)
    return Estimate(mean, max(0.0, low), min(1.0, high))


def share_of(events: np.ndarray) -> Estimate:
    hits = int(events.sum())
    return Estimate(hits / len(events), *share_between(hits, len(events) - hits))


def share_between(hits: float, misses: float) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1.0
    return float(low), float(high)


def paired(values: np.ndarray, baseline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    runs = min(len(values), len(baseline))
    return values[:runs].astype(float), baseline[:runs].astype(float)


def count_pairs(values: np.ndarray, baseline: np.ndarray) -> int:
    """The runs in which both are defined."""
    return int(np.isfinite(np.subtract(*paired(values, baseline))).sum())


def less(values: Any, others: Any) -> np.ndarray:
    """Their difference, or 0 where they differ only by rounding."""
    difference = np.subtract(values, others)
    return np.where(abs(difference) < _ROUNDING * abs(values), 0.0, difference)


def difference_of(values: np.ndarray, baseline: np.ndarray) -> Estimate:
    return mean_of(less(*paired(values, baseline)))


def ratio_of(values: np.ndarray, baseline: np.ndarray) -> Estimate:
    """The ratio of the means, with the delta method's interval on the log scale."""
    values, baseline = paired(values, baseline)
    if not baseline.mean() > 0:
        return Estimate(nan, nan, nan)
    ratio = float(values.mean() / baseline.mean())
    if ratio == 0:
        return Estimate(0.0, nan, nan)
    influence = values / values.mean() - baseline / baseline.mean()
    factor = float(np.exp(margin(sd_of(influence), len(values))))
    return Estimate(ratio, ratio / factor, ratio * factor)
