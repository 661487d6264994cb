"""Measures how often a group holds the most followed agent."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import mean_of
from socialbandits.stats.ranks import ratio
from socialbandits.stats.rounds import SNAPSHOTS, evenly_spaced
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.groups import ALL


def shares_of_the_lead(batch: Batch, total: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Return each part's share of a run's most followed agents; NaN if nobody is followed.

    `total` sums values of [run, agent] over each part.
    """
    followers = batch.followers()
    leaders = (followers == followers.max(axis=1, keepdims=True)) & (followers > 0)
    return ratio(total(leaders.astype(int)), leaders.sum(axis=1, keepdims=True))


def _rounds_of(condition: Condition) -> np.ndarray:
    """Return the rounds after which it is taken: the last, or all along under rewiring."""
    return evenly_spaced(
        condition.size.rounds, SNAPSHOTS if condition.setting.arcs_move_every else 1
    )


def _of_any_group(shares: np.ndarray) -> np.ndarray:
    """Return the share of the lead that is not the rest's. The last axis is the groups."""
    return 1 - shares[..., -1]


class Leads(Measure):
    """Measures each group's hold on the lead, at the end and over time."""

    order = 3
    heading = "The lead"
    columns: ClassVar = {
        "leads": Column(
            "The share of runs that end with the most followed agent in the group; for a whole "
            "condition, in any group but the rest",
            is_share=True,
            is_reserved=False,
        )
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the condition has groups, among several agents."""
        return bool(condition.setting.groups) and condition.setting.agents > 1

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self.stops = set(_rounds_of(condition).tolist())
        self._shares: list[np.ndarray] = []

    def see(self, stretch: Stretch) -> None:
        """Take each group's share of the lead, if that is due in this round."""
        if self.batch.round in self.stops:
            self._shares.append(shares_of_the_lead(self.batch, self.batch.sum_by_group))

    def results(self) -> Chunk:
        """Return the shares as [run, step, group], and that of all the groups at the end."""
        shares = np.stack(self._shares, axis=1)
        return {"lead/shares": shares, "run/leads": _of_any_group(shares[:, -1])}

    @classmethod
    def of_groups(cls, outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
        """Return some groups' share of the lead at the end of each run."""
        return {"leads": outcome.arrays["lead/shares"][:, -1, groups].sum(axis=1)}

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return a rewired condition's table of each group's lead by round."""
        if not outcome.condition.setting.arcs_move_every:
            return {}
        shares, rows = outcome.arrays["lead/shares"], []
        for place, name, _ in outcome.reported_groups():
            series = shares[..., place - 1] if place else _of_any_group(shares)
            for t, values in zip(_rounds_of(outcome.condition), series.T, strict=True):
                estimate = mean_of(cls.columns["leads"].sample(values))
                rows.append({"group": name, "round": t} | estimate.columns("leads"))
        return {"leads": pd.DataFrame(rows)}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of the lead by round, if a rewired condition has groups."""
        if "leads" in records.tables:
            from socialbandits.study.figures.series import series_figure

            table = records.tables["leads"]
            listed = [n for n, each in enumerate(records.conditions) if not each["is_added_null"]]
            rows = table[(table["group"] == ALL) & table["point"].isin(listed)]
            figure = series_figure(
                records, rows, "leads", "Runs in which a group leads", is_share=True
            )
            yield Picture("leads", "The lead over time", figure, shows=("leads",))

    @classmethod
    def is_reported(cls, records: Records) -> bool:
        """Return whether the lead can change hands."""
        return "leads" in records.tables

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the column to print beside regret, if the lead can change hands."""
        return ["leads"] if cls.is_reported(records) else []
