"""How a new arm spreads: who adopts it, when, and from whom."""

from collections.abc import Iterator
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import mean_of
from socialbandits.analysis.prediction import can_predict, prediction_table
from socialbandits.analysis.records import Records
from socialbandits.analysis.rounds import evenly_spaced
from socialbandits.measures.contract import Column, Measure, Picture
from socialbandits.measures.outcome import Chunk, Outcome
from socialbandits.scenario.study import Condition
from socialbandits.world.arms import NewArm
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.revising import NOBODY

_NEVER = 2**31 - 1
_POINTS = 100  # on the curve of adoption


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


class Adoption(Measure):
    order = 4
    heading = "The new arm"
    columns: ClassVar = {
        "adopters": Column(
            "The share of agents who end as adopters: the new arm took most of their latest plays",
            is_share=True,
            picture="adoption",
        ),
        "viral": Column(
            "The share of runs that end with at least half the agents playing mostly the new arm",
            is_share=True,
            picture="adoption",
        ),
        "time_to_half": Column(
            "Rounds from the launch until half the agents play mostly the new arm, in the runs "
            "where they ever do",
            picture="adoption",
        ),
        "structural_virality": Column("The mean distance within the largest tree of adoption"),
        "adopted_round": Column("When the agent first became an adopter", of_agents=True),
        "parent": Column(
            "The earlier adopter among its neighbours who had played the arm most",
            of_agents=True,
            names_an_agent=True,
        ),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        return condition.setting.bandit.new_arm is not None

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        everyone, rounds = batch.runs.membership.size, self.rounds
        self._new_arm = cast(NewArm, batch.setting.bandit.new_arm)
        self._shape = batch.runs.membership.shape
        self.stops = {self._new_arm.round - 1}
        if every := batch.arcs_move_every:  # so that one set of arcs holds throughout a stretch
            self.stops |= set(range(0, rounds, every))
        self._arcs = None if batch.runs.complete and not every else batch.arcs()
        self._recent = np.zeros((min(self._new_arm.window, rounds), everyone), np.int8)
        self._in_window = np.zeros(everyone, np.int32)
        self._plays = np.zeros(everyone, np.int32)
        self._adopted = np.full(everyone, _NEVER)
        self._parent = np.full(everyone, NOBODY)
        self._half_round = np.full(self._shape[0], np.nan)
        self._times = evenly_spaced(rounds, _POINTS, self._new_arm.round)
        self._shares: list[np.ndarray] = []

    def wants_history(self) -> bool:
        return self.batch.round + 1 >= self._new_arm.round

    def see(self, stretch: Stretch) -> None:
        if self.batch.round >= self._new_arm.round:
            new = stretch.actions == self.batch.setting.bandit.first_arms
            self._follow(new.reshape(len(new), -1).view(np.int8))
        if self.batch.arcs_move_every:
            self._arcs = self.batch.arcs()

    def _follow(self, played: np.ndarray) -> None:
        rounds = np.arange(self.batch.round - len(played), self.batch.round) + 1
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
        self._find_parents(fresh & ~self.batch.runs.knowers.ravel(), plays, rounds[0])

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

    def results(self) -> Chunk:
        share = np.concatenate(self._shares).T
        adopted, parent = self._adopted.reshape(self._shape), self._parent.reshape(self._shape)
        virality = [
            structural_virality(parents, np.argsort(when, kind="stable")[: (when < _NEVER).sum()])
            for parents, when in zip(parent, adopted, strict=True)
        ]
        return {
            "adoption/adopters": share,
            "run/adopters": share[:, -1],
            "run/viral": share[:, -1] >= 0.5,
            "run/time_to_half": self._half_round - self._new_arm.round + 1,
            "run/structural_virality": np.array(virality),
            "agent/adopted_round": np.where(adopted < _NEVER, adopted, np.nan),
            "agent/parent": parent.astype(np.int32),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        launch = cast(NewArm, outcome.condition.setting.bandit.new_arm).round
        rounds = evenly_spaced(outcome.condition.size.rounds, _POINTS, launch)
        shares, viral = outcome.arrays["adoption/adopters"].T, outcome.arrays["run/viral"]
        adoption = pd.DataFrame(
            {"round": t} | mean_of(share).columns("adopters") | {"median": np.median(share)}
            for t, share in zip(rounds, shares, strict=True)
        )
        if can_predict(viral):
            return {"adoption": adoption, "prediction": prediction_table(rounds, shares, viral)}
        notices.append("no prediction is scored, as that needs 5 viral runs and 5 others")
        return {"adoption": adoption}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        if "adoption" in records.tables:
            from socialbandits.plots.adoption import adoption_figure

            text = "An adopter has given the new arm most of its latest plays."
            if "prediction" in records.tables:
                text += (
                    " Skill is how well early adoption foretells a viral run: 0 is no better than "
                    "the base rate, and 1 is perfect. It needs 5 viral runs and 5 others."
                )
            yield Picture("adoption", "Adoption of the new arm", adoption_figure(records), text)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        return ["viral"]

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        return ["viral", "time_to_half"] if "adoption" in records.tables else []
