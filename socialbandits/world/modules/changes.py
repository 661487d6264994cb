"""Means that change in given rounds."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.world.module import START, Module, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World, note_moved

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Schedule(NamedTuple):
    """Lists each new mean of an arm, in order of their rounds."""

    done: np.ndarray  # one number: how many lie in the past
    round: np.ndarray
    arm: np.ndarray
    mean: np.ndarray


def change_means(state: Schedule, world: World, _: Any, t: int) -> None:
    """Give the arms any new means that hold from round t."""
    means, has_moved = world.means, False
    for change in range(state.done[0], len(state.round)):
        if state.round[change] > t:
            break
        state.done[0] += 1
        for run in range(means.runs if state.round[change] == t else 0):
            means.mean[run, state.arm[change]], has_moved = state.mean[change], True
    for run in range(means.runs if has_moved else 0):
        note_moved(means, run, t)


class Changes(Module):
    """Carries out a bandit's `changes`."""

    moves_means = True

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        return cls(setting) if setting.bandit.changes else None

    def steps(self) -> list[Step | Rating]:
        return [Step(START, change_means)]

    def start(self, runs: Runs, world: World) -> Schedule:
        rows = [
            (change.round, arm, mean)
            for change in self.setting.bandit.changes
            for arm, mean in (
                enumerate(change.means) if change.means else [(change.arm, change.mean)]
            )
        ]
        rounds, arms, means = zip(*rows, strict=True)
        return Schedule(np.zeros(1, int), np.array(rounds), np.array(arms), np.array(means, float))
