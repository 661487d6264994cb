"""Newcomers who take the places of agents, at random."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.core.randomness import TURNOVER, fold, uniform
from socialbandits.world.module import ENTRY, Module, Rating, Step
from socialbandits.world.rates import checked_rate
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Newcomers(NamedTuple):
    """Holds the chance of being replaced, and the drawn traits of those who are soon to come.

    Compiled code cannot draw a trait, so `prepare` lists them, by place and then by round.
    """

    chance: float
    key: np.ndarray  # [agent]
    group: np.ndarray  # [agent]
    next_row: np.ndarray  # [agent]: the row of `traits` that is next for its place
    traits: np.ndarray  # [newcomer, trait]; it has no rows if no trait is drawn


def is_replaced(key: Any, t: Any, chance: float) -> Any:
    """Return whether the agent in a place is replaced before round t."""
    return (t > 1) & (uniform(fold(key, t)) < chance)


def replace_agents(state: Newcomers, world: World, agents: Any, t: int) -> None:
    """Replace each agent by a newcomer, with the chance of turnover."""
    table = world.agents
    for agent in agents:
        if is_replaced(state.key[agent], t, state.chance):
            row = state.next_row[agent]
            state.next_row[agent] += 1
            if table.present[agent] and table.born[agent] < t:
                table.born[agent] = t
                for trait in range(state.traits.shape[1] if len(state.traits) else 0):
                    table.traits[agent, trait] = state.traits[row, trait]


class Turnover(Module):
    """Replaces agents by newcomers, who have blank minds and fresh traits."""

    key = "turnover"
    changes_players = brings_newcomers = redraws_traits = True

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        return cls(setting) if checked_rate(cls.key, setting.rules.get(cls.key, 0)) else None

    def steps(self) -> list[Step | Rating]:
        return [Step(ENTRY, replace_agents)]

    def start(self, runs: Runs, world: World) -> Newcomers:
        keys, chance = runs.agent_keys(TURNOVER).ravel(), float(self.setting.rules[self.key])
        traits = world.agents.traits[:0].copy()
        return Newcomers(chance, keys, runs.membership.ravel(), np.zeros_like(keys), traits)

    def prepare(
        self, state: Newcomers, world: World, first: int, last: int
    ) -> tuple[Newcomers, World]:
        if not self.setting.differences.drawn:
            return state, world
        rounds = np.arange(first, last + 1)
        place, when = np.nonzero(is_replaced(state.key[:, None], rounds, state.chance))
        keys = fold(fold(state.key[place], rounds[when]), 0)
        traits = self.setting.differences.afresh(
            world.agents.traits[place], keys, state.group[place]
        )
        next_row = np.searchsorted(place, np.arange(len(state.key)))
        return state._replace(next_row=next_row, traits=traits), world

    def cells_per_round(self) -> float:
        differences = self.setting.differences
        return bool(differences.drawn) * self.setting.agents * (1 + len(differences.names))
