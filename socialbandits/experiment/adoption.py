"""How a new arm spreads: who adopts it, when, and from whom."""

from typing import cast

import numpy as np

from socialbandits.bandits import NewArm
from socialbandits.experiment.ledger import Ledger, Meter, evenly_spaced
from socialbandits.setting import Stretch

NOBODY = -1
_NEVER = 2**31 - 1


def adoption_rounds(launch: int, rounds: int) -> np.ndarray:
    return evenly_spaced(rounds, 100, launch)


def structural_virality(parent: np.ndarray, order: np.ndarray) -> float:
    """The mean distance between nodes of the largest tree; parents come first in `order`."""
    parents, nodes = parent.tolist(), order.tolist()
    size = dict.fromkeys(nodes, 1)
    root: dict[int, int] = {}
    for node in reversed(nodes):
        if parents[node] != NOBODY:
            size[parents[node]] += size[node]
    for node in nodes:
        root[node] = node if parents[node] == NOBODY else root[parents[node]]
    largest = max(nodes, key=size.__getitem__, default=None)
    if largest is None or (count := size[largest]) < 2:
        return np.nan
    # The edge above a subtree lies on every path that leaves it.
    paths = sum(size[node] * (count - size[node]) for node in nodes if root[node] == largest)
    return paths / (count * (count - 1) / 2)


class AdoptionMeter(Meter):
    def __init__(self, ledger: Ledger, rounds: int) -> None:
        super().__init__(ledger, rounds)
        setting, everyone = ledger.setting, ledger.runs.membership.size
        self._new_arm = cast(NewArm, setting.bandit.new_arm)
        self._shape = ledger.runs.membership.shape
        self.stops = {self._new_arm.round - 1}
        if setting.rewiring:  # so that one set of arcs holds throughout a stretch
            self.stops |= set(range(0, rounds, setting.rewiring.every))
        self._clique = ledger.runs.graphs[0].complete and not setting.rewiring
        self._arcs = None if self._clique else ledger.arcs()
        self._recent = np.zeros((min(self._new_arm.window, rounds), everyone), np.int8)
        self._in_window = np.zeros(everyone, np.int32)
        self._plays = np.zeros(everyone, np.int32)
        self._adopted = np.full(everyone, _NEVER)
        self._parent = np.full(everyone, NOBODY)
        self._half_round = np.full(self._shape[0], np.nan)
        self._times = adoption_rounds(self._new_arm.round, rounds)
        self._shares: list[np.ndarray] = []

    def wants_history(self) -> bool:
        return self.ledger.round + 1 >= self._new_arm.round

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        if self.ledger.round >= self._new_arm.round:
            new = stretch.actions == self.ledger.setting.bandit.first_arms
            self._follow(new.reshape(len(new), -1).view(np.int8))
        if self.ledger.setting.rewiring:
            self._arcs = self.ledger.arcs()

    def _follow(self, played: np.ndarray) -> None:
        rounds = np.arange(self.ledger.round - len(played), self.ledger.round) + 1
        both = np.concatenate([self._recent, played])
        in_window = self._in_window + np.cumsum(played - both[: len(played)], 0, np.int32)
        plays = self._plays + np.cumsum(played, 0, np.int32)
        self._recent, self._in_window, self._plays = both[len(played) :], in_window[-1], plays[-1]
        adopter = 2 * in_window > self._new_arm.window
        share = adopter.reshape(len(played), *self._shape).mean(axis=2)
        self._shares.append(share[np.isin(rounds, self._times)])
        reached = np.isnan(self._half_round) & (share >= 0.5).any(axis=0)
        self._half_round[reached] = rounds[(share >= 0.5).argmax(axis=0)][reached]
        fresh = adopter.any(axis=0) & (self._adopted == _NEVER)
        self._adopted[fresh] = rounds[adopter.argmax(axis=0)][fresh]
        self._find_parents(fresh & ~self.ledger.runs.knowers.ravel(), plays, rounds[0])

    def _find_parents(self, orphans: np.ndarray, plays: np.ndarray, first: int) -> None:
        """Ties in plays go to the earlier adopter, and then to the lower number."""
        adopted = self._adopted
        child, other = self._arcs or self._clique_arcs(orphans, plays, first)
        eligible = orphans[child] & (adopted[other] < adopted[child])
        child, other = child[eligible], other[eligible]
        order = np.lexsort((other, adopted[other], -plays[adopted[child] - first, other], child))
        children, best = np.unique(child[order], return_index=True)
        self._parent[children] = other[order][best] % self._shape[1]

    def _clique_arcs(self, orphans: np.ndarray, plays: np.ndarray, first: int) -> tuple:
        """In a clique, all who adopt in one round have the same parent: list only that arc."""
        child, adopted = np.flatnonzero(orphans), self._adopted.reshape(self._shape)
        other, agents = child.copy(), self._shape[1]
        for t in np.unique(self._adopted[child]):
            merit = plays[t - first].reshape(self._shape) * np.int64(2**32) - adopted
            best = np.where(adopted < t, merit, -1).argmax(axis=1)
            now = self._adopted[child] == t
            other[now] = child[now] // agents * agents + best[child[now] // agents]
        return child, other

    def results(self) -> dict[str, np.ndarray]:
        share = np.concatenate(self._shares).T
        adopted, parent = self._adopted.reshape(self._shape), self._parent.reshape(self._shape)
        virality = [
            structural_virality(parents, np.argsort(when, kind="stable")[: (when < _NEVER).sum()])
            for parents, when in zip(parent, adopted, strict=True)
        ]
        return {
            "series/adopters": share,
            "run/adopters": share[:, -1],
            "run/viral": share[:, -1] >= 0.5,
            "run/time_to_half": self._half_round - self._new_arm.round + 1,
            "run/structural_virality": np.array(virality),
            "agent/adopted_round": np.where(adopted < _NEVER, adopted, np.nan),
            "agent/parent": parent.astype(np.int32),
        }
