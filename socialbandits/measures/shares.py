"""Who plays the best arm, what they earn, and whether they all end on it."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import margin
from socialbandits.analysis.records import Records
from socialbandits.measures.contract import Column, Measure, Picture
from socialbandits.measures.curves import Curve, curve_of
from socialbandits.measures.outcome import Chunk, Outcome
from socialbandits.scenario.study import Condition
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.groups import ALL

_CURVES = ("best_arm_share", "reward")


class Shares(Measure):
    order = 2
    heading = "Outcomes"
    columns: ClassVar = {
        "best_arm_share": Column(
            "The share of agents who play a best arm in the last round",
            is_share=True,
            picture="best-arm-share",
        ),
        "consensus": Column(
            "The share of runs in whose last round all the learners play a best arm", is_share=True
        ),
        "consensus_round": Column(
            "The first round from which all the learners play a best arm to the end, in the runs "
            "where they do"
        ),
    }

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self._share, self._reward = (Curve(name, batch, self.rounds) for name in _CURVES)
        self._last_dissent = np.zeros(batch.group_plays.shape[:2], int)

    def see(self, stretch: Stretch) -> None:
        rounds = np.arange(stretch.first, self.batch.round + 1)
        self._share.add(rounds, stretch.on_best)
        self._reward.add(rounds, stretch.earned)
        self._on_best = stretch.on_best[-1].copy()
        dissent = stretch.on_best[::-1] < self.batch.group_sizes
        latest = self.batch.round - dissent.argmax(axis=0)
        self._last_dissent = np.where(dissent.any(axis=0), latest, self._last_dissent)

    def results(self) -> Chunk:
        return {
            **self._share.results(),
            **self._reward.results(),
            "group/on_best": self._on_best,
            "group/last_dissent": self._last_dissent,
            "agent/last_arm": self.batch.last_arms().astype(np.int16),
        }

    @classmethod
    def of_groups(cls, outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
        columns = {"best_arm_share": outcome.per_agent("on_best", groups)}
        if (learners := groups & outcome.learning).any():
            start = outcome.arrays["group/last_dissent"][:, learners].max(axis=1) + 1
            agreed = start <= outcome.condition.size.rounds
            columns |= {"consensus": agreed, "consensus_round": np.where(agreed, start, np.nan)}
        return columns

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        shown = [place for place, _, _ in outcome.reported_groups()]
        columns: dict[str, np.ndarray] = {}
        for name in _CURVES:
            mean, sd = (each[:, shown].T.ravel() for each in curve_of(outcome, name))
            half = margin(sd, outcome.condition.size.runs)
            columns |= {name: mean, f"{name}_low": mean - half, f"{name}_high": mean + half}
        return {"curves": pd.DataFrame(columns)}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        from socialbandits.plots.series import series_figure

        curves = records.tables["curves"]
        if "best_arm_share" in curves:  # an earlier version's folder lacks it
            rows, label = curves[curves["group"] == ALL], "Share on the best arm"
            figure = series_figure(records, rows, "best_arm_share", label, is_share=True)
            text = "The share of all agents who play an arm with the highest mean in that round."
            yield Picture("best-arm-share", label, figure, text)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        return ["consensus"]
