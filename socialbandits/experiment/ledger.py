"""Keeps the books of a batch of runs, whichever engine plays them."""

from typing import Any

import numpy as np

from socialbandits.bandits import gaps_of, regret_of
from socialbandits.setting import Batch, Runs, Setting, Stretch


class Ledger:
    """Regret is reckoned from play counts, over each span of rounds with the same means."""

    def __init__(self, setting: Setting, runs: Runs, batch: Batch) -> None:
        self.setting, self.runs, self.batch = setting, runs, batch
        self.round = 0
        self.gaps = gaps_of(setting.bandit.means_at(1, runs.keys))
        self.group_plays = np.zeros(
            (len(runs.keys), len(setting.policies), self.gaps.shape[1]), int
        )
        self._turning_points = set(setting.bandit.turning_points)
        self._plays_before: Any = 0
        self._regret_before: Any = 0.0
        self._group_plays_before: Any = 0
        self._group_regret_before: Any = 0.0
        self._plays: np.ndarray | None = None

    def advance(self, until: int, marks: np.ndarray, history: bool) -> Stretch:
        """`marks` must end with `until`, and no turning point may fall after the first round."""
        if self.round + 1 in self._turning_points:
            self._regret_before, self._plays_before = self.regret(), self.plays()
            self._group_regret_before = self.group_regret(self.group_plays)
            self._group_plays_before = self.group_plays
            self.gaps = gaps_of(self.setting.bandit.means_at(self.round + 1, self.runs.keys))
        stretch = self.batch.advance(until, marks, history)
        self.round, self.group_plays, self._plays = until, stretch.group_plays[-1].copy(), None
        return stretch

    def plays(self) -> np.ndarray:
        """[run, agent, arm]."""
        if self._plays is None:
            self._plays = self.batch.plays()
        return self._plays

    def regret(self) -> np.ndarray:
        """[run, agent]."""
        return self._regret_before + self._since(self.plays(), self._plays_before)

    def group_regret(self, group_plays: np.ndarray) -> np.ndarray:
        """[…, run, group]: the sum over the group's agents, for plays within this span."""
        return self._group_regret_before + self._since(group_plays, self._group_plays_before)

    def _since(self, plays: np.ndarray, before: Any) -> np.ndarray:
        return regret_of(plays - before if np.ndim(before) else plays, self.gaps[:, None])

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        return self.batch.moved_arcs() if self.setting.rewiring else self.runs.union.arcs()

    def followers(self) -> np.ndarray:
        """[run, agent]."""
        if not self.setting.rewiring:
            return self.runs.followers()
        membership = self.runs.membership
        return np.bincount(self.arcs()[1], minlength=membership.size).reshape(membership.shape)


class Meter:
    """Measures a batch. It sees every stretch, and stretches end at each of its `stops`.

    Its results are named by what their first axes are: "run/…" [run], "group/…" [run, group],
    "agent/…" [run, agent], "series/…" [run, time] and "example/…", which is of run 0 alone.
    """

    def __init__(self, ledger: Ledger, rounds: int) -> None:
        self.ledger, self.rounds = ledger, rounds
        self.stops: set[int] = set()

    def wants_history(self) -> bool:
        return False

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        pass

    def results(self) -> dict[str, np.ndarray]:
        raise NotImplementedError


def evenly_spaced(rounds: int, count: int, first: int = 1) -> np.ndarray:
    """At most `count` rounds from `first` on, ending with the last."""
    return np.unique(first - 1 - (-np.arange(1, count + 1) * (rounds - first + 1)) // count)
