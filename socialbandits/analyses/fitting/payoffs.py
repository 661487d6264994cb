"""What the arms of recorded games paid: by the means that the user gave, or else by the rewards."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from math import isclose, log
from typing import NamedTuple

import numpy as np

from socialbandits.analyses.fitting.games import Game, Games
from socialbandits.core.randomness import below, uniform
from socialbandits.errors import counted
from socialbandits.world.policy import UNIT, Range
from socialbandits.world.reward_ranges import covers

_SHORTEST = 5  # rounds between two changes of the means
_TELLING = 20  # plays of an arm
_CONTRADICTS = 4.0  # standard errors


class Plays(NamedTuple):
    """All that had a reward."""

    round: np.ndarray
    arm: np.ndarray
    reward: np.ndarray

    def where(self, kept: np.ndarray) -> "Plays":
        """Return the plays that a mask keeps."""
        return Plays(*(column[kept] for column in self))


class Period(NamedTuple):
    """Rounds in which the means hold still."""

    first: int
    means: np.ndarray
    rewards: list[np.ndarray]  # of each arm, to draw from


@dataclass(frozen=True)
class Payoffs:
    """What the arms of a recorded game paid, so that it can be played again."""

    periods: list[Period]
    outcomes: Range | None  # the loss and the win, if there are no other rewards
    doubt: str = ""  # why the best arm is not known after all

    def at(self, t: int) -> Period:
        """Return the period in which round `t` lies."""
        return self.periods[max(0, bisect_right(self.periods, t, key=lambda s: s.first) - 1)]

    def pay(self, t: int, arm: int, key: int) -> float:
        """Return a random reward for playing an arm in round `t`."""
        period = self.at(t)
        if self.outcomes:
            loss, win = self.outcomes
            return win if uniform(key) < (period.means[arm] - loss) / (win - loss) else loss
        return float(period.rewards[arm][below(key, len(period.rewards[arm]))])

    def in_units_of(self, unit: float) -> "Payoffs":
        """Return it with every amount divided by `unit`."""
        periods = [
            Period(first, means / unit, [own / unit for own in rewards])
            for first, means, rewards in self.periods
        ]
        outcomes = self.outcomes and (self.outcomes[0] / unit, self.outcomes[1] / unit)
        return replace(self, periods=periods, outcomes=outcomes)

    def is_best(self, game: Game) -> np.ndarray:
        """Return whether each move of a game was on a best arm, as [round, seat]."""
        means = np.array([self.at(game.first + row).means for row in range(len(game.arms))])
        return np.take_along_axis(means == means.max(axis=1, keepdims=True), game.arms, axis=1)


def payoffs_of(games: Games) -> tuple[list[Payoffs], list[str]]:
    """Return what each game's arms paid, and notices; none without means or rewards."""
    each = [_plays_in(game) for game in games.games]
    if games.has_means:
        return _by_means(games, each)
    plays = _joined(each)
    if not len(plays.reward):
        return [], ["with neither rewards nor means, the best arm is not known; give --means"]
    whole = _period(plays, 1, [plays.reward] * games.arms)
    pooled = _estimated(plays, whole)
    apart = [_estimated(own, whole) if len(own.reward) else pooled for own in each]
    notice = "no means are given (--means), so the best arm is the one that paid most"
    unplayed = [
        f"{name} was never played, so it is taken to pay as the others did on average"
        for arm, name in enumerate(games.arm_names)
        if arm not in plays.arm
    ]
    if _bic(apart, each) < _bic([pooled], [plays]):
        changing = sum(len(own.periods) > 1 for own in apart)
        changes = f", and they change in {counted(changing, 'game')}" if changing else ""
        notice += f". The means differ between games{changes}"
        return _doubted(apart, [notice, *unplayed], _on_luck(apart))
    bests = [f"{games.arm_names[s.means.argmax()]} from round {s.first}" for s in pooled.periods]
    notice += f": {', '.join(bests).removesuffix(' from round 1')}"
    return _doubted([pooled] * len(each), [notice, *unplayed], _on_luck([pooled]))


