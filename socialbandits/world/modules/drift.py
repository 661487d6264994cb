"""Means that drift, or are drawn afresh."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.core.randomness import MEANS, fold, normal, uniform
from socialbandits.world.module import START, Module, Rating, Step
from socialbandits.world.reward_ranges import reflected
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World, note_moved

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Wander(NamedTuple):
    """Holds how the means move, and the range within which they stay."""

    key: np.ndarray  # [run]
    redraw: float
    drift: float
    low: float
    high: float


def drift_means(state: Wander, world: World, _: Any, t: int) -> None:
    """Move or redraw the mean of each arm that has been launched, after the first round."""
    means = world.means
    for run in range(means.runs if t > 1 else 0):
        round_key, has_moved = fold(state.key[run], t), state.drift > 0.0
        for arm in range(means.launched[0]):
            key = fold(round_key, arm)
            if state.redraw > 0.0 and uniform(fold(key, 1)) < state.redraw:
                means.mean[run, arm], has_moved = uniform(fold(key, 2)), True
            elif state.drift > 0.0:
                moved = means.mean[run, arm] + state.drift * normal(key)
                means.mean[run, arm] = reflected(moved, state.low, state.high)
        if has_moved:
            note_moved(means, run, t)


class Drift(Module):
    """Moves the means before every round after the first."""

    moves_means = wanders = True

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        return cls(setting) if setting.bandit.drifts else None

    def steps(self) -> list[Step | Rating]:
        return [Step(START, drift_means)]

    def start(self, runs: Runs, world: World) -> Wander:
        bandit = self.setting.bandit
        terms = map(float, (bandit.redraw, bandit.drift, *bandit.reward_range))
        return Wander(fold(runs.keys, MEANS), *terms)
