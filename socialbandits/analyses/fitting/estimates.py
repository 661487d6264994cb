"""One policy's parameters for one person, with what is in doubt about them."""

from math import isfinite
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from socialbandits.analyses.fitting import optimise
from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.likelihood import Likelihood
from socialbandits.analyses.fitting.probability_checks import check_chances, invalid_chances
from socialbandits.analyses.fitting.turns import Turns

_FARTHEST = 12.0  # under a prior, the logit of a parameter's place within its bounds stays inside ±
_AT_BOUND, _ROUNDING = 1e-6, 1e-10


class Prior(NamedTuple):
    """Independent normals on the logit of each free parameter's place within its bounds."""

    mean: np.ndarray
    sd: np.ndarray

    def log_density(self, logits: np.ndarray) -> np.ndarray:
        """Return the log of the prior's density at each row of logits, but for a constant."""
        return (logits - self.mean) ** 2 @ (-0.5 / self.sd**2)


class Problem(NamedTuple):
    """One person's turns, and the key from which the search for their parameters draws."""

    turns: Turns
    key: int


class PersonFit(NamedTuple):
    """One policy's estimated parameters for one person."""

    values: np.ndarray  # of the free parameters
    log_likelihood: float
    counts: np.ndarray  # whether each has any effect on this person's likelihood
    ends: np.ndarray  # [parameter, 2]
    flags: list[str]

    def rescaled(self, candidate: Candidate, factor: float) -> "PersonFit":
        """Return it for rewards × `factor`."""
        values, ends = (candidate.rescale(each, factor) for each in (self.values, self.ends))
        return self._replace(values=values, ends=ends)


class Surface:
    """A person's log-likelihood over the unit box, plus that of any prior."""

    def __init__(
        self, likelihood: Likelihood, problem: Problem, prior: Prior | None = None
    ) -> None:
        candidate = likelihood.candidate
        self._likelihood, self._problem, self._prior = likelihood, problem, prior
        self._log_likelihoods = likelihood.of(problem.turns)
        self.low, self.high = np.array(list(candidate.free.values())).reshape(-1, 2).T
        given = np.array([getattr(candidate.policy, name) for name in candidate.free])
        first = ((given - self.low) / self.width).clip(0, 1)
        self.first = self.point_at(prior.mean) if prior else first

    @property
    def width(self) -> np.ndarray:
        return self.high - self.low

    @staticmethod
    def logits(points: np.ndarray) -> np.ndarray:
        """Return the logits that points of the unit box stand for under a prior."""
        return (2 * points - 1) * _FARTHEST

    @staticmethod
    def point_at(logits: np.ndarray) -> np.ndarray:
        """Return the point of the unit box that stands for these logits."""
        return ((logits / _FARTHEST + 1) / 2).clip(0, 1)

    def values(self, points: np.ndarray) -> np.ndarray:
        """Return the parameters' values at points of the unit box."""
        places = expit(self.logits(points)) if self._prior else points
        return self.low * (1 - places) + self.high * places  # exact at both bounds

    def log_likelihoods(self, points: np.ndarray) -> np.ndarray:
        """Return the log-likelihood at each point of the unit box."""
        values = self.values(points)
        found = self._log_likelihoods(values)
        if not isfinite(sum(found.tolist())):
            at = values[np.argmin(np.isfinite(found))]
            raise invalid_chances(self._likelihood.candidate, self._problem.turns, at)
        return found

    def objective(self, points: np.ndarray) -> np.ndarray:
        """Return what is maximised at each point: the log-likelihood, plus any log-prior."""
        found = self.log_likelihoods(points)
        if self._prior:
            found += self._prior.log_density(self.logits(points))
        return found


def estimate(
    likelihood: Likelihood, problem: Problem, starts: int | None, prior: Prior | None, in_full: bool
) -> PersonFit:
    """Return one person's likeliest parameters. Only `in_full` do they have intervals and flags."""
    surface, (turns, key) = Surface(likelihood, problem, prior), problem
    moving = optimise.with_an_effect(surface.log_likelihoods, surface.first, key)
    peaks = optimise.local_maxima(surface.objective, surface.first, moving, starts, key)
    top, ends = peaks[0], np.tile([0.0, 1.0], (len(surface.first), 1))
    if in_full:
        top, ends = optimise.intervals_around(surface.objective, peaks, moving, key)
    point = np.where(abs(top.point - top.point.round()) < _ROUNDING, top.point.round(), top.point)
    values = surface.values(point).clip(surface.low, surface.high)
    check_chances(likelihood, turns, values)
    counts = np.isin(np.arange(len(values)), moving)
    flags = _flags(list(likelihood.candidate.free), top.point, ends, counts) if in_full else []
    in_units = surface.values(ends.T).clip(surface.low, surface.high).T
    return PersonFit(values, likelihood.exactly(turns, values), counts, in_units, flags)


def _flags(names: list[str], point: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> list[str]:
    """Return a remark on each parameter that has no effect, is not identified or is at a bound."""
    flags = []
    for name, place, (low, high), has_effect in zip(names, point, ends, counts, strict=True):
        if not has_effect:
            flags.append(f"{name} has no effect")
        elif high - low > 1 - _AT_BOUND:
            flags.append(f"{name} not identified")
        elif min(place, 1 - place) < _AT_BOUND:
            flags.append(f"{name} at {'lower' if place < 0.5 else 'upper'} bound")
    return flags
