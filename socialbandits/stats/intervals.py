"""95% intervals of means over runs, which allow for rare runs that the sample may lack."""

from dataclasses import dataclass, replace
from math import inf, nan
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import betaincinv, gammaincinv, stdtrit

LEVEL = 0.95
_TAIL = (1 - LEVEL) / 2
FEWEST_RUNS = 6  # that bear out a difference, by the sign test, if they are all alike
_FAR = 4  # standard deviations; Student's interval holds up if it lacks runs nearer than that

Bounds = tuple[float, float]
ANY: Bounds = (-inf, inf)
FROM_ZERO: Bounds = (0.0, inf)
SHARE: Bounds = (0.0, 1.0)


class Estimate(NamedTuple):
    """A value, and the ends of its interval."""

    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        """Return its cells in a table: `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Sample:
    """A value for each run, and what is known of the values that other runs could have.

    Attributes:
        values: NaN where a run has none.
        bounds: No run can lie outside them.
        is_share: Whether values that are all 0 or 1 count events, and get the exact interval.
        unseen: The values of rare runs that are possible, though the sample may have none.
    """

    values: np.ndarray
    bounds: Bounds = ANY
    is_share: bool = False
    unseen: tuple[float, ...] = ()

    @property
    def defined(self) -> np.ndarray:
        """Return the values of the runs that have one."""
        return self.values[~np.isnan(self.values)]

    @property
    def mean(self) -> float:
        """Return the mean over the runs that have a value; NaN if none has."""
        return float(defined.mean()) if len(defined := self.defined) else nan

    @property
    def has_too_few(self) -> bool:
        """Return whether some runs lack a value, and the rest are too few for an interval."""
        return len(self.defined) < min(FEWEST_RUNS, len(self.values))

    @property
    def is_yes_or_no(self) -> bool:
        """Return whether the sample counts events: it is a share, and every value is 0 or 1."""
        return self.is_share and _is_binary(self.defined)

    def allowing(self, *unseen: float) -> Self:
        """Return the sample with those of these rare values that lie far enough out to matter."""
        mean, sd = self.mean, sd_of(self.defined)
        far = [value for value in unseen if is_far(value, mean, sd)]
        return replace(self, unseen=(*self.unseen, *far))

    def extremes(self) -> tuple[float, float]:
        """Return the lowest and the highest rare run to allow for; NaN where there is none.

        A sample that is too skewed for Student's interval allows for one more like its last.
        """
        values, mean, unseen = self.defined, self.mean, list(self.unseen)
        if (sd := sd_of(values)) > 1e-9 * abs(mean):
            skewness = np.mean(((values - mean) / sd) ** 3)
            if _is_too_skewed(skewness, len(values)):
                unseen.append(values.max() if skewness > 0 else values.min())
        below, above = [x for x in unseen if x < mean], [x for x in unseen if x > mean]
        return min(below, default=nan), max(above, default=nan)


def as_sample(values: Sample | np.ndarray) -> Sample:
    """Return a sample of which nothing is known but its values. Booleans count events."""
    if isinstance(values, Sample):
        return values
    return Sample(values.astype(float), is_share=values.dtype == bool)


def margin(sd: Any, runs: Any, claims: int = 1) -> Any:
    """Return half the width of Student's interval; NaN for a single run.

    With several `claims`, all their intervals hold at once (Bonferroni).
    """
    return stdtrit(runs - 1, 1 - _TAIL / claims) * sd / np.sqrt(runs)


def sd_of(values: np.ndarray) -> float:
    """Return the sample standard deviation; NaN for fewer than two values."""
    return float(np.std(values, ddof=1)) if len(values) > 1 else nan


def is_far(unseen: Any, mean: Any, sd: Any) -> Any:
    """Return whether a rare value lies so far from the mean that an interval must allow for it."""
    return abs(unseen - mean) > _FAR * sd + 1e-9 * abs(mean)


def upper_end(mean: Any, sd: Any, runs: Any, least: Any, unseen: Any, claims: int = 1) -> Any:
    """Return the upper end of a mean's interval, allowing for one more run of value `unseen`.

    This is Gaffke's bound, as a gamma law with its first two moments, or Student's end if that is
    higher or `unseen` is NaN. `least` is the lowest value in the sample. It takes arrays too.
    """
    student, size, lead = mean + margin(sd, runs, claims), runs + 1, unseen - mean
    if not np.any(lead > 0):
        return student
    excess = mean + lead / size - least
    variance = ((runs - 1) * sd**2 + runs / size * lead**2) / (size * (size + 1))
    with np.errstate(all="ignore"):
        scale = np.divide(variance, excess)
        gaffke = least + scale * gammaincinv(excess / scale, 1 - _TAIL / claims)
    return np.fmax(student, np.where(lead > 0, gaffke, nan))


def lower_end(mean: Any, sd: Any, runs: Any, most: Any, unseen: Any, claims: int = 1) -> Any:
    """Return the lower end of a mean's interval, as the mirror of `upper_end`."""
    return 0.0 - upper_end(-mean, sd, runs, -most, -unseen, claims)


def mean_of(given: Sample | np.ndarray, claims: int = 1) -> Estimate:
    """Return the mean over the runs that have a value, with its interval unless they are few."""
    sample = as_sample(given)
    values, mean = sample.defined, sample.mean
    if not len(values) or sample.has_too_few:
        return Estimate(mean, nan, nan)
    if sample.is_yes_or_no:
        return share_of(values == 1)
    sd, (below, above) = sd_of(values), sample.extremes()
    low = lower_end(mean, sd, len(values), values.max(), below, claims)
    high = upper_end(mean, sd, len(values), values.min(), above, claims)
    return Estimate(mean, *np.clip([low, high], *sample.bounds).tolist())


def share_of(events: np.ndarray) -> Estimate:
    """Return the share of runs with an event, with Clopper and Pearson's exact interval."""
    hits, misses = int(events.sum()), int((~events).sum())
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1.0
    return Estimate(hits / len(events), float(low), float(high))


def band_of_shares(mean: Any, sd: Any, runs: Any, unseen: Any = nan) -> Estimate:
    """Return the intervals of values from 0 to 1 of which only the moments are kept.

    `unseen` is a rare low value to allow for.
    """
    unseen = np.where(is_far(unseen, mean, sd), unseen, nan)
    below = np.fmin(unseen, 1 - _rare_exception(1 - mean, sd, runs))
    low = lower_end(mean, sd, runs, 1.0, below)
    high = upper_end(mean, sd, runs, 0.0, _rare_exception(mean, sd, runs))
    return Estimate(mean, low.clip(*SHARE), high.clip(*SHARE))


def _rare_exception(mean: np.ndarray, sd: np.ndarray, runs: Any) -> np.ndarray:
    """Return the value of the few runs above 0, if the moments show that nearly all are at 0."""
    with np.errstate(all="ignore"):
        size = mean + sd**2 * (runs - 1) / runs / mean
        share = mean / size
        is_rare = (share < 0.5) & _is_too_skewed((1 - 2 * share) / np.sqrt(share - share**2), runs)
    return np.where(mean <= 1e-12, 1.0, np.where(is_rare, size, nan))


def _is_too_skewed(skewness: Any, runs: Any) -> Any:
    """Return whether runs are too few for a normal interval: under 25 · skewness² (Cochran)."""
    return runs < 25 * skewness**2


def _is_binary(values: np.ndarray) -> bool:
    """Return whether every value is 0 or 1."""
    return bool(((values == 0) | (values == 1)).all())
