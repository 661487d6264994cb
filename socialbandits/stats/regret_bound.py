"""Theorem 2 and Assumption 1 of Lupu, Durand and Precup (2019), for two arms."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from math import log, pi, sqrt
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import InputError, require
from socialbandits.policies.scripted import AlphaOptimal
from socialbandits.policies.ucb import UCB, TargetUCB
from socialbandits.stats.rounds import curve_rounds
from socialbandits.world.policy import UNIT, draws_of
from socialbandits.world.reward_ranges import covers
from socialbandits.world.setting import Setting

DELTA = 0.1
_LAST_ROUND_SOUGHT = 2**60


@dataclass(frozen=True)
class Assumption:
    """When, and with which α, a target meets the paper's Assumption 1.

    It holds with `alpha` in every round from `start` on. Both are None if it never does.
    """

    start: int | None
    alpha: float | None

    def __str__(self) -> str:
        if self.start is None:
            return "Assumption 1 never held"
        return f"Assumption 1 held from round {self.start:,}, for α up to {self.alpha:.4g}"


def gap_of(means: Any) -> float:
    """Return the gap between two means, or raise `InputError` if the theory does not cover them."""
    require(
        means is not None and len(means) == 2,
        "the theory covers two arms with given means, such as 0.9 and 0.8",
    )
    require(all(0 <= mean <= 1 for mean in means), "the means should lie between 0 and 1")
    require(means[0] != means[1], "the theory needs one arm to be better; these means are equal")
    return abs(means[0] - means[1])


def check_c(c: float) -> None:
    """Raise `InputError` unless Target-UCB's constant C is above 3/2, as the theory needs."""
    require(1.5 < c < np.inf, f"the theory needs C > 3/2, and C is {c:g}")


def check_alpha(alpha: float) -> None:
    """Raise `InputError` unless α lies in (0, 1], as the theory needs."""
    require(0 < alpha <= 1, f"the theory needs α in (0, 1], and α is {alpha:g}")


def plays_needed(t: Any, gap: float, c: float) -> Any:
    """Return how often Assumption 1 needs the target to have played the best arm by round t."""
    return c / (c - 1.5) * 6 * np.log(t) / gap**2


def bound(t: int, gap: float, c: float, assumption: Assumption, bad_plays: float) -> float:
    """Return Theorem 2's bound on Target-UCB's regret at round t.

    `bad_plays` is the target's count on the worse arm at that round.
    """
    start, alpha = assumption.start, assumption.alpha
    if start is None or alpha is None:
        raise InputError("Assumption 1 never held, so the theorem gives no bound")
    check_c(c)
    check_alpha(alpha)
    scale = log(t) / gap**2
    middle = (sqrt(6) + sqrt(c)) ** 2 * scale
    if bad_plays <= 6 * scale:
        plays = 6 * scale
    elif bad_plays <= middle or alpha >= 0.5:
        plays = min(bad_plays, middle)
    else:
        far = (sqrt(1.5) + sqrt(c) + sqrt(1.5) * sqrt((1 - alpha) / alpha)) ** 2 * scale
        plays = min(bad_plays, far)
    return gap * (start + pi**2 / 3 + plays)


@dataclass(frozen=True)
class Target:
    """What is known of a UCB target (`alpha` None) or an α-optimal one, with chance 1 − δ."""

    gap: float
    alpha: float | None = None
    delta: float = DELTA

    def __post_init__(self) -> None:
        """Raise `InputError` unless δ and α are in their ranges."""
        require(0 < self.delta < 1, f"δ is {self.delta:g}; it should lie between 0 and 1")
        if self.alpha is not None:
            check_alpha(self.alpha)

    def bad_plays(self, t: int) -> float:
        """Return the most times that the target has played the worse arm by round t."""
        slack = sqrt(2 * t * log(1 / self.delta))
        if self.alpha is None:
            return min(t, 8 * log(t) / self.gap**2 + 1 + pi**2 / 3 + slack)
        return min(t, (1 - self.alpha) * t + max(self.alpha, 1 - self.alpha) * slack)

    def assumption(self, c: float) -> Assumption:
        """Return the round from which the target meets Assumption 1, and with which α.

        Its share of good plays only grows from that round on, so α is the share then.
        """
        check_c(c)
        start = _first_round(lambda t: t - self.bad_plays(t) >= plays_needed(t, self.gap, c))
        return Assumption(start, 1 - self.bad_plays(start) / start)


