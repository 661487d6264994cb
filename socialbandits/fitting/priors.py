"""A group prior by empirical Bayes: expectation-maximisation with Laplace's approximation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from socialbandits.errors import require
from socialbandits.fitting import climbing
from socialbandits.fitting.estimates import Prior, Problem, Surface
from socialbandits.fitting.likelihood import Likelihood
from socialbandits.fitting.turns import Turns

_FEWEST_PEOPLE = 5
_FIRST_SD, _LEAST_SD = 1.5, 0.01
_MOST_ROUNDS, _SETTLED = 60, 0.01  # in units of the prior's own spread
_NUDGE = 1e-5


class Posterior(NamedTuple):
    """Of one person, in logits."""

    mode: np.ndarray
    variance: np.ndarray
    moving: np.ndarray


def check_enough_for_a_prior(people: int) -> None:
    require(
        people >= _FEWEST_PEOPLE,
        f"a group prior needs at least {_FEWEST_PEOPLE} people, and the recording has {people}",
    )


def posterior(
    likelihood: Likelihood, task: tuple[Problem, Posterior | None], prior: Prior, starts: int | None
) -> Posterior:
    (problem, before), surface = task, Surface(likelihood, task[0], prior)
    if before is None:
        moving = climbing.with_an_effect(surface.log_likelihoods, surface.first, problem.key)
        top = climbing.peaks_of(surface.heights, surface.first, moving, starts, problem.key)[0]
    else:
        moving = before.moving
        top = climbing.climb(surface.heights, surface.point_at(before.mode), moving, rough=True)
    mode = surface.logits(top.point)
    information = _information(likelihood, problem.turns, surface, mode)
    return Posterior(mode, np.diag(np.linalg.inv(information + np.diag(prior.sd**-2.0))), moving)


def _information(
    likelihood: Likelihood, turns: Turns, surface: Surface, mode: np.ndarray
) -> np.ndarray:
    """Fisher's, which unlike a Hessian is never negative."""
    steps = np.where(mode > 0, -_NUDGE, _NUDGE)
    points = surface.values(surface.point_at(np.vstack([mode, mode + np.diag(steps)])))
    roots = np.sqrt([likelihood.chances(turns, x)[turns.is_fitted].ravel() for x in points])
    slopes = 2 * (roots[1:] - roots[0]) / steps[:, None]
    return slopes @ slopes.T


def group_prior(
    each: Callable[..., list[Any]], problems: list[Problem], centre: np.ndarray, starts: int | None
) -> tuple[Prior, bool]:
    """With whether it settled. `each(function, tasks, …)` maps over people."""
    prior, found = Prior(centre, np.full(len(centre), _FIRST_SD)), [None] * len(problems)
    for _ in range(_MOST_ROUNDS):
        found = each(posterior, list(zip(problems, found, strict=True)), prior, starts)
        before, prior = prior, _updated(prior, found)
        if (np.abs(np.subtract(prior, before)) <= _SETTLED * before.sd).all():
            return prior, True
    return prior, False


def _updated(prior: Prior, found: list[Any]) -> Prior:
    """Each parameter is learnt from the people on whom it has an effect, if they are enough."""
    mean, sd = prior.mean.copy(), prior.sd.copy()
    for axis in range(len(mean)):
        own = np.array([(x.mode[axis], x.variance[axis]) for x in found if axis in x.moving])
        if len(own) >= _FEWEST_PEOPLE:
            modes, variances = own.T
            mean[axis] = modes.mean()
            # Two fewer than the people: a small group would otherwise collapse to no spread at all.
            spread = (((modes - mean[axis]) ** 2).sum() + variances.sum()) / (len(own) - 2)
            sd[axis] = min(max(np.sqrt(spread), _LEAST_SD), 4 * _FIRST_SD)
    return Prior(mean, sd)
