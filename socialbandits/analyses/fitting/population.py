"""A fit as a policy whose agents differ, ready for any network."""

from dataclasses import replace
from typing import Any

import numpy as np

from socialbandits.analyses.fitting.estimates import Prior
from socialbandits.analyses.fitting.payoffs import Payoffs
from socialbandits.analyses.fitting.people import Fitted
from socialbandits.errors import counted
from socialbandits.world.bandit import Bandit, Change
from socialbandits.world.bandit_kinds import Bernoulli, Beta, Gaussian, WinLoss
from socialbandits.world.draws import Draw
from socialbandits.world.policy import UNIT, Policy
from socialbandits.world.reward_ranges import covers


def why_no_population(fitted: Fitted) -> str:
    """Return what keeps the fit from being played on other networks, or "" if nothing does."""
    counts = np.array([each.counts for each in fitted.estimates])
    if counts.all(axis=1).any():
        return ""
    names = fitted.without_effect or _missing_for_some(fitted)
    return (
        f'nobody has an estimate of every parameter of "{fitted.candidate.label}", as when all '
        f"play alone; choose a value for {' and '.join(names)} with --fix (fixed= in Python)"
    )


def _missing_for_some(fitted: Fitted) -> list[str]:
    """Return the free parameters of which at least one person has no estimate."""
    counts = np.all([each.counts for each in fitted.estimates], axis=0)
    return [name for name, has in zip(fitted.candidate.free, counts, strict=True) if not has]


def these_people(fitted: Fitted) -> tuple[Policy, list[str]]:
    """Return a policy in which each agent gets one person's parameters, with a list of notices."""
    is_whole, notices = np.array([each.counts.all() for each in fitted.estimates]), []
    if not is_whole.all():
        notices.append(
            f"the choices of {counted(int((~is_whole).sum()), 'player')} say nothing of "
            f"{' or '.join(_missing_for_some(fitted))}, as when they played alone; the population "
            f'of "{fitted.candidate.label}" leaves them out'
        )
    draws = [Draw("among", values=tuple(column)) for column in fitted.values[is_whole].T.tolist()]
    return _with(fitted, draws), notices


def people_like_them(fitted: Fitted, prior: Prior) -> Policy:
    """Return a policy whose agents draw each parameter independently from the fitted prior."""
    each = zip(prior.mean.tolist(), prior.sd.tolist(), fitted.candidate.free.values(), strict=True)
    draws = [
        Draw("normal", mean=mean, sd=sd, link="logistic", low=low, high=high)
        for mean, sd, (low, high) in each
    ]
    return _with(fitted, draws)


def _with(fitted: Fitted, draws: list[Any]) -> Policy:
    """Return the fitted policy with a draw in place of each free parameter."""
    policy: Any = fitted.candidate.policy
    changes = dict(zip(fitted.candidate.free, draws, strict=True))
    return replace(policy, **changes) if changes else policy


def bandit_like(payoffs: Payoffs, in_any_unit: bool = False) -> Bandit:
    """Return arms of wins and losses, Beta arms for other rewards in [0, 1], or else Gaussian.

    With `in_any_unit` there are no Beta arms, so the kind does not depend on the rewards' scale.
    """
    first, *later = payoffs.periods
    changes = tuple(
        Change(round=period.first, arm=arm, mean=mean)
        for period in later
        for arm, mean in enumerate(period.means.tolist())
    )
    means = tuple(first.means.tolist())
    if payoffs.outcomes == UNIT:
        return Bernoulli(means, changes=changes)
    if payoffs.outcomes:
        return WinLoss(means, changes=changes, loss=payoffs.outcomes[0], win=payoffs.outcomes[1])
    variances = np.array([rewards.var() for rewards in first.rewards])
    if (is_known := np.array([len(rewards) > 1 for rewards in first.rewards])).any():
        variances[~is_known] = variances[is_known].mean()
    paid = np.concatenate([each for s in payoffs.periods for each in (s.means, *s.rewards)])
    if in_any_unit or not covers(UNIT, (paid.min(), paid.max())):
        sd = tuple(float(f"{x:.4g}") for x in np.sqrt(variances))  # an estimate, which people read
        return Gaussian(means, changes=changes, sd=sd)
    concentration = first.means @ (1 - first.means) / max(variances.sum(), 1e-9) - 1
    return Beta(means, changes=changes, concentration=max(float(concentration), 0.01))
