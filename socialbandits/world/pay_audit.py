"""Tests whether a user's arms pay their means, from which regret is worked out.

A play's residual is its reward less its true mean. If `pay` is right, residuals average 0 over any
set of plays that is picked without a look at their own rewards. An audit tests several such sets.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import isfinite, log, ulp

import numpy as np

from socialbandits.core.fingerprints import Unidentifiable, fingerprint
from socialbandits.core.introspection import is_ours
from socialbandits.core.randomness import below, fold
from socialbandits.errors import InputError, counted
from socialbandits.world.bandit import Bandit
from socialbandits.world.hooks import inputs_of
from socialbandits.world.mind import Mind
from socialbandits.world.policy import Policy
from socialbandits.world.reward_ranges import LARGEST

FALSE_ALARM = 1e-9  # the chance that an audit refuses arms that are right
_STAKES = 1000  # the bound holds for one stake, and the best is taken of so many
# Where rewards have no limit, they are taken to reach this many times the largest residual seen.
# With the bound's own margin, that spares tails as heavy as Pareto's with exponent 1.1.
_BEYOND_SEEN = 5
_PLAYS, _MEANS, _RESIDUALS, _SQUARES = range(4)
_PROBE_PLAYS, _PROBE_ROUNDS = 16_000, 200

_probed: set[str] = set()


class WrongPay(InputError):
    """Raised when the expected reward of a user's arms is not their true mean."""


def has_own_pay(bandit: Bandit) -> bool:
    """Return whether a user wrote the bandit's `pay`."""
    return not is_ours(type(bandit).pay)  # type: ignore[attr-defined]


def pay_inputs(bandit: Bandit) -> set[str]:
    """Return the inputs that the bandit's `pay` asks for."""
    return set(inputs_of(type(bandit), "pay"))


class Audit:
    """Sums rewards less true means, by arm, over several sets of plays, and tests those sums."""

    def __init__(self, bandit: Bandit) -> None:
        self._bandit = bandit
        self._sums: dict[str, np.ndarray] = {}  # [sum, arm], by the words that name the set
        self._largest = 0.0  # of the residuals
        self._lowest, self._highest = np.inf, -np.inf  # of the means

    def begin(self, runs: int, agents: int, traits: Mapping[str, np.ndarray]) -> None:
        """Start on a new batch of agents. Each trait is [run, agent]."""
        self._past = np.zeros((runs, agents, self._bandit.all_arms))
        self._by_trait = {}
        for name in sorted(pay_inputs(self._bandit) & set(traits)):
            is_high = traits[name] > traits[name].mean()
            self._by_trait[f" for agents with a high {name}"] = is_high
            self._by_trait[f" for agents with a low {name}"] = ~is_high

    def see(self, first: int, actions: np.ndarray, rewards: np.ndarray, mean: np.ndarray) -> None:
        """Add the plays of rounds from `first` on, as [round, run, agent], to the sums.

        `mean` is that of the arm played. All agents must have played.
        """
        residual, last = rewards - mean, first + len(actions) - 1
        self._largest = max(self._largest, np.abs(residual).max())
        self._lowest, self._highest = min(self._lowest, mean.min()), max(self._highest, mean.max())
        own = *np.indices(actions.shape[1:]), actions
        past, is_high = self._past[own], mean > mean.mean()
        np.add.at(self._past, own, residual)
        self._add(actions, mean, residual, "", _during(first, last))
        sets = self._by_trait | {
            " where its mean was high": is_high,
            " where its mean was low": ~is_high,
            " for agents whom it had overpaid before": past > 0,
            " for agents whom it had underpaid before": past < 0,
        }
        for words, chosen in sets.items():
            chosen = np.broadcast_to(chosen, actions.shape)
            self._add(actions[chosen], mean[chosen], residual[chosen], words)

    def _add(self, arm: np.ndarray, mean: np.ndarray, residual: np.ndarray, *sets: str) -> None:
        """Add some plays' count, means, residuals and squared residuals to each named set."""
        terms = None, mean.ravel(), residual.ravel(), residual.ravel() ** 2
        sums = np.array([np.bincount(arm.ravel(), each, self._bandit.all_arms) for each in terms])
        for words in sets:
            self._sums[words] = self._sums.get(words, 0.0) + sums

    def check(self) -> None:
        """Raise `WrongPay` if some set was paid too much or too little, on one arm or on all."""
        tests = 2 * len(self._sums) * (self._bandit.all_arms + 1)
        for words, sums in self._sums.items():
            needed = log(_STAKES * tests / FALSE_ALARM)
            with_total = np.column_stack([sums, sums.sum(axis=1)])
            for sign in (1, -1):
                evidence = self._evidence(with_total, sign)
                if evidence.max() > needed:
                    arm = int(evidence[:-1].argmax())
                    raise WrongPay(self._finding(words, arm, sums[:, arm], sign))

    def _evidence(self, sums: np.ndarray, sign: int) -> np.ndarray:
        """Return −ln of a bound on the chance that right arms stray so far to the side of `sign`.

        It is the empirical Bernstein bound for martingales (Fan, Grama and Liu 2015), which needs
        a limit only on the other side: a shortfall is chance if a large prize may yet come.
        """
        bandit, (low, high) = self._bandit, self._bandit.reward_range
        reach = self._highest - low if sign > 0 else high - self._lowest
        reach = min(reach, 2 * LARGEST) if isfinite(reach) else _BEYOND_SEEN * self._largest
        rounding = bandit.reward_step + bandit.typical_gap / 2**20 + 4 * ulp(bandit.typical_reward)
        excess = np.maximum(0, sign * sums[_RESIDUALS] - rounding * sums[_PLAYS])
        spread = 2 * (sums[_SQUARES] + (reach + rounding) * excess)
        return np.divide(excess**2, spread, out=np.zeros(len(excess)), where=spread > 0)

    def _finding(self, which: str, arm: int, sums: np.ndarray, sign: int) -> str:
        """Return the error message for an arm that paid more or less than its mean.

        `which` describes the plays, `sums` holds their count, means and residuals, and `sign` is 1
        for too much.
        """
        bandit, plays = self._bandit, int(sums[_PLAYS])
        mean = sums[_MEANS] / plays
        paid, stated = _distinct_texts(mean + sums[_RESIDUALS] / plays, mean)
        was = "is" if bandit.means and bandit.is_fixed else "averaged"
        hint = ". Arms that pay or lose a lot only rarely need a reward_range"
        if isfinite(bandit.reward_range[sign < 0]):
            hint = ""
        return (
            f'bandit "{bandit.kind}" does not pay its means: in a rehearsal, arm {arm} paid {paid} '
            f"on average over {counted(plays, 'play')}{which}, and its stated mean {was} {stated}. "
            "Regret is worked out from the means, so make the expected value of pay equal "
            f"true_mean for every agent in every round, and move means by changes, drift or "
            f"redraw{hint}"
        )


