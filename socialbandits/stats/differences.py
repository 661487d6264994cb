"""Differences and ratios of two samples, paired run by run, and the verdicts on them."""

from dataclasses import replace
from math import exp, isnan, log, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from socialbandits.stats.intervals import (
    FEWEST_RUNS,
    FROM_ZERO,
    Estimate,
    Sample,
    as_sample,
    margin,
    mean_of,
    sd_of,
)

LOWER, HIGHER, SAME = "lower", "higher", "the same in every run"
INCONCLUSIVE, TOO_FEW = "inconclusive", "inconclusive for lack of runs"
OTHER_ROUNDS = "not compared, since the rounds differ"
_ROUNDING = 1e-13  # sums of the same terms in another order agree to this share

Values = Sample | np.ndarray


class Difference(NamedTuple):
    """A mean difference between paired runs, with its interval and verdict.

    The interval is this difference's own. The verdict allows for the study's other comparisons.
    """

    estimate: Estimate
    verdict: str
    pairs: int  # of runs that both have a value
    runs: int  # that could have been paired

    @property
    def is_inconclusive(self) -> bool:
        """Return whether the runs leave the sign of the difference open."""
        return self.verdict in (INCONCLUSIVE, TOO_FEW)

    def columns(self) -> dict[str, Any]:
        """Return its cells in a table: the difference, its interval, the pairs and the verdict."""
        return self.estimate.columns("difference") | {"pairs": self.pairs, "verdict": self.verdict}


NOT_COMPARED = Difference(Estimate(nan, nan, nan), OTHER_ROUNDS, 0, 0)


def minus(values: Any, others: Any) -> np.ndarray:
    """Return `values` minus `others`, or 0 where they differ only by rounding."""
    difference = np.subtract(values, others)
    return np.where(abs(difference) < _ROUNDING * abs(values), 0.0, difference)


def differences(first: Values, second: Values) -> Sample:
    """Return each run's difference. A rare run on either side would be one in these too."""
    own, other = _paired(first, second)
    bounds = own.bounds[0] - other.bounds[1], own.bounds[1] - other.bounds[0]
    sample = Sample(minus(own.values, other.values), bounds)
    if own.is_yes_or_no and other.is_yes_or_no:
        return replace(sample, bounds=(-1, 1), unseen=(-1, 1))
    if _are_the_same_runs(own, other):
        return sample
    # Each side's own skew counts too, since a heavy tail on the other side can hide it.
    rare = [x - other.mean for x in own.extremes()] + [own.mean - x for x in other.extremes()]
    return sample.allowing(*rare)


def difference_of(first: Values, second: Values, claims: int = 1) -> Difference:
    """Return the mean difference, with a verdict that allows for so many `claims` in all."""
    return from_zero(differences(first, second), claims)


def from_zero(sample: Sample, claims: int = 1, at_once: bool = False) -> Difference:
    """Return the mean of values that are differences already, with its interval and verdict.

    The verdict allows for so many `claims` in all.

    With `at_once`, the interval too allows for all the claims.
    """
    _, low, high = estimate = widest = mean_of(sample, claims)
    if claims > 1 and not at_once:
        estimate = mean_of(sample)
    pairs, runs = len(sample.defined), len(sample.values)
    if rests_on_too_few(widest, pairs):
        verdict = TOO_FEW
    elif low == high == 0:
        verdict = SAME
    else:
        verdict = HIGHER if low > 0 else LOWER if high < 0 else INCONCLUSIVE
    return Difference(estimate, verdict, pairs, runs)


def rests_on_too_few(estimate: Estimate, count: int) -> bool:
    """Return whether an estimate has no interval, or one of no width from a few equal values."""
    value, low, high = estimate
    return isnan(low) or (count < FEWEST_RUNS and high - low <= 1e-12 * abs(value))


def ratio_of(first: Values, second: Values) -> Estimate:
    """Return the ratio of two means of values from 0 up, with the delta method's interval.

    That is taken on the log scale, and widened where a rare run could raise either mean.
    """
    own, other = (replace(each, bounds=FROM_ZERO) for each in _paired(first, second))
    if not other.mean > 0:
        return Estimate(nan, nan, nan)
    if own.mean == 0:
        return Estimate(0.0, nan, nan)
    ratio = own.mean / other.mean
    half = margin(sd_of(own.values / own.mean - other.values / other.mean), len(own.values))
    if _are_the_same_runs(own, other):
        return Estimate(1.0, 1.0, 1.0)
    up, down = (sqrt(half**2 + _more_variance(each)) for each in (own, other))
    return Estimate(ratio, ratio * exp(-down), ratio * exp(up))


def _more_variance(sample: Sample) -> float:
    """Return what rare runs add to the square of a mean's upper margin, on the log scale."""
    student = margin(sd_of(sample.values), len(sample.values)) / sample.mean
    return max(0.0, log(mean_of(sample).high / sample.mean) ** 2 - log(1 + student) ** 2)


def _are_the_same_runs(own: Sample, other: Sample) -> bool:
    """Return whether values that vary match in every run. A rare run would then be shared."""
    varied = len(np.unique(own.defined)) >= min(FEWEST_RUNS, max(2, len(own.values) // 2))
    return varied and not minus(own.values, other.values)[~np.isnan(own.values)].any()


def _paired(first: Values, second: Values) -> tuple[Sample, Sample]:
    """Return both samples, cut to the runs that both have."""
    own, other = as_sample(first), as_sample(second)
    runs = min(len(own.values), len(other.values))
    return replace(own, values=own.values[:runs]), replace(other, values=other.values[:runs])
