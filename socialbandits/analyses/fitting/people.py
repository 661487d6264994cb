"""Fits one policy to everybody."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256

import numpy as np
from scipy.special import logit

from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.estimates import PersonFit, Prior, Problem, Surface, estimate
from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.likelihood import Likelihood
from socialbandits.analyses.fitting.priors import LearntPrior, check_enough_for_each, group_prior
from socialbandits.analyses.fitting.probability_checks import check_chances, check_plays_as_stated
from socialbandits.analyses.fitting.turns import turns_of
from socialbandits.core.randomness import FITTING, agent_key, run_key
from socialbandits.running.runner import Runner

_HELD_OUT = 4  # the last of so many parts


@dataclass(frozen=True)
class Method:
    """The options that say how to fit."""

    starts: int | None = None
    seed: int = 0
    with_prior: bool = False
    recovers: bool = False


@dataclass(frozen=True)
class Fitted:
    """One policy, fitted to everybody. The lists have an item for each person."""

    candidate: Candidate
    likeliest: list[PersonFit]
    estimates: list[PersonFit]  # the same, unless there is a prior
    prior: Prior | None = None
    held_out: list[float] = field(default_factory=list)  # log-likelihoods
    notices: list[str] = field(default_factory=list)

    @property
    def values(self) -> np.ndarray:
        """Return the estimates, as [person, free parameter]."""
        return np.array([each.values for each in self.estimates])

    @property
    def without_effect(self) -> list[str]:
        """Return the free parameters on which nobody's likelihood depends."""
        counts = np.any([each.counts for each in self.estimates], axis=0)
        return [name for name, has in zip(self.candidate.free, counts, strict=True) if not has]

    def for_the_recording(self, unit: float) -> "Fitted":
        """Return a fit to rewards ÷ `unit` in the recording's own unit. A prior holds for both."""
        likeliest, estimates = (
            [each.rescaled(self.candidate, unit) for each in own]
            for own in (self.likeliest, self.estimates)
        )
        candidate = self.candidate.for_the_recording(unit)
        return replace(self, candidate=candidate, likeliest=likeliest, estimates=estimates)

    def affected_by(self, axis: int) -> list[PersonFit]:
        """Return the fits of those people on whom one parameter has an effect."""
        return [each for each in self.estimates if each.counts[axis]]

    def criteria(self, choices: np.ndarray) -> dict[str, np.ndarray]:
        """Return each person's AIC, BIC and number of free parameters.

        Both rest on the highest likelihood, so a prior leaves them as they are.
        """
        deviance = np.array([-2 * each.log_likelihood for each in self.likeliest])
        free = np.array([each.counts.sum() for each in self.likeliest], int)
        aic, bic = deviance + 2 * free, deviance + np.log(choices) * free
        return {"aic": aic, "bic": bic, "free_parameters": free}


def problems_of(games: Games, seed: int) -> list[Problem]:
    """Return each person's turns, with a random key of their own.

    A person's key rests on their names, and not on who else is in the file.
    """
    problems = []
    for turns in turns_of(games):
        number = int.from_bytes(sha256(turns.whose.encode(errors="replace")).digest()[:7])
        problems.append(Problem(turns, agent_key(run_key(seed, 0), FITTING, number)))
    return problems


def held_out_of(choices: int) -> int:
    """Return how many of a person's last choices are held out: a quarter."""
    return choices // _HELD_OUT


def fit_fully(
    runner: Runner, candidate: Candidate, problems: list[Problem], method: Method
) -> Fitted:
    """Fit a policy to everybody, check it, and test it on held-out choices."""
    runner.caption = f"Fitting {candidate.label}"
    fitted = fit_people(runner, candidate, problems, method)
    _check_stated(fitted, problems)
    runner.caption = f"Testing {candidate.label} on held-out choices"
    return replace(fitted, held_out=_held_out(runner, candidate, problems, method))


def fit_people(
    runner: Runner,
    candidate: Candidate,
    problems: list[Problem],
    method: Method,
    in_full: bool = True,
) -> Fitted:
    """Fit a policy to each person. Only `in_full` are there intervals, flags and any prior."""
    likelihood = Likelihood(candidate, problems[0].turns)
    longest = max(problems, key=lambda problem: problem.turns.choices)
    surface = Surface(likelihood, longest)
    check_chances(likelihood, longest.turns, surface.values(surface.first))
    notices = [likelihood.notice] if likelihood.notice else []
    with_prior = in_full and method.with_prior and bool(candidate.free)
    likeliest = runner.map(
        estimate, likelihood, problems, method.starts, None, in_full, saved_as=PersonFit
    )
    if not with_prior:
        return Fitted(candidate, likeliest, likeliest, notices=notices)
    check_enough_for_each(candidate, likeliest)
    prior, said = learn_prior(runner, likelihood, problems, method)
    estimates = runner.map(
        estimate, likelihood, problems, method.starts, prior, False, saved_as=PersonFit
    )
    for place, (plain, shrunk) in enumerate(zip(likeliest, estimates, strict=True)):
        doubts = [flag for flag in plain.flags if not flag.endswith(" bound")]
        # A prior identifies nothing, and an interval that took it as known would be too narrow.
        ends = np.sort(np.column_stack([plain.ends, shrunk.values]))[:, [0, -1]]
        estimates[place] = shrunk = shrunk._replace(ends=ends, flags=doubts)
        if shrunk.log_likelihood > plain.log_likelihood:  # the prior led to a higher hill
            likeliest[place] = shrunk
    return Fitted(candidate, likeliest, estimates, prior, notices=notices + said)


def learn_prior(
    runner: Runner, likelihood: Likelihood, problems: list[Problem], method: Method
) -> tuple[Prior, list[str]]:
    """Return the group's prior, and a notice if its search did not converge."""
    centre = logit(Surface(likelihood, problems[0]).first.clip(0.01, 0.99))
    search = partial(group_prior, runner, likelihood, problems, centre, method.starts)
    mean, sd, has_converged = runner.once(search, saved_as=LearntPrior)
    doubt = f'the prior of "{likelihood.candidate.label}" was still moving when its search ended'
    return Prior(mean, sd), [] if has_converged else [doubt]


def _held_out(
    runner: Runner, candidate: Candidate, problems: list[Problem], method: Method
) -> list[float]:
    """Return the log-likelihood of each person's last choices, by a fit that never saw them."""
    likelihood = Likelihood(candidate, problems[0].turns)
    cuts = [each.turns.choices - held_out_of(each.turns.choices) for each in problems]
    early = [
        Problem(p.turns.only(slice(cut)), p.key) for p, cut in zip(problems, cuts, strict=True)
    ]
    has_prior = method.with_prior and candidate.free
    prior = learn_prior(runner, likelihood, early, method)[0] if has_prior else None
    estimates = runner.map(
        estimate, likelihood, early, method.starts, prior, False, saved_as=PersonFit
    )
    return [
        likelihood.exactly(problem.turns.only(slice(cut, None)), found.values)
        for problem, cut, found in zip(problems, cuts, estimates, strict=True)
    ]


def _check_stated(fitted: Fitted, problems: Sequence[Problem]) -> None:
    """Raise `InputError` if a user's policy does not play by the probabilities that it states.

    On the person with the most choices, at the start and at their estimate.
    """
    place = max(range(len(problems)), key=lambda place: problems[place].turns.choices)
    candidate = fitted.candidate
    start = np.array([getattr(candidate.policy, name) for name in candidate.free])
    for values in (start, fitted.estimates[place].values):
        check_plays_as_stated(candidate, problems[place].turns, values)
