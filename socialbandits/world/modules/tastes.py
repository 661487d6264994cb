"""Means that differ between agents: by their tastes, or because their group has its own."""

from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.core.randomness import TASTES, fold, normal
from socialbandits.errors import located, require
from socialbandits.world.module import CHOICE, Module, Rating, Step
from socialbandits.world.reward_ranges import covers, reflected, shown
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World, note_moved
from socialbandits.world.tastes import OF_AGENTS, OF_CAMPS, Tastes

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Likings(NamedTuple):
    """Holds what sets each agent's means apart from those of its run."""

    sd: float
    low: float
    high: float
    given: np.ndarray  # [group, arm]: its own means; NaN where it has the run's
    run: np.ndarray  # [agent]
    group: np.ndarray  # [agent]
    has_camps: bool  # or else each agent has tastes of its own
    key: np.ndarray  # [agent]: of the first tastes in its place
    later_key: np.ndarray  # [agent]: of newcomers' tastes, which parallel worlds do not share
    taste: np.ndarray  # [agent, arm]


def set_own_means(state: Likings, world: World, agents: Any, t: int) -> None:
    """Give newcomers their tastes, and renew the rows of all whose tastes or run's means moved."""
    table, means = world.agents, world.means
    for agent in agents:
        is_new, run = table.born[agent] == t, state.run[agent]
        if is_new:
            is_fresh = t > 1 and not state.has_camps
            key = fold(state.later_key[agent], t) if is_fresh else state.key[agent]
            for arm in range(state.taste.shape[1]):
                state.taste[agent, arm] = state.sd * normal(fold(key, arm))
        if is_new or means.moved[run] == t:
            row = table.row[agent]
            for arm in range(means.launched[0]):
                own = state.given[state.group[agent], arm]
                mean = (means.mean[run, arm] if isnan(own) else own) + state.taste[agent, arm]
                means.mean[row, arm] = reflected(mean, state.low, state.high)
            note_moved(means, row, t)


class OwnMeans(Module):
    """Gives each agent a row of means, from a bandit's `tastes` and a group's `means`."""

    gives_own_means = True

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        module = cls(setting)
        for group in setting.groups:
            if group.means is not None:
                with located(f'group "{group.name}"'):
                    module._check_means(group.means)
        if not (module._tastes.sd or any(group.means for group in setting.groups)):
            return None
        require(
            setting.bandit._follows_means(),
            f"{setting.bandit.kind} arms pay the same whatever an agent's means are, so agents "
            "cannot have tastes or means of their own; use arms such as bernoulli or beta",
        )
        return module

    @property
    def _tastes(self) -> Tastes:
        return self.setting.bandit.tastes or Tastes(0.0)

    def _check_means(self, means: tuple[float, ...]) -> None:
        """Raise `InputError` unless a group's means suit the arms."""
        bandit = self.setting.bandit
        with_new = f", or {bandit.all_arms} with the new arm" if bandit.new_arm else ""
        require(
            len(means) in (bandit.first_arms, bandit.all_arms),
            f"group.means lists {len(means)}; give {bandit.first_arms}, one for each arm{with_new}",
        )
        require(
            covers(bandit.reward_range, (min(means), max(means))),
            f"group.means is {list(means)}; {bandit.kind} arms need means in "
            f"{shown(bandit.reward_range)}",
        )

    def steps(self) -> list[Step | Rating]:
        return [Step(CHOICE, set_own_means)]

    def start(self, runs: Runs, world: World) -> Likings:
        bandit, groups, agents = self.setting.bandit, self.setting.groups, self.setting.agents
        given = np.full((len(groups) + 1, bandit.all_arms), np.nan)
        for row, group in zip(given, groups, strict=False):
            row[: len(group.means or ())] = group.means or ()
        first = fold(runs.start_keys, TASTES)[:, None]
        if (camps := self.setting.camps_in(runs)) is not None:
            keys = fold(fold(first, OF_CAMPS), camps)
        else:
            keys = fold(fold(first, OF_AGENTS), np.arange(agents))
        return Likings(
            sd=float(self._tastes.sd),
            low=float(bandit.reward_range[0]),
            high=float(bandit.reward_range[1]),
            given=given,
            run=np.repeat(np.arange(len(first), dtype=np.uint32), agents),
            group=runs.seats.ravel(),
            has_camps=camps is not None,
            key=keys.ravel(),
            later_key=fold(runs.agent_keys(TASTES), -1).ravel(),
            taste=np.zeros((keys.size, bandit.all_arms)),
        )

    def notices(self) -> list[str]:
        bandit = self.setting.bandit
        return [
            f'group "{group.name}" keeps its own means, however those of the bandit move'
            for group in self.setting.groups
            if group.means and (bandit.changes or bandit.drifts)
        ]

    def bytes_per_run(self) -> float:
        return 24 * self.setting.agents * self.setting.bandit.all_arms
