"""Days off: in each round an agent plays only with some chance."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.core.randomness import ACTIVITY, fold, uniform
from socialbandits.errors import located, require
from socialbandits.world.drawn_values import extremes, read_attribute
from socialbandits.world.draws import Draw, as_draw
from socialbandits.world.module import CHOICE, Module, Rating, Step
from socialbandits.world.rates import checked_rate
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting

_FOR_ALL = -1


class Chances(NamedTuple):
    """Holds the chance of playing: one for all, or else the trait that gives each its own."""

    key: np.ndarray  # [agent]
    trait: int
    chance: float


def pick_players(state: Chances, world: World, agents: Any, t: int) -> None:
    """Let each agent who is present play in round t, with its chance."""
    table = world.agents
    for agent in agents:
        chance = state.chance if state.trait == _FOR_ALL else table.traits[agent, state.trait]
        table.playing[agent] &= uniform(fold(state.key[agent], t)) < chance


class Activity(Module):
    """Lets agents play in only some rounds. They see their neighbours in all."""

    key = "activity"
    changes_players = True

    def __init__(self, setting: "Setting", chance: float | Draw) -> None:
        super().__init__(setting)
        self._chance = chance

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        given = setting.rules.get(cls.key, 1)
        if not isinstance(given, Draw | Mapping):
            return cls(setting, float(given)) if checked_rate(cls.key, given) < 1 else None
        with located(cls.key):
            draw = as_draw(given)
            graph = setting.network.sample
            _check_range(read_attribute(draw, graph, True) if draw.attribute else extremes(draw))
        require(
            setting.traits.get(cls.key, draw) == draw,
            f'activity is drawn, and a trait is named "{cls.key}" too; rename the trait',
        )
        return cls(setting, draw)

    def steps(self) -> list[Step | Rating]:
        return [Step(CHOICE, pick_players)]

    def start(self, runs: Runs, world: World) -> Chances:
        keys = runs.agent_keys(ACTIVITY).ravel()
        if not isinstance(self._chance, Draw):
            return Chances(keys, _FOR_ALL, self._chance)
        with located(self.key):  # each run may have a graph of its own
            _check_range(runs.traits[self.key])
        return Chances(keys, list(runs.traits).index(self.key), 0.0)

    def traits(self) -> dict[str, Draw]:
        return {self.key: self._chance} if isinstance(self._chance, Draw) else {}

    def notices(self) -> list[str]:
        return ["activity is 0, so nobody ever plays"] if self._chance == 0 else []


def _check_range(values: Any) -> None:
    """Raise `InputError` unless all these chances are from 0 to 1."""
    low, high = (
        end * np.inf if abs(end) > 1e200 else end for end in (np.min(values), np.max(values))
    )
    require(
        low >= 0 and high <= 1,
        f"it can be from {low:g} to {high:g}, and a chance must be from 0 to 1; narrow the draw, "
        'give it link = "logistic", or rescale the attribute',
    )
