"""Snapshots of run 0, from which the report draws the network."""

import numpy as np

from socialbandits.experiment.emergence import SNAPSHOTS
from socialbandits.experiment.ledger import Ledger, Meter, evenly_spaced
from socialbandits.setting import Stretch

MOST_AGENTS, MOST_EDGES = 400, 20_000  # a larger drawing is slow to lay out and shows little


class PortraitMeter(Meter):
    def __init__(self, ledger: Ledger, rounds: int) -> None:
        super().__init__(ledger, rounds)
        setting = ledger.setting
        self._agents = setting.agents
        moving = setting.rewiring or setting.bandit.new_arm or setting.bandit.changes
        self._times = evenly_spaced(rounds, SNAPSHOTS if moving else 1)
        self.stops = set(self._times.tolist())
        self._arcs = [self._arcs_now()]
        self._plays = [np.zeros((self._agents, setting.bandit.all_arms), int)]

    def _arcs_now(self) -> np.ndarray:
        arcs = np.array(self.ledger.arcs())
        arcs = arcs[:, arcs[0] < self._agents]
        return arcs[:, np.lexsort(arcs[::-1])]

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        if self.ledger.round in self.stops:
            self._plays.append(self.ledger.plays()[0])
            if self.ledger.setting.rewiring:
                self._arcs.append(self._arcs_now())

    def results(self) -> dict[str, np.ndarray]:
        return {
            "example/rounds": self._times,
            "example/arcs": np.array(self._arcs),  # at the start, then at each time if they move
            "example/arm": np.diff(self._plays, axis=0).argmax(axis=2),
        }