def _during(first: int, last: int) -> str:
    """Return the words for a round or a range of rounds."""
    return f" in round {first:,}" if first == last else f" in rounds {first:,} to {last:,}"


def _distinct_texts(one: float, other: float) -> tuple[str, str]:
    """Return two numbers as text, with enough digits to tell them apart."""
    digits = next((n for n in range(3, 17) if f"{one:.{n - 1}g}" != f"{other:.{n - 1}g}"), 17)
    return f"{one:.{digits}g}", f"{other:.{digits}g}"


def check_pay(
    bandit: Bandit, means: Sequence[float], traits: Sequence[Mapping[str, float]]
) -> None:
    """Raise `WrongPay` if a quick probe in Python finds that the arms do not pay their means.

    `means` are those of round 1, and `traits` has each agent's. Arms that pass are not probed again
    with other means. The probe has no network, and is silent on a hook that needs one or fails.
    """
    asked = pay_inputs(bandit)
    if not has_own_pay(bandit) or asked & {"degree", "total_weight", "neighbours"}:
        return
    traits = [{name: own[name] for name in own if name in asked} for own in traits]
    name = None
    with suppress(Unidentifiable):
        name = fingerprint(bandit.content(), traits if traits[0] else None)
    if name in _probed:
        return
    rounds = min([_PROBE_ROUNDS, *(turn - 1 for turn in bandit.change_rounds)])
    agents, audit = _PROBE_PLAYS // rounds, Audit(bandit)
    traits = [traits[agent * len(traits) // agents] for agent in range(agents)]
    audit.begin(1, agents, {key: np.array([[own[key] for own in traits]]) for key in traits[0]})
    plays: list[tuple[int, float]] = []
    with suppress(InputError):  # the model will report it, if it comes to that
        plays.extend(_random_plays(bandit, means, traits, rounds))
    table = np.reshape(plays[: len(plays) - len(plays) % agents], (-1, 1, agents, 2))
    for first in (2**power for power in range(len(table).bit_length())):
        arms, rewards = np.moveaxis(table[first - 1 : 2 * first - 1], 3, 0)
        audit.see(first, arms.astype(int), rewards, np.array(means)[arms.astype(int)])
    audit.check()
    if name:
        _probed.add(name)


def _random_plays(
    bandit: Bandit, means: Sequence[float], traits: Sequence[Mapping[str, float]], rounds: int
) -> Iterator[tuple[int, float]]:
    """Yield the arm and reward of each agent in turn, round after round, choosing at random."""
    minds = [Mind(Policy(), bandit.all_arms, 0, agent) for agent in range(len(traits))]
    for mind, own in zip(minds, traits, strict=True):
        mind.traits, mind.arms = own, bandit.arms_in(1)
    for t in range(1, rounds + 1):
        for mind in minds:
            key = fold(mind.policy_key, t)
            arm = below(fold(key, -1), mind.arms)
            reward = bandit.reward(mind, arm, means, key)
            mind.update(arm, reward)
            yield arm, reward
