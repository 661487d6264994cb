"""What an engine reports. Every measure is taken through this, whichever engine plays."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from socialbandits.world.drift import drift_means
from socialbandits.world.regret import RegretCounter, gaps_of
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting

Arcs = tuple[np.ndarray, np.ndarray]  # (watcher, watched), numbered as in `Runs.union`
STRETCH_CELLS = 2 * 10**6  # what one stretch may write down in one array


class Stretch(NamedTuple):
    """Holds what happened over some rounds. Regret was noted at its `checkpoints`."""

    first: int
    checkpoints: np.ndarray
    means: np.ndarray  # [round, run, arm]; one row stands for all rounds while they are fixed
    group_plays: np.ndarray  # [run, group, arm], from round 1 to the last checkpoint
    group_regret: np.ndarray  # [checkpoint, run, group]: summed over agents, from round 1
    good_plays: np.ndarray  # [run, group]: those near the best arm, in this stretch alone
    on_best: np.ndarray  # [round, run, group]: its agents who play a best arm
    earned: np.ndarray  # [round, run, group]: their rewards
    actions: np.ndarray = np.empty(0)  # [round, run, agent], if the history was asked for
    rewards: np.ndarray = np.empty(0)
    playing: np.ndarray | None = None  # [round, run, group]: its agents who play, unless all do
    followers: np.ndarray = np.empty(0)  # [step, run, agent], after each of `Batch.revisions`


@dataclass(frozen=True)
class Remarks:
    """Holds what a Mesa subclass did in one run, beyond what the arrays can say."""

    rounds: int  # fewer than were asked for, if it stopped itself
    arcs_moved: bool
    policies: list[list[str]]  # for each group, the kinds that its agents played
    notices: list[str]
    tables: dict[str, Any]  # DataFrames from its own DataCollectors


class Batch(ABC):
    """Plays some runs side by side, and reports their state. Each engine has a subclass."""

    def __init__(self, setting: Setting, runs: Runs) -> None:
        self.setting, self.runs = setting, runs
        self.round = 0
        first_means = setting.bandit.means_at(1, runs.start_keys, runs.keys)
        self._means = first_means[None]  # as in the latest `Stretch`
        self._gaps = gaps_of(self._means, setting.bandit.arms_in(1))
        shape = len(runs.keys), len(setting.policies), setting.bandit.all_arms
        self.group_plays = np.zeros(shape, np.int64)
        self.group_sizes = np.bincount(runs.membership[0], minlength=shape[1])
        self._group_regret = np.zeros(shape[:2])
        self._agent_counter = RegretCounter(self._gaps[0])
        self._group_counter = RegretCounter(self._gaps[0], self.group_plays, self._group_regret)
        self._turning_points = set(setting.bandit.change_rounds)
        self._plays: np.ndarray | None = None

    @abstractmethod
    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Play from round `first` through the last checkpoint, and return what happened.

        The groups' regret goes on from `_group_counter`, and restarts each round if means drift.
        """

    @abstractmethod
    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""

    @abstractmethod
    def _live_arcs(self) -> Arcs:
        """Return the arcs as they are now, where they can move."""

    @abstractmethod
    def _sum_losses(self) -> np.ndarray:
        """Return each agent's regret, added up play by play, as [run, agent]."""

    @abstractmethod
    def last_arms(self) -> np.ndarray:
        """Return the arm that each agent played last, as [run, agent]."""

    @abstractmethod
    def last_wrong_most_played(self) -> np.ndarray:
        """Return the latest round after which each agent's most played arm was not a best one.

        It is [run, agent], and 0 where there was no such round.
        """

    @abstractmethod
    def earnings(self) -> np.ndarray:
        """Return each agent's total reward, as [run, agent]."""

    @abstractmethod
    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm, at its mean, to all counts. It serves only for timing."""

    def _drifter(self) -> Callable:
        """Return the function that moves drifting means."""
        return drift_means

    @property
    def longest_stretch(self) -> int:
        """Return the most rounds to play at once, so that memory does not grow with them."""
        bandit = self.setting.bandit
        in_a_round = self.group_plays.size // (1 if bandit.drifts else bandit.all_arms)
        if rewiring := self.setting.rewiring:
            in_a_round = max(in_a_round, self.runs.membership.size // (4 * rewiring.every))
        return max(1, STRETCH_CELLS // max(128, 4 * in_a_round))

    def revisions(self, first: int, last: int) -> np.ndarray:
        """Return those of some rounds after which the setting's rewiring could move arcs."""
        if not (rewiring := self.setting.rewiring):
            return np.empty(0, int)
        return np.arange(first + -first % rewiring.every, last + 1, rewiring.every)

    def advance(self, checkpoints: np.ndarray, history: bool = False) -> Stretch:
        """Play on through the last of `checkpoints`, and return what happened.

        Only the first of those rounds may have a change or a launch. With `history`, every action
        and reward is kept.
        """
        bandit, first, last = self.setting.bandit, self.round + 1, int(checkpoints[-1])
        if bandit.drifts or first in self._turning_points:
            self._means = bandit.means_through(
                self._means[-1], first, last, self.runs.keys, self._drifter()
            )
            self._gaps = gaps_of(self._means, bandit.arms_in(first))
            self._group_counter = RegretCounter(self._gaps[0], self.group_plays, self._group_regret)
            if not bandit.drifts:
                self._agent_counter = self._agent_counter.with_gaps(self._gaps[0], self.plays())
        stretch = self._play(first, checkpoints, history)
        self.round, self._plays = last, None
        self.group_plays, self._group_regret = stretch.group_plays, stretch.group_regret[-1].copy()
        return stretch

    def plays(self) -> np.ndarray:
        """Return each agent's plays of each arm so far, as [run, agent, arm]."""
        if self._plays is None:
            self._plays = self._count_plays()
        return self._plays

    def means(self) -> np.ndarray:
        """Return the true means now, as [run, arm]."""
        return self._means[-1]

    def regret(self) -> np.ndarray:
        """Return each agent's regret so far, as [run, agent]."""
        if self.setting.bandit.drifts:
            return self._sum_losses()
        return self._agent_counter.regret(self.plays())

    def losses(self, stretch: Stretch) -> np.ndarray:
        """Return what each play of the latest stretch added to regret, as [round, run, agent]."""
        return np.take_along_axis(self._gaps, stretch.actions, axis=2)

    @property
    def arcs_move_every(self) -> int | None:
        """Return n if arcs can change after every nth round, or None if they never do."""
        return self.setting.rewiring.every if self.setting.rewiring else None

    def arcs(self) -> Arcs:
        """Return who watches whom now, as arrays of watchers and watched."""
        return self._live_arcs() if self.arcs_move_every else self.runs.union.arcs()

    def arcs_moved(self) -> bool:
        """Return whether the arcs may by now be other than the graphs' own."""
        return self.setting.rewiring is not None and self.round > 0

    def arc_weights(self) -> np.ndarray | None:
        """Return the weight of each of `arcs`, or None without weights."""
        return self.runs.union.arc_weights()

    def directed(self) -> np.ndarray:
        """Return, for each run, whether its arcs are one-way and not the two ends of edges."""
        directed = self.runs.graphs[0].directed or self.setting.rewiring is not None
        return np.full(len(self.runs.keys), directed)

    def degrees(self) -> np.ndarray:
        """Return how many agents each one watches now, as [run, agent]."""
        return self._by_agent(self.arcs()[0]) if self.arcs_move_every else self.runs.degrees()

    def followers(self) -> np.ndarray:
        """Return how many agents watch each one now, as [run, agent]."""
        return self._by_agent(self.arcs()[1]) if self.arcs_move_every else self.runs.followers()

    def sum_by_group(self, values: np.ndarray) -> np.ndarray:
        """Return the sums of values of [run, agent] within each group, as [run, group]."""
        runs, groups = self.group_plays.shape[:2]
        sums = np.bincount(self._cells(), values.ravel(), runs * groups)
        return sums.reshape(runs, groups).astype(values.dtype)

    def most_by_group(self, values: np.ndarray) -> np.ndarray:
        """Return the highest of each group's values, as [run, group]. None may be negative."""
        runs, groups = self.group_plays.shape[:2]
        most = np.zeros(runs * groups, values.dtype)
        np.maximum.at(most, self._cells(), values.ravel())
        return most.reshape(runs, groups)

    def present(self) -> np.ndarray:
        """Return whether each agent has played and has not been removed, as [run, agent]."""
        return np.ones(self.runs.membership.shape, bool)

    def watchers(self) -> np.ndarray:
        """Return whether each agent's policy sees neighbours' actions, as [run, agent]."""
        watching = np.array(["actions" in policy.sees() for policy in self.setting.policies])
        return watching[self.runs.membership]

    def remarks(self) -> list[Remarks]:
        """Return what a Mesa subclass did in each run; nothing if there is no subclass."""
        return []

    def check_hooks(self) -> str | None:
        """Raise `Disagreement` if compiled hooks differ from their Python; return any notice."""
        return None

    def _cells(self) -> np.ndarray:
        """Return each agent's place in [run, group], with both flattened."""
        runs, groups = self.group_plays.shape[:2]
        return (self.runs.membership + groups * np.arange(runs)[:, None]).ravel()

    def _by_agent(self, ends: np.ndarray) -> np.ndarray:
        """Return how often each agent is among these ends of arcs, as [run, agent]."""
        membership = self.runs.membership
        return np.bincount(ends, minlength=membership.size).reshape(membership.shape)
