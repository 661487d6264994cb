"""Measures how many watch each agent and each group, at the start and at the end."""

from typing import ClassVar

import numpy as np

from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import FROM_ZERO
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch


class FollowerCounts(Measure):
    """Measures how many an agent watches, and how many watch it at the start and at the end."""

    order = 3
    heading = "Audience"
    columns: ClassVar = {
        "mean_watched": Column(
            "How many others an agent watches after the last round", bounds=FROM_ZERO
        ),
        "mean_followers": Column("How many watch an agent after the last round", bounds=FROM_ZERO),
        "mean_followers_at_start": Column(
            "How many watched an agent before round 1", bounds=FROM_ZERO
        ),
    }

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self._at_start = batch.followers(of_places=True)

    def results(self) -> Chunk:
        """Return each group's totals of watched agents and followers, and each agent's at first."""
        counts = (self.batch.degrees(), self.batch.followers(), self._at_start)
        sums = {
            f"group/{name}": self.batch.sum_by_group(each.astype(float))
            for name, each in zip(self.columns, counts, strict=True)
        }
        return sums | {"agent/followers_at_start": self._at_start.astype(np.int32)}

    @classmethod
    def of_groups(cls, outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
        """Return each run's mean counts of watched agents and of followers, among some groups."""
        if outcome.condition.setting.agents == 1:
            return {}
        return {name: outcome.per_agent(name, groups) for name in cls.columns}

    @classmethod
    def is_reported(cls, records: Records) -> bool:
        """Return whether the arcs of any condition move, so that the counts are worth a table."""
        return any(each["arcs_move"] for each in records.conditions)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return `mean_followers` as a column to print beside regret, if it ever changed."""
        summary = records.tables["summary"]
        if "mean_watched" not in summary:  # a lone agent has no such columns
            return []
        moved = (summary["mean_followers"] - summary["mean_followers_at_start"]).abs() > 0
        return ["mean_followers"] if moved.any() else []
