"""Imperfect sight: what passes along an arc when looks are missed, mistaken or late."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np

from socialbandits.core.limits import check_memory
from socialbandits.core.randomness import OBSERVATION, below, fold, uniform
from socialbandits.errors import require
from socialbandits.world.mind import NO_ARM
from socialbandits.world.module import END, SIGHT, Module, Rating, Step
from socialbandits.world.observation import NO_SHARING, Observation
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Looks(NamedTuple):
    """Holds how well agents look, and the actions that are yet to be seen."""

    chance: float
    error: float
    key: np.ndarray  # [agent]
    number: np.ndarray  # [agent]: within its run
    past: np.ndarray  # [round modulo the delay, agent]


def look(state: Looks, world: World, agents: Any, t: int) -> None:
    """Set what each agent's arcs hold: the true action, a mistaken one, or still the old one."""
    table, arcs, delay = world.agents, world.arcs, len(state.past)
    if t <= delay:
        return
    then = t % delay if delay else 0
    for agent in agents:
        is_new, degree = table.born[agent] == t, arcs.degree[agent] * table.present[agent]
        for arc in range(arcs.first[agent], arcs.first[agent] + degree):
            other = np.uint32(arcs.watched[arc])
            key = fold(fold(state.key[agent], state.number[other]), t)
            action = state.past[then, other] if delay else table.action[other]
            if action != NO_ARM and state.error > 0.0 and uniform(fold(key, 0)) < state.error:
                action = below(fold(key, 1), table.arms[agent])
            held = NO_ARM if is_new else arcs.held[arc]
            arcs.held[arc] = action if uniform(key) < state.chance else held


def hold_back(state: Looks, world: World, agents: Any, t: int) -> None:
    """Keep round t's actions, in place of those that have just been seen."""
    now = t % len(state.past)
    for agent in agents:
        state.past[now, agent] = world.agents.action[agent]


class ImperfectSight(Module):
    """Stands between actions and those who watch them, as an `Observation` says."""

    is_channel = True

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        if not setting.observation or setting.observation.is_perfect:
            return None
        require(not setting.sees("rewards"), NO_SHARING)
        return cls(setting)

    @property
    def _given(self) -> Observation:
        return cast(Observation, self.setting.observation)

    def steps(self) -> list[Step | Rating]:
        return [Step(SIGHT, look), *([Step(END, hold_back)] if self._given.delay else [])]

    def start(self, runs: Runs, world: World) -> Looks:
        given, keys = self._given, runs.agent_keys(OBSERVATION).ravel()
        self._check_memory(len(runs.keys))
        number, past = np.arange(len(keys)) % self.setting.agents, (given.delay, len(keys))
        return Looks(
            float(given.chance), float(given.error), keys, number, np.zeros(past, np.int16)
        )

    def check_study(self, rounds: int) -> None:
        require(
            self._given.delay < rounds,
            f"observation.delay is {self._given.delay}, so nobody would see anything by the last "
            f"round ({rounds}); lower the delay or play more rounds",
        )
        self._check_memory(1)

    def _check_memory(self, runs: int) -> None:
        """Raise `InputError` unless there is memory for the actions that are yet to be seen."""
        if (needed := runs * self.bytes_per_run()) > 2**24:
            what = f"observation.delay is {self._given.delay}, and holding back so many rounds"
            check_memory(needed, f"{what} of actions", "lower the delay")

    def bytes_per_run(self) -> float:
        return 2 * self.setting.agents * self._given.delay
