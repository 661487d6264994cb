"""Sums plays and regret by age, where agents come at different times."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.world.mind import NO_ARM
from socialbandits.world.module import END, Module, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting

# An agent's age is 1 in its first round. Each band ends at one of these: 1, 2, 3, 4, 6, 8, 12 …
OLDEST = np.unique([1, *(size << power for size in (2, 3) for power in range(31))])


class ByAge(NamedTuple):
    """Holds the learners' plays and regret, as [run, founders or newcomers, band of ages]."""

    oldest: np.ndarray  # [band]
    is_learner: np.ndarray  # [agent]
    run: np.ndarray  # [agent]
    band: np.ndarray  # [agent]
    plays: np.ndarray
    regret: np.ndarray


def count_by_age(state: ByAge, world: World, agents: Any, t: int) -> None:
    """Add each learner's play in round t to the band of its age."""
    table = world.agents
    for agent in agents:
        born = table.born[agent]
        band = 0 if born == t else state.band[agent]
        band += t - born >= state.oldest[band]
        state.band[agent] = band
        if state.is_learner[agent]:
            cell = state.run[agent], np.uint8(born > 1), np.uint8(band)
            state.plays[cell] += table.action[agent] != NO_ARM
            state.regret[cell] += table.loss[agent]


class Ages(Module):
    """Keeps the sums from which regret by age is reported."""

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        return cls(setting) if setting.has("brings_newcomers") else None

    def steps(self) -> list[Step | Rating]:
        return [Step(END, count_by_age)]

    def start(self, runs: Runs, world: World) -> ByAge:
        is_learner = ~np.array([policy.scripted for policy in self.setting.policies])
        run = np.repeat(np.arange(len(runs.keys), dtype=np.uint32), self.setting.agents)
        shape = len(runs.keys), 2, len(OLDEST)
        band, plays = np.zeros(len(run), np.uint8), np.zeros(shape, np.int64)
        return ByAge(OLDEST, is_learner[runs.membership].ravel(), run, band, plays, np.zeros(shape))

    def report(self, state: ByAge, world: World) -> dict[str, np.ndarray]:
        return {"plays_by_age": state.plays, "regret_by_age": state.regret}