def _first_round(holds: Callable[[int], bool]) -> int:
    """Return the first round in which a condition holds, if from round 2 on it turns true once."""
    rounds = range(2, _LAST_ROUND_SOUGHT)
    require(holds(rounds[-1]), "the target is too poor for Assumption 1 to hold in any real span")
    return rounds[bisect_left(rounds, True, key=holds)]


def check_assumption(good: np.ndarray, bad: np.ndarray, gap: float, c: float) -> Assumption:
    """Return from which round, and with which α, a target's real plays met Assumption 1.

    `good` and `bad` are its counts on the better and the worse arm after rounds 1, 2, …
    """
    check_c(c)
    holds = (good >= plays_needed(np.arange(1, len(good) + 1), gap, c)) & (good > 0)
    holds[0] = False  # ln 1 = 0 makes round 1 pass whatever the target does
    if not holds[-1]:
        return Assumption(None, None)
    start = int(np.flatnonzero(~holds)[-1]) + 1
    return Assumption(start + 1, float((good / (good + bad))[start:].min()))


def bound_curve(rounds: int, c: float, target: Target) -> pd.DataFrame:
    """Return a table of Theorem 2's bound by round, and of whether it is vacuous there."""
    assumption, times = target.assumption(c), curve_rounds(rounds)
    values = np.array([bound(t, target.gap, c, assumption, target.bad_plays(t)) for t in times])
    return pd.DataFrame({"round": times, "bound": values, "vacuous": values > target.gap * times})


def vacuous_notice(gap: float, rounds: int) -> str:
    """Return the notice that the bound is above the worst regret that is possible."""
    return (
        f"the bound is vacuous: playing the worse arm in all {rounds:,} rounds "
        f"costs only {gap * rounds:,.1f}"
    )


def bound_table(setting: Setting, rounds: int, notices: list[str]) -> pd.DataFrame:
    """Return Theorem 2's bound by round for a setting, or raise `InputError` if none applies.

    Target-UCB must watch one lone UCB or α-optimal agent.
    """
    bandit, graph = setting.bandit, setting.network.sample
    gap = gap_of(bandit.means)
    require(
        setting.has_one_best and not (setting.arcs_move_every or setting.network.random),
        "the theory covers fixed arms and a fixed graph",
    )
    require(covers(UNIT, bandit.reward_range), "the theory covers rewards in [0, 1]")
    require(not setting.has("lists_arcs"), "the theory covers a fixed graph, and not contacts")
    require(not setting.has("is_channel"), "the theory covers perfect sight")
    require(not setting.has("changes_players"), "the theory covers agents who play every round")
    require(not any(map(draws_of, setting.policies)), "it needs parameters that are not drawn")
    policies = [setting.policies[group] for group in setting.draw(0, [0]).membership[0]]
    arcs = zip(*graph.arcs(), strict=True)
    pairs = {(policies[u], v) for u, v in arcs if isinstance(policies[u], TargetUCB)}
    require(len(pairs) == 1, "it needs Target-UCB watching exactly one target")
    learner, watched = pairs.pop()
    player: Any = policies[watched]
    require(
        isinstance(player, AlphaOptimal) or player == UCB(),
        "c is known only for a ucb or alpha-optimal target; check others with History.assumption",
    )
    table = bound_curve(rounds, learner.c, Target(gap, getattr(player, "alpha", None)))
    if table["vacuous"].iloc[-1]:
        notices.append(vacuous_notice(gap, rounds))
    return table
