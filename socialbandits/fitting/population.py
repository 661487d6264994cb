"""A fit as a policy whose agents differ, ready for any network."""

from dataclasses import replace
from typing import Any

import numpy as np

from socialbandits.errors import counted
from socialbandits.fitting.estimates import Prior
from socialbandits.fitting.payoffs import Payoffs
from socialbandits.fitting.people import Fitted
from socialbandits.world.arms import Bandit, Change
from socialbandits.world.draws import Draw
from socialbandits.world.payouts import Bernoulli, Beta, Gaussian
from socialbandits.world.policy import UNIT, Policy
from socialbandits.world.ranges import covers


def these_people(fitted: Fitted) -> tuple[Policy, list[str]]:
    """With notices. Each agent gets all the parameters of one person."""
    counts = np.array([each.counts for each in fitted.estimates])
    is_whole = (counts == counts.any(axis=0)).all(axis=1)
    kept, notices = is_whole if is_whole.any() else ~is_whole, _on_defaults(fitted)
    if not is_whole.all():
        names = np.array(list(fitted.candidate.free))[counts.any(axis=0) & ~counts.all(axis=0)]
        notices.append(
            f"the choices of {counted(int((~is_whole).sum()), 'player')} say nothing of "
            f"{' or '.join(names)}, as when they played alone; the population of "
            f'"{fitted.candidate.label}" '
            + ("leaves them out" if is_whole.any() else "has the default there")
        )
    draws = [Draw("among", values=tuple(column)) for column in fitted.values[kept].T.tolist()]
    return _with(fitted, draws), notices


def people_like_them(fitted: Fitted, prior: Prior) -> tuple[Policy, list[str]]:
    """Each parameter is drawn from the prior, whatever the agent's others are."""
    candidate, draws = fitted.candidate, []
    for axis, (name, (low, high)) in enumerate(candidate.free.items()):
        mean, sd = float(prior.mean[axis]), float(prior.sd[axis])
        drawn = Draw("normal", mean=mean, sd=sd, link="logistic", low=low, high=high)
        draws.append(getattr(candidate.policy, name) if name in fitted.without_effect else drawn)
    return _with(fitted, draws), _on_defaults(fitted)


def _with(fitted: Fitted, draws: list[Any]) -> Policy:
    policy: Any = fitted.candidate.policy
    changes = dict(zip(fitted.candidate.free, draws, strict=True))
    return replace(policy, **changes) if changes else policy


def _on_defaults(fitted: Fitted) -> list[str]:
    candidate = fitted.candidate
    return [
        f'nobody’s choices say anything of {name}, so the population of "{candidate.label}" has '
        f"{name} = {getattr(candidate.policy, name):g}, which is not an estimate"
        for name in fitted.without_effect
    ]


def bandit_like(payoffs: Payoffs) -> Bandit:
    """Bernoulli arms for wins and losses, Beta for other rewards in [0, 1], and else Gaussian."""
    first, *later = payoffs.stretches
    changes = tuple(
        Change(round=stretch.first, arm=arm, mean=mean)
        for stretch in later
        for arm, mean in enumerate(stretch.means.tolist())
    )
    means = tuple(first.means.tolist())
    if payoffs.win == 1:
        return Bernoulli(means, changes=changes)
    variances = np.array([rewards.var() for rewards in first.rewards])
    if (is_known := np.array([len(rewards) > 1 for rewards in first.rewards])).any():
        variances[~is_known] = variances[is_known].mean()
    paid = np.concatenate([each for s in payoffs.stretches for each in (s.means, *s.rewards)])
    if not covers(UNIT, (paid.min(), paid.max())):
        return Gaussian(means, changes=changes, sd=tuple(np.sqrt(variances).tolist()))
    concentration = first.means @ (1 - first.means) / max(variances.sum(), 1e-9) - 1
    return Beta(means, changes=changes, concentration=max(float(concentration), 0.01))
