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
    delay: int
    key: np.ndarray  # [agent]
    number: np.ndarray  # [agent]: within its run
    past: np.ndarray  # [(round − 1) modulo the delay, agent]; it grows with the rounds


def look(state: Looks, world: World, agents: Any, t: int) -> None:
    """Set what each agent's arcs hold: the true action, a mistaken one, or still the old one."""
    table, arcs, delay = world.agents, world.arcs, state.delay
    if t <= delay:
        return
    then = (t - 1) % delay if delay else 0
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
    now = (t - 1) % state.delay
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
        number, past = (
            np.arange(len(keys)) % self.setting.agents,
            np.zeros((0, len(keys)), np.int16),
        )
        return Looks(float(given.chance), float(given.error), given.delay, keys, number, past)

    def prepare(self, state: Looks, world: World, first: int, last: int) -> tuple[Looks, World]:
        if len(state.past) >= min(state.delay, last):
            return state, world
        more = min(state.delay, 2 * last) - len(state.past)
        return state._replace(past=np.pad(state.past, ((0, more), (0, 0)))), world

    def check_study(self, rounds: int) -> None:
        require(
            self._given.delay < rounds,
            f"observation.delay is {self._given.delay}, so nobody would see anything by the last "
            f"round ({rounds}); lower the delay or play more rounds",
        )
        if (needed := self.bytes_per_run()) > 2**24:
            what = f"observation.delay is {self._given.delay}, and holding back so many rounds"
            check_memory(needed, f"{what} of actions", "lower the delay")

    def bytes_per_run(self) -> float:
        return 4 * self.setting.agents * self._given.delay  # two copies, as it grows
