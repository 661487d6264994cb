"""An arm that is launched midway, and word of it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np

from socialbandits.errors import located, require
from socialbandits.world.bandit import NewArm
from socialbandits.world.module import CHOICE, START, Module, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World, note_moved, watched_by

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class News(NamedTuple):
    """Holds the new arm's number, launch and mean, and who is told of it."""

    arm: int
    round: int
    mean: float
    is_told: np.ndarray  # [agent]


def launch(state: News, world: World, _: Any, t: int) -> None:
    """Put the new arm on offer, if this is its round."""
    means = world.means
    if t == state.round and means.launched[0] == state.arm:
        means.launched[0] += 1
        for run in range(means.runs):
            means.mean[run, state.arm] = state.mean
            note_moved(means, run, t)


def spread_word(state: News, world: World, agents: Any, t: int) -> None:
    """Make the launched arm known to those who are told of it, or have seen it played."""
    if t < state.round:
        return
    for agent in agents:
        if world.agents.arms[agent] == state.arm and (
            state.is_told[agent] or watched_by(world, agent, state.arm) > 0
        ):
            world.agents.arms[agent] += 1


class Launch(Module):
    """Launches a bandit's `new_arm`."""

    moves_means = True

    def __init__(self, setting: "Setting") -> None:
        super().__init__(setting)
        self._new_arm = cast(NewArm, setting.bandit.new_arm)
        self.begins = self._new_arm.round

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        if not (new_arm := setting.bandit.new_arm):
            return None
        with located("bandit.new_arm"):
            told = new_arm.size(setting.network.sample)
            require(
                1 <= told <= setting.agents,
                f"{told} agents would know it at first; choose from 1 to {setting.agents}",
            )
        return cls(setting)

    def steps(self) -> list[Step | Rating]:
        return [Step(START, launch), Step(CHOICE, spread_word)]

    def start(self, runs: Runs, world: World) -> News:
        new_arm, arm = self._new_arm, self.setting.bandit.first_arms
        state = News(arm, new_arm.round, float(new_arm.mean), new_arm._knowers(runs).ravel())
        launch(state, world, (), 1)  # so that the means of round 1 can be read before it
        return state

    def report(self, state: News, world: World) -> dict[str, np.ndarray]:
        return {"is_told": state.is_told.reshape(world.means.runs, -1)}

    def attributes(self) -> set[str]:
        return set(self._new_arm.where or ())

    def brought_forward(self) -> "Setting":
        bandit = replace(self.setting.bandit, new_arm=replace(self._new_arm, round=1))
        return replace(self.setting, bandit=bandit)
