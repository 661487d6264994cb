"""A group prior by empirical Bayes: expectation-maximisation over importance samples.

Laplace's approximation alone would drag the prior away from where a likelihood levels off, as that
of a conformity exponent does. So it only places each person's first sample.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import multivariate_normal

from socialbandits.analyses.fitting import optimise
from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.estimates import PersonFit, Prior, Problem, Surface
from socialbandits.analyses.fitting.likelihood import Likelihood
from socialbandits.core.randomness import fold, inside_unit
from socialbandits.errors import require
from socialbandits.running.runner import Runner

_FEWEST_PEOPLE = 5
_FIRST_SD, _LEAST_SD, _MOST_SD = 1.5, 0.01, 3.0
_SD_OF_MEAN = 1.0  # about the policy's default; else a level likelihood lets the mean drift away
_DRAWS, _WIDENED = 2000, 1.5  # half come from the prior, and half from around the posterior
_MOST_SAMPLES, _STEPS_ON_A_SAMPLE = 20, 15
_CONVERGED = 0.05  # in units of the prior's own spread
_NUDGE = 1e-5


class LearntPrior(NamedTuple):
    mean: np.ndarray
    sd: np.ndarray
    has_converged: bool


class Normal(NamedTuple):
    """Roughly, one person's posterior, in logits."""

    mean: np.ndarray
    covariance: np.ndarray
    moving: np.ndarray


class ImportanceSample(NamedTuple):
    """An importance sample of one person's parameters."""

    around: Normal
    logits: np.ndarray  # [draw, parameter]
    log_weights: np.ndarray  # the likelihood over the density that they were drawn with

    def weights(self, prior: Prior) -> np.ndarray:
        """Return each draw's share of the person's posterior, under a prior."""
        return softmax(self.log_weights + prior.log_density(self.logits))


def check_enough_for_a_prior(people: int) -> None:
    """Raise `InputError` if there are too few people to learn a prior from."""
    require(
        people >= _FEWEST_PEOPLE,
        f"a group prior needs at least {_FEWEST_PEOPLE} people, and the recording has {people}",
    )


def check_enough_for_each(candidate: Candidate, estimates: list[PersonFit]) -> None:
    """Raise `InputError` if a parameter affects some people, but too few to learn its prior.

    A spread that could not be learnt would pass for an estimate.
    """
    check_enough_for_a_prior(len(estimates))
    counts = np.sum([each.counts for each in estimates], axis=0)
    for name, people in zip(candidate.free, counts.tolist(), strict=True):
        require(
            not 0 < people < _FEWEST_PEOPLE,
            f"a group prior needs at least {_FEWEST_PEOPLE} people whose choices depend on "
            f"{candidate.label}.{name}, and the recording has {people}; fix that parameter, or do "
            "without the prior",
        )


def group_prior(
    runner: Runner,
    likelihood: Likelihood,
    problems: list[Problem],
    centre: np.ndarray,
    starts: int | None,
) -> LearntPrior:
    """Return the prior that fits all the people best, and whether the search converged."""
    prior = Prior(centre, np.full(len(centre), _FIRST_SD))
    posteriors = runner.map(_laplace, likelihood, problems, prior, starts)
    for _ in range(_MOST_SAMPLES):
        before, pairs = prior, list(zip(problems, posteriors, strict=True))
        samples = runner.map(_sample, likelihood, pairs, prior)
        for _ in range(_STEPS_ON_A_SAMPLE):
            prior = _updated(prior, samples, centre)
        if (np.abs(np.subtract(prior, before)) <= _CONVERGED * before.sd).all():
            return LearntPrior(*prior, has_converged=True)
        posteriors = [_posterior(sample, prior) for sample in samples]
    return LearntPrior(*prior, has_converged=False)


def _laplace(likelihood: Likelihood, problem: Problem, prior: Prior, starts: int | None) -> Normal:
    """Return a normal approximation to a person's posterior.

    It uses Fisher's information, which unlike a Hessian is never negative.
    """
    surface, (turns, key) = Surface(likelihood, problem, prior), problem
    moving = optimise.with_an_effect(surface.log_likelihoods, surface.first, key)
    top = optimise.local_maxima(surface.objective, surface.first, moving, starts, key)[0]
    mode = surface.logits(top.point)
    steps = np.where(mode > 0, -_NUDGE, _NUDGE)
    points = surface.values(surface.point_at(np.vstack([mode, mode + np.diag(steps)])))
    roots = np.sqrt([likelihood.chances(turns, x)[turns.is_fitted].ravel() for x in points])
    slopes = 2 * (roots[1:] - roots[0]) / steps[:, None]
    return Normal(mode, np.linalg.inv(slopes @ slopes.T + np.diag(prior.sd**-2.0)), moving)


def _sample(likelihood: Likelihood, task: tuple[Problem, Normal], prior: Prior) -> ImportanceSample:
    """Return an importance sample of a person's parameters.

    The same standard draws serve every time, so that the search can converge.
    """
    (problem, around), surface = task, Surface(likelihood, task[0], prior)
    keys = fold(fold(fold(problem.key, -1), np.arange(_DRAWS))[:, None], np.arange(len(prior.sd)))
    sources = [(prior.mean, np.diag(prior.sd**2)), (around.mean, _WIDENED * around.covariance)]
    halves = zip(np.split(ndtri(inside_unit(keys)), 2), sources, strict=True)
    logits = np.vstack([mean + z @ np.linalg.cholesky(spread).T for z, (mean, spread) in halves])
    density = np.logaddexp(*(multivariate_normal.logpdf(logits, *source) for source in sources))
    return ImportanceSample(
        around, logits, surface.log_likelihoods(surface.point_at(logits)) - density
    )


def _posterior(sample: ImportanceSample, prior: Prior) -> Normal:
    """Return the mean and covariance of a person's sample, weighted by the prior.

    Where a few draws have all the weight, the earlier covariance fills in.
    """
    weights = sample.weights(prior)
    gaps, doubt = sample.logits - weights @ sample.logits, (weights**2).sum() ** 0.5
    covariance = (1 - doubt) * (gaps.T * weights) @ gaps + doubt * sample.around.covariance
    return Normal(weights @ sample.logits, covariance, sample.around.moving)


def _updated(prior: Prior, samples: list[ImportanceSample], centre: np.ndarray) -> Prior:
    """Return the prior after one step of expectation-maximisation.

    Each parameter is learnt from the people on whom it has an effect.
    """
    count, sums, squares = np.zeros((3, len(prior.mean)))
    for sample in samples:
        weights, moving = sample.weights(prior), sample.around.moving
        count[moving] += 1
        sums[moving] += (weights @ sample.logits)[moving]
        squares[moving] += (weights @ sample.logits**2)[moving]
    pull = (prior.sd / _SD_OF_MEAN) ** 2
    mean = (sums + pull * centre) / (count + pull)
    # One fewer than the people: a small group would otherwise collapse to no spread at all.
    spread = (squares - 2 * mean * sums + count * mean**2).clip(0) / (count - 1).clip(1)
    sd = np.where(count >= _FEWEST_PEOPLE, np.sqrt(spread).clip(_LEAST_SD, _MOST_SD), prior.sd)
    return Prior(mean, sd)
