"""What an engine reports. Every measure is taken through this, whichever engine plays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialbandits.world.regret import gaps_of, regret_of
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting

Arcs = tuple[np.ndarray, np.ndarray]  # (watcher, watched), numbered as in `Runs.union`
STRETCH_CELLS = 2 * 10**6  # what one stretch may write down in one array


class Stretch(NamedTuple):
    """Holds what happened over some rounds. Regret was noted at its `checkpoints`."""

    first: int
    checkpoints: np.ndarray
    group_plays: np.ndarray  # [run, group, arm], from round 1 to the last checkpoint
    group_regret: np.ndarray  # [checkpoint, run, group]: summed over agents, from round 1
    good_plays: np.ndarray  # [run, group]: those near the best arm, in this stretch alone
    on_best: np.ndarray  # [round, run, group]: its agents who play a best arm
    earned: np.ndarray  # [round, run, group]: their rewards
    playing: np.ndarray | None = None  # [round, run, group]: its agents who play, unless all do
    followers: np.ndarray = np.empty(0)  # [step, run, agent]: `audiences`, after `revisions`
    # The rest is filled in only if the history was asked for.
    means: np.ndarray = np.empty(0)  # [round, run, arm]; one row stands for all if they are fixed
    actions: np.ndarray = np.empty(0)  # [round, run, agent]
    rewards: np.ndarray = np.empty(0)
    losses: np.ndarray = np.empty(0)  # what each play added to regret
    expected: np.ndarray = np.empty(0)  # the agent's own mean of the arm that it played
    ages: np.ndarray = np.empty(0)  # 1 in an agent's first round, and 0 while its place is empty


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
        shape = len(runs.keys), len(setting.policies), setting.bandit.all_arms
        self.group_plays = np.zeros(shape, np.int64)
        self.group_sizes = np.bincount(runs.membership[0], minlength=shape[1])
        self._plays: np.ndarray | None = None

    @abstractmethod
    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Play from round `first` through the last checkpoint, and return what happened."""

    @abstractmethod
    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""

    @abstractmethod
    def _live_arcs(self) -> Arcs:
        """Return the arcs as they are now, where they can move."""

    @abstractmethod
    def _sum_losses(self) -> np.ndarray:
        """Return each place's regret, added up play by play, as [run, agent]."""

    @abstractmethod
    def turns(self) -> np.ndarray:
        """Return how many plays have been made in each place, as [run, agent]."""

    @abstractmethod
    def means(self) -> np.ndarray:
        """Return the runs' true means now, as [run, arm]."""

    @abstractmethod
    def own_means(self) -> np.ndarray:
        """Return each agent's true means now, as [run, agent, arm]; one may stand for all."""

    @abstractmethod
    def column(self, name: str) -> np.ndarray:
        """Return a column of the table of agents, as [run, agent, …]. It needs some module."""

    @abstractmethod
    def reports(self) -> dict[str, np.ndarray]:
        """Return what the modules have for measures to read, by name."""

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
        """Return each place's total reward, as [run, agent]."""

    @abstractmethod
    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm, at its mean, to all counts. It serves only for timing."""

    @property
    def longest_stretch(self) -> int:
        """Return the most rounds to play at once, so that memory does not grow with them."""
        setting, (runs, groups, arms) = self.setting, self.group_plays.shape
        in_a_round = runs * groups * (arms if setting.has("moves_means") else 1)
        if every := setting.arcs_move_every:
            in_a_round = max(in_a_round, self.runs.membership.size // (4 * every))
        in_a_round += int(runs * sum(module.cells_per_round() for module in setting.modules))
        return max(1, STRETCH_CELLS // max(128, 4 * in_a_round))

    def revisions(self, first: int, last: int) -> np.ndarray:
        """Return those of some rounds after which a module could move arcs."""
        if not (every := self.setting.arcs_move_every):
            return np.empty(0, int)
        return np.arange(first + -first % every, last + 1, every)

    def advance(self, checkpoints: np.ndarray, history: bool = False) -> Stretch:
        """Play on through the last of `checkpoints`, and return what happened.

        With `history`, every play is kept.
        """
        stretch = self._play(self.round + 1, checkpoints, history)
        self.round, self._plays, self.group_plays = int(checkpoints[-1]), None, stretch.group_plays
        return stretch

    def plays(self) -> np.ndarray:
        """Return the plays of each arm by the agent now in each place, as [run, agent, arm]."""
        if self._plays is None:
            self._plays = self._count_plays()
        return self._plays

    def regret(self) -> np.ndarray:
        """Return each place's regret so far, as [run, agent]."""
        if self.setting.sums_by_play:
            return self._sum_losses()
        return regret_of(self.plays(), self._fixed_gaps[:, None])

    @cached_property
    def _fixed_gaps(self) -> np.ndarray:
        """Return the gaps of the setting's first means, as [run, arm]."""
        return gaps_of(self.setting.bandit.first_means(self.runs.start_keys))

    @cached_property
    def camps(self) -> np.ndarray | None:
        """Return each place's camp, as [run, agent]; None if there are no camps."""
        return self.setting.camps_in(self.runs)

    def traits(self) -> dict[str, np.ndarray]:
        """Return the traits of the agent now in each place, as [run, agent], by name."""
        if not self.setting.has("brings_newcomers"):
            return self.runs.traits
        return dict(
            zip(self.runs.traits, np.moveaxis(self.column("traits"), 2, 0).copy(), strict=True)
        )

    @property
    def arcs_move_every(self) -> int:
        """Return n if arcs can change after every nth round, or 0 if they never do."""
        return self.setting.arcs_move_every

    @property
    def is_clique(self) -> bool:
        """Return whether all watch all throughout, so that `arcs` would be needlessly many."""
        return self.runs.complete and not self.arcs_move_every

    def arcs(self) -> Arcs:
        """Return who watches whom now, as arrays of watchers and watched."""
        return self._live_arcs() if self.arcs_move_every else self.runs.union.arcs()

    def arcs_among(self, there: np.ndarray) -> Arcs:
        """Return those of `arcs` whose two ends are both in a mask of [run, agent]."""
        watcher, watched = self.arcs()
        kept = slice(None) if there.all() else there.ravel()[watcher] & there.ravel()[watched]
        return watcher[kept], watched[kept]

    def arcs_moved(self) -> bool:
        """Return whether the arcs may by now be other than the graphs' own."""
        return bool(self.setting.arcs_move_every and self.round)

    def arc_weights(self) -> np.ndarray | None:
        """Return the weight of each of `arcs`, or None without weights."""
        return self.runs.union.arc_weights()

    def directed(self) -> np.ndarray:
        """Return, for each run, whether its arcs are one-way and not the two ends of edges."""
        directed = self.runs.graphs[0].directed or bool(self.setting.arcs_move_every)
        return np.full(len(self.runs.keys), directed)

    def degrees(self) -> np.ndarray:
        """Return how many agents each one watches now, as [run, agent]. Both must be there."""
        return self._count_ends(0, self.there())

    def followers(self, of_places: bool = False) -> np.ndarray:
        """Return how many watch each agent now, likewise; `of_places`, even where one is empty."""
        return self._count_ends(1, self.there() | of_places)

    def _count_ends(self, end: int, there: np.ndarray) -> np.ndarray:
        """Return how often each agent is one end of an arc between two who are there."""
        if not self.arcs_move_every and there.all():
            return self.runs.followers() if end else self.runs.degrees()
        if self.is_clique:
            return there * (there.sum(axis=1, keepdims=True) - 1)
        return np.bincount(self.arcs_among(there)[end], minlength=there.size).reshape(there.shape)

    def audiences(self) -> np.ndarray:
        """Return `followers`, with −1 for those who are not there."""
        return np.where(self.there(), self.followers(), -1)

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

    def there(self) -> np.ndarray:
        """Return whether each place has an agent now, as [run, agent]."""
        if self.setting.has("changes_players"):
            return self.column("present")
        return np.ones(self.runs.membership.shape, bool)

    def present(self) -> np.ndarray:
        """Return whether each agent is there, and its place has had a play, as [run, agent]."""
        return self.there() & (self.turns() > 0)

    def stayers(self) -> np.ndarray:
        """Return whether each place has had an agent in every round so far, as [run, agent]."""
        is_late = np.array([*(group.first_round > 1 for group in self.setting.groups), False])
        return self.there() & ~is_late[self.runs.seats]

    def watchers(self) -> np.ndarray:
        """Return whether each agent's policy sees neighbours' actions, as [run, agent]."""
        watching = np.array(["actions" in policy.sees() for policy in self.setting.policies])
        return watching[self.runs.membership] & self.there()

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
