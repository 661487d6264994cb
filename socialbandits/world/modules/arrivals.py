"""Groups that arrive late, or leave early."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from socialbandits.errors import require
from socialbandits.world.module import ENTRY, Module, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Stays(NamedTuple):
    """Holds each agent's first round, and the first that it misses, or 0 if it never leaves."""

    arrives: np.ndarray
    leaves: np.ndarray


def come_and_go(state: Stays, world: World, agents: Any, t: int) -> None:
    """Let in the agents who arrive in round t, and let out those who leave."""
    for agent in agents:
        if t == state.arrives[agent]:
            world.agents.present[agent], world.agents.born[agent] = True, t
        if t == state.leaves[agent]:
            world.agents.present[agent] = False


class Arrivals(Module):
    """Keeps each group present from its `arrives` until its `leaves`."""

    changes_players = True

    def __init__(self, setting: "Setting") -> None:
        super().__init__(setting)
        self.begins = max(group.first_round for group in setting.groups)
        self.brings_newcomers = self.begins > 1

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        has_any = any(group.first_round > 1 or group.leaves for group in setting.groups)
        return cls(setting) if has_any else None

    def steps(self) -> list[Step | Rating]:
        return [Step(ENTRY, come_and_go)]

    def start(self, runs: Runs, world: World) -> Stays:
        stays = [(group.first_round, group.leaves or 0) for group in self.setting.groups]
        arrives, leaves = np.array([*stays, (1, 0)])[runs.seats.ravel()].T.copy()
        world.agents.present[:] = arrives == 1
        return Stays(arrives, leaves)

    def check_rounds(self, rounds: int | None) -> None:
        for group in self.setting.groups if rounds else ():
            require(
                group.first_round <= (rounds or 0),
                f'group "{group.name}" arrives in round {group.arrives}, after the last round '
                f"({rounds}); move its arrival or play more rounds",
            )

    def brought_forward(self) -> "Setting":
        groups = (replace(x, arrives=min(2, x.first_round)) for x in self.setting.groups)
        return replace(self.setting, groups=tuple(groups))