def _by_means(games: Games, each: list[Plays]) -> tuple[list[Payoffs], list[str]]:
    """Return what each game's arms paid, given their means, and notices.

    Games that have the same means are taken together.
    """
    alike: dict[tuple[float, ...], list[Plays]] = {}
    for game, own in zip(games.games, each, strict=True):
        alike.setdefault(game.means, []).append(own)
    given, doubt, notices = {}, "", []
    scale = games.reward_scale or 1.0
    for key, parts in alike.items():
        plays, means = _joined(parts), np.array(key)
        if outcomes := outcomes_if_chances(plays, means / scale, means):
            means = outcomes[0] + (outcomes[1] - outcomes[0]) * means / scale
        given[key] = as_given(plays, means, scale)
        doubt = doubt or _out_of_order(plays, means, games)
        notices += _on_contradiction(plays, means, games)
    return _doubted([given[game.means] for game in games.games], [] if doubt else notices, doubt)


def _joined(each: list[Plays]) -> Plays:
    """Return the plays of several games as one."""
    return Plays(*map(np.concatenate, zip(*each, strict=True)))


def _doubted(
    payoffs: list[Payoffs], notices: list[str], doubt: str
) -> tuple[list[Payoffs], list[str]]:
    """Return the payoffs and notices, marked with any reason why the best arm is not known."""
    if not doubt:
        return payoffs, notices
    notice = f"there is no share of the best arm, since {doubt}"
    return [replace(each, doubt=doubt) for each in payoffs], [*notices, notice]


def _on_luck(payoffs: list[Payoffs]) -> str:
    """Return why the best arm is in doubt, if it was played too seldom; else ""."""
    fewest = min(len(s.rewards[s.means.argmax()]) for each in payoffs for s in each.periods)
    plays = counted(fewest, "play")
    doubt = f"an arm seems the best after only {plays}, which may be luck; give --means"
    return doubt if fewest < _TELLING else ""


def _plays_in(game: Game) -> Plays:
    """Return the plays of a game that had a reward."""
    rows, seats = np.nonzero(~np.isnan(game.rewards))
    return Plays(game.first + rows, game.arms[rows, seats], game.rewards[rows, seats])


def _outcomes_in(rewards: np.ndarray) -> Range | None:
    """Return the loss and the win if rewards take just two values, and else None.

    Where all rewards are alike, the other outcome is taken to be 0.
    """
    values = np.unique(rewards)
    values = np.union1d(values, [0]) if len(values) == 1 else values
    return (float(values[0]), float(values[1])) if len(values) == 2 else None


def outcomes_if_chances(plays: Plays, chances: np.ndarray, amounts: np.ndarray) -> Range | None:
    """Return what a loss and a win pay, if the user's means are chances of winning; else None.

    The same means are given as `chances` and as `amounts`, and the closer to the rewards wins.
    """
    outcomes = _outcomes_in(plays.reward)
    if not (outcomes and covers(UNIT, (chances.min(), chances.max()))):
        return None
    readings = outcomes[0] + (outcomes[1] - outcomes[0]) * chances, amounts
    by_chances, by_amounts = (abs(np.sum(plays.reward - means[plays.arm])) for means in readings)
    return outcomes if by_chances <= by_amounts else None


def are_on_another_scale(plays: Plays, means: np.ndarray) -> bool:
    """Return whether the rewards lie further from these means than from one another."""
    count, gap = len(plays.reward), plays.reward - means[plays.arm]
    return count >= _SHORTEST and abs(gap.mean()) > plays.reward.std() * max(
        1, _CONTRADICTS / count**0.5
    )


def as_given(plays: Plays, means: np.ndarray, win: float = 1.0) -> Payoffs:
    """Return arms with these means that pay as in the plays; or `win` or 0, if none paid."""
    outcomes = _outcomes_in(plays.reward if plays.reward.any() else np.array([win]))
    period = _period(plays, 1, list(means[:, None]))._replace(means=means)
    return Payoffs([period], outcomes if covers(outcomes, (min(means), max(means))) else None)


def _paid(plays: Plays) -> dict[int, np.ndarray]:
    """Return the rewards of each arm that was played."""
    return {arm: plays.reward[plays.arm == arm] for arm in np.unique(plays.arm).tolist()}


