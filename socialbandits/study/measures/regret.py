"""Measures regret over time, regret at the end, and lock-in. The summary is built on these."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import Sample, lower_end, upper_end
from socialbandits.stats.rounds import curve_rounds
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.curves import CurveSums, curve_of
from socialbandits.study.measures.outcome import STAYERS, Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.mind import NO_ARM
from socialbandits.world.regret import gaps_of, least_bad_arm


def locked_in(outcome: Outcome, groups: np.ndarray) -> np.ndarray:
    """Return, for each run, whether under 1% of the groups' late plays were near the best arm.

    It is 1 or 0, and NaN where they had no late play.
    """
    good, late = (outcome.arrays[f"group/{kind}_plays"][:, groups] for kind in ("good", "late"))
    return np.where(late.any(axis=1), 100 * good.sum(axis=1) < late.sum(axis=1), np.nan)


def regret_when_locked_in(means: np.ndarray, plays: Any) -> np.ndarray:
    """Return the regret of so many plays of the least bad of the bad arms, for rows of means."""
    gaps = gaps_of(means)
    arm = least_bad_arm(gaps, gaps.shape[-1])
    return plays * np.take_along_axis(gaps, arm[..., None], axis=-1)[..., 0]


class Regret(Measure):
    """Measures each group's regret by round, each agent's at the end, and lock-in."""

    order = 1

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self._late_after = self.rounds * 9 // 10  # lock-in is judged over the last tenth
        self.stops = {self._late_after}
        self._curve = CurveSums("regret", batch, self.rounds)
        has_lives = batch.setting.has("changes_players")
        self._plays = CurveSums("plays", batch, self.rounds) if has_lives else None
        self._good_plays, self._early_plays = np.zeros((2, *batch.group_plays.shape[:2]), int)

    def see(self, stretch: Stretch) -> None:
        """Add a stretch of rounds to the curve of regret, and count its late plays of good arms."""
        self._curve.add(stretch.checkpoints, stretch.group_regret)
        if self._plays and stretch.playing is not None:
            so_far = stretch.playing.cumsum(axis=0)
            so_far += self.batch.group_plays.sum(axis=2) - so_far[-1]
            self._plays.add(stretch.checkpoints, so_far[stretch.checkpoints - stretch.first])
        self._group_regret = stretch.group_regret[-1].copy()
        if self.batch.round == self._late_after:
            self._early_plays = self.batch.group_plays.sum(axis=2)
        elif self.batch.round > self._late_after:
            self._good_plays += stretch.good_plays

    def results(self) -> Chunk:
        """Return the curve's sums, each group's regret and late plays, and each agent's columns."""
        batch = self.batch
        degrees, plays = batch.degrees(), batch.plays()
        favourite = np.where(plays.any(axis=2), plays.argmax(axis=2), NO_ARM)
        turns = batch.turns() if batch.setting.has("changes_players") else self.rounds
        regret, when_locked_in = batch.regret(), regret_when_locked_in(batch.own_means(), turns)
        return self._curve.results() | {
            **(self._plays.results() if self._plays else {}),
            "group/regret": self._group_regret,
            "group/good_plays": self._good_plays,
            "group/late_plays": batch.group_plays.sum(axis=2) - self._early_plays,
            "regret/added_by_lock_in": batch.sum_by_group(when_locked_in - regret),
            "regret/watch_nobody": (batch.watchers() & (degrees == 0)).sum(axis=1),
            STAYERS: batch.stayers(),
            "agent/group": batch.runs.membership.astype(np.int16),
            "agent/degree": degrees.astype(np.int32),
            "agent/followers": batch.followers().astype(np.int32),
            "agent/regret": regret,
            "agent/favourite_arm": favourite.astype(np.int16),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the tables of regret by round and by degree, noting agents who watch nobody."""
        setting = outcome.condition.setting
        if alone := outcome.arrays["regret/watch_nobody"].mean():
            varies = setting.network.random or np.ptp(outcome.arrays["regret/watch_nobody"])
            on_average = " on average" if varies else ""
            notices.append(
                f"{alone:,.6g} of {setting.agents:,} agents watch nobody{on_average}, "
                "so they have no target (Target-UCB then plays UCB)"
            )
        tables = {"curves": _curves_table(outcome)}
        if setting.agents > 1 and len(outcome.by_degree):
            tables["degrees"] = _degrees_table(outcome)
        return tables

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of regret by degree, if degrees differ and conditions are few."""
        from socialbandits.study.figures.regret import FEWEST_RUNS, MOST_CURVES, degree_figure

        degrees = records.tables.get("degrees")
        has_degrees = degrees is not None and degrees["degree"].nunique() > 1
        if has_degrees and len(records.conditions) <= MOST_CURVES:
            text = (
                "An agent’s degree is how many others it watches after the last round. Degrees "
                f"that occur in fewer than {FEWEST_RUNS} runs are left out, if others are "
                "commoner. So are groups that came late, and agents who left an empty place."
            )
            yield Picture("degree", "Regret by degree", degree_figure(records), text, ("regret",))


def _curves_table(outcome: Outcome) -> pd.DataFrame:
    """Return each group's mean regret by round, with its deviation and interval."""
    (mean, sd, _), runs = curve_of(outcome, "regret"), outcome.condition.size.runs
    rounds, tables = curve_rounds(outcome.condition.size.rounds), []
    has_lives = outcome.condition.setting.has("changes_players")
    plays = (
        curve_of(outcome, "plays")[0] if has_lives else np.broadcast_to(rounds[:, None], sd.shape)
    )
    for place, name, groups in outcome.reported_groups():
        own = {"group": name, "round": rounds, "regret": mean[:, place], "sd": sd[:, place]}
        regret, part = outcome.regret(groups), plays[:, place] / (plays[-1, place] or 1)
        tables.append(pd.DataFrame(own | _band(mean[:, place], sd[:, place], runs, regret, part)))
    return pd.concat(tables)


def _degrees_table(outcome: Outcome) -> pd.DataFrame:
    """Return learners' mean regret by how many they watch, over the runs that have that degree."""
    sums = outcome.by_degree
    runs, mean = sums["runs"].astype(int), sums["sum"] / sums["runs"]
    variance = (sums["squares"] - runs * mean**2).clip(lower=0) / (runs - 1).where(runs > 1)
    band = _band(
        mean.to_numpy(), np.sqrt(variance.to_numpy()), runs.to_numpy(), outcome.compared_regret()
    )
    table = pd.DataFrame({"runs": runs, "regret": mean} | band)
    return table.rename_axis("degree").reset_index()


def _band(mean: Any, sd: Any, runs: Any, whole: Sample, part: Any = 1) -> dict[str, Any]:
    """Return the intervals of means that are a `part` of `whole`, and so share its rare runs."""
    below, above = (mean + part * (each - whole.mean) for each in whole.extremes())
    least, most = (mean * each / (whole.mean or 1) for each in np.sort(whole.values)[[0, -1]])
    low, high = lower_end(mean, sd, runs, most, below), upper_end(mean, sd, runs, least, above)
    return {"ci_low": np.maximum(0, low), "ci_high": high}
