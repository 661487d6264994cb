"""Measures whether agents watch those who want what they want."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import SHARE, mean_of
from socialbandits.stats.ranks import ratio
from socialbandits.stats.rounds import SNAPSHOTS, evenly_spaced
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.network_snapshots import left_undrawn
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch


def sides_in(batch: Batch) -> np.ndarray:
    """Return each agent's camp, or without camps its own best arm, as [run, agent]."""
    if batch.camps is not None:
        return batch.camps
    return batch.own_means()[..., : batch.setting.bandit.arms_in(batch.round)].argmax(axis=2)


def watched_alike(batch: Batch, sides: np.ndarray) -> np.ndarray:
    """Return how many each agent watches: on its own side, there by chance, and in all.

    By chance, it would watch any of the others who are there alike. The result is [3, run, agent].
    """
    there, degrees, width = batch.there(), batch.degrees(), sides.max() + 1
    cells = sides + width * np.arange(len(sides))[:, None]
    alike = (np.bincount(cells.ravel(), there.ravel())[cells] - 1) * there
    by_chance = degrees * alike / (there.sum(axis=1, keepdims=True) - 1).clip(1)
    if batch.is_clique:
        return np.array([alike, by_chance, degrees])
    watcher, watched = batch.arcs_among(there)
    stays = sides.ravel()[watcher] == sides.ravel()[watched]
    within = np.bincount(watcher[stays], minlength=sides.size).reshape(sides.shape)
    return np.array([within, by_chance, degrees])


def _rounds_of(condition: Condition) -> np.ndarray:
    """Return the rounds after which it is taken: the last, or all along if arcs can move."""
    if not (condition.setting.arcs_move_every or condition.subclass):
        return np.array([condition.size.rounds])
    return np.union1d(1, evenly_spaced(condition.size.rounds, SNAPSHOTS))


class Homophily(Measure):
    """Measures the share of arcs between agents of like tastes, and what chance would give."""

    order = 3
    heading = "Echo chambers"
    columns: ClassVar = {
        "homophily": Column(
            "The share of arcs that stay within a camp; without camps, that join agents with the "
            "same best arm",
            bounds=SHARE,
            picture="homophily",
            is_reserved=False,
        ),
        "homophily_by_chance": Column(
            "What that share would be if each agent watched as many others at random",
            bounds=SHARE,
            is_reserved=False,
        ),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether agents on a network have camps, or means of their own."""
        setting = condition.setting
        has_arcs = setting.network.kind != "alone" or setting.arcs_move_every or condition.subclass
        return bool(
            setting.agents > 1 and has_arcs and (setting.camps or setting.has("gives_own_means"))
        )

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self.stops = set(_rounds_of(condition).tolist())
        self._shares: list[np.ndarray] = []

    def see(self, stretch: Stretch) -> None:
        """Take both shares, if they are due in this round."""
        if self.batch.round in self.stops:
            totals = watched_alike(self.batch, sides_in(self.batch)).sum(axis=2)
            self._shares.append(ratio(totals[:2], totals[2:]))

    def results(self) -> Chunk:
        """Return each run's two shares at the end and over time, and the sides in run 0."""
        results: Chunk = {}
        for name, series in zip(self.columns, np.stack(self._shares, axis=2), strict=True):
            results |= {f"run/{name}": series[:, -1], f"sorting/{name}": series}
        if self.batch.runs.numbers[0] == 0:
            results["first_run/sides"] = sides_in(self.batch)[0].copy()
        return results

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the table of homophily by round, and each agent's side for drawing run 0."""
        rows = [{"round": t} for t in _rounds_of(outcome.condition)]
        for name, series in outcome.named("sorting/").items():
            for row, values in zip(rows, series.T, strict=True):
                row |= mean_of(cls.columns[name].sample(values)).columns(name)
        tables = {"homophily": pd.DataFrame(rows)}
        if "example/arcs" in outcome.arrays:
            sides, camps = outcome.arrays["first_run/sides"], outcome.condition.setting.camps
            names = [f"camp {camps[side]}" if camps else f"best arm {side}" for side in sides]
            tables["example_nodes"] = pd.DataFrame({"side": names})
        return tables

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figures of homophily, and of run 0's network by camp."""
        if not (points := records.points_in("homophily")):
            return
        from socialbandits.study.figures.camps import camps_figure, homophily_figure

        yield Picture("homophily", "Homophily", homophily_figure(records), shows=("homophily",))
        if drawn := [point for point in records.points_in("example_nodes") if point in points]:
            text = "A camp’s leader is the agent whom the largest share of its members watch."
            text += left_undrawn(drawn, points)
            figure = camps_figure(records, drawn)
            yield Picture("camps", "The network by camp", figure, text, ("homophily",))

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the column to print beside regret, if the network can sort itself."""
        moves = any(records.conditions[x]["arcs_move"] for x in records.points_in("homophily"))
        return ["homophily"] if moves else []