def _out_of_order(plays: Plays, means: np.ndarray, games: Games) -> str:
    """Return why the best arm is in doubt, if another clearly paid more; else ""."""
    names, paid = games.arm_names, _paid(plays)
    best = int(means.argmax())
    for arm in paid if best in paid else ():
        error = plays.reward.std() * (1 / len(paid[arm]) + 1 / len(paid[best])) ** 0.5
        if means[arm] < means[best] and paid[arm].mean() - paid[best].mean() > _CONTRADICTS * error:
            return (
                f"the means make {names[best]} the best arm, but it paid {paid[best].mean():.3g} "
                f"on average, and {names[arm]} paid {paid[arm].mean():.3g}; check their order"
            )
    return ""


def _on_contradiction(plays: Plays, means: np.ndarray, games: Games) -> list[str]:
    """Return a notice if an arm's rewards are far from its given mean."""
    names, paid = games.arm_names, _paid(plays)
    for arm, rewards in paid.items():
        error = plays.reward.std() / len(rewards) ** 0.5
        agrees = isclose(rewards.mean(), means[arm], abs_tol=_CONTRADICTS * error)
        if len(rewards) >= _TELLING and not agrees:
            given, found = np.array([means[arm], rewards.mean()]) / (games.reward_scale or 1)
            return [
                f"the mean of {names[arm]} is given as {given:.3g}, but it paid {found:.3g} on "
                "average; give the means in the file's units, before any rescaling"
            ]
    return []


def _period(plays: Plays, first: int, otherwise: list[np.ndarray]) -> Period:
    """Return a period with each arm's rewards in the plays, or else those in `otherwise`."""
    paid = [plays.reward[plays.arm == arm] for arm in range(len(otherwise))]
    rewards = [own if len(own) else other for own, other in zip(paid, otherwise, strict=True)]
    return Period(first, np.array([each.mean() for each in rewards]), rewards)


def _estimated(plays: Plays, whole: Period) -> Payoffs:
    """Return payoffs estimated from the plays, with a new period wherever the means change."""
    firsts = [1, *_changes(plays, len(whole.means))]
    parts = np.searchsorted(firsts, plays.round, side="right") - 1
    periods = [_period(plays.where(parts == n), t, whole.rewards) for n, t in enumerate(firsts)]
    return Payoffs(periods, _outcomes_in(np.concatenate(whole.rewards)))


def _changes(plays: Plays, arms: int) -> list[int]:
    """Return the rounds in which the means change, by binary segmentation while BIC falls."""
    rounds, row = np.unique(plays.round, return_inverse=True)
    if len(rounds) < 2 * _SHORTEST or np.ptp(plays.reward) == 0:
        return []
    rewards, counts, sums = plays.reward - plays.reward.mean(), *np.zeros((2, len(rounds), arms))
    np.add.at(counts, (row, plays.arm), 1)
    np.add.at(sums, (row, plays.arm), rewards)
    counts, sums, total = counts.cumsum(axis=0), sums.cumsum(axis=0), (rewards**2).sum()

    def explained(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return (sums**2 / counts.clip(1)).sum(axis=-1)

    split = explained(sums, counts) + explained(sums[-1] - sums, counts[-1] - counts)
    cut = _SHORTEST + int(split[_SHORTEST - 1 : -_SHORTEST].argmax())
    as_one, as_two = total - explained(sums[-1], counts[-1]), total - split[cut - 1]
    if _penalised(as_two, total, len(rewards), arms + 2) >= _penalised(as_one, total, len(rewards)):
        return []
    before, after = (_changes(plays.where(side), arms) for side in (row < cut, row >= cut))
    return [*before, int(rounds[cut]), *after]


def _bic(payoffs: list[Payoffs], plays: list[Plays]) -> float:
    """Return the BIC of the rewards, if they were paid as these payoffs say."""
    rewards = np.concatenate([own.reward for own in plays])
    expected = [
        found.at(t).means[arm]
        for found, own in zip(payoffs, plays, strict=True)
        for t, arm in zip(own.round.tolist(), own.arm.tolist(), strict=True)
    ]
    means = sum(len(period.means) for found in payoffs for period in found.periods)
    squares, total = ((rewards - expected) ** 2).sum(), rewards.var() * len(rewards)
    return _penalised(squares, total or 1.0, len(rewards), means)


def _penalised(squares: float, total: float, count: int, parameters: int = 0) -> float:
    """Return BIC for normal errors, from a sum of squares.

    What is left of a perfect fit is rounding, and decides nothing.
    """
    return count * log(max(squares / total, 1e-12)) + parameters * log(count)
