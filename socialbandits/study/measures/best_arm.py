"""Measures who plays the best arm, what they earn, and whether they all end on it."""

from collections.abc import Iterator
from math import nan
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import Estimate, band_of_shares, is_far, lower_end, margin
from socialbandits.stats.ranks import ratio
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.curves import CurveSums, curve_of
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.groups import ALL
from socialbandits.world.policy import UNIT

_CURVES = ("best_arm_share", "reward")


class BestArm(Measure):
    """Measures the share who play a best arm and the mean reward by round, and consensus."""

    order = 2
    heading = "Outcomes"
    columns: ClassVar = {
        "best_arm_share": Column(
            "The share of those who play in the last round who play a best arm",
            is_share=True,
            when_locked_in=0.0,
            picture="best-arm-share",
        ),
        "consensus": Column(
            "The share of runs in whose last round all the learners play a best arm", is_share=True
        ),
        "consensus_round": Column(
            "The first round from which every learner’s most played arm stays a best one, in the "
            "runs where it does",
            is_a_round=True,
            latest=lambda condition: condition.size.rounds,
        ),
    }

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self._share, self._reward = (CurveSums(name, batch, self.rounds) for name in _CURVES)
        self._idle = np.zeros(batch.group_plays.shape[:2], int)  # rounds before a group first plays

    def see(self, stretch: Stretch) -> None:
        """Add a stretch of rounds to the curves of the best-arm share and of reward."""
        rounds = np.arange(stretch.first, self.batch.round + 1)
        self._share.add(rounds, stretch.on_best, stretch.playing)
        self._reward.add(rounds, stretch.earned, stretch.playing)
        if stretch.playing is not None:
            is_waiting = self._idle == stretch.first - 1
            self._idle += is_waiting * (stretch.playing.cumsum(axis=0) == 0).sum(axis=0)
        self._on_best = stretch.on_best[-1].copy()
        playing = self.batch.group_sizes if stretch.playing is None else stretch.playing[-1]
        self._playing = np.broadcast_to(playing, self._on_best.shape)

    def results(self) -> Chunk:
        """Return both curves' sums, and each group's plays of a best arm in the last round."""
        batch = self.batch
        return {
            **self._share.results(),
            **self._reward.results(),
            "group/on_best": self._on_best,
            "group/playing": self._playing,
            "group/last_wrong_favourite": batch.most_by_group(batch.last_wrong_most_played()),
            "group/idle": self._idle,
            "group/present": batch.sum_by_group(batch.present().astype(int)),
            "agent/last_arm": batch.last_arms().astype(np.int16),
        }

    @classmethod
    def of_groups(cls, outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
        """Return each run's best-arm share, consensus and consensus round, among some groups."""
        columns = {"best_arm_share": _last_share(outcome, groups)}
        if (learners := groups & outcome.learning).any():
            share = _last_share(outcome, learners)
            start = outcome.arrays["group/last_wrong_favourite"][:, learners].max(axis=1) + 1
            start = np.maximum(start, outcome.arrays["group/idle"][:, learners].min(axis=1) + 1)
            columns["consensus"] = np.where(np.isnan(share), nan, share == 1)
            has_any = outcome.arrays["group/present"][:, learners].any(axis=1)
            is_reached = has_any & (start <= outcome.condition.size.rounds)
            columns["consensus_round"] = np.where(is_reached, start, nan)
        return columns

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the curves' columns of the best-arm share and of reward, with their intervals."""
        shares, rewards = (curve_of(outcome, name) for name in _CURVES)
        tables = []
        for place, _, groups in outcome.reported_groups():
            mean, sd, runs = (each[:, place] for each in shares)
            locked_in = mean * (1 - outcome.share_at_risk(groups))
            share = band_of_shares(mean, sd, runs, locked_in)
            reward = _reward_band(outcome, groups, *(each[:, place] for each in rewards))
            tables.append(pd.DataFrame(share.columns("best_arm_share") | reward.columns("reward")))
        return {"curves": pd.concat(tables, ignore_index=True)}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of the share on the best arm by round, if it has any values."""
        from socialbandits.study.figures.series import series_figure

        curves = records.tables["curves"]
        rows, label = curves[curves["group"] == ALL], "Share on the best arm"
        if rows["best_arm_share"].notna().any():
            figure = series_figure(records, rows, "best_arm_share", label, is_share=True)
            text = "The share of those playing who play an arm with the highest mean in that round."
            yield Picture("best-arm-share", label, figure, text)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the column to print beside regret: consensus."""
        return ["consensus"]


def _last_share(outcome: Outcome, groups: np.ndarray) -> np.ndarray:
    """Return each run's best-arm share in the last round; NaN if none of the groups played."""
    on_best, playing = (outcome.arrays[f"group/{name}"] for name in ("on_best", "playing"))
    return ratio(on_best[:, groups].sum(axis=1), playing[:, groups].sum(axis=1))


def _reward_band(outcome: Outcome, groups: np.ndarray, mean: Any, sd: Any, runs: Any) -> Estimate:
    """Return the mean reward in each round with its interval, which allows for lock-in."""
    plays = outcome.per_agent("plays", groups).mean()
    locked_in = mean - outcome.cost_of_lock_in(groups) / (plays or 1)
    if tuple(outcome.condition.setting.bandit.reward_range) == UNIT:
        return band_of_shares(mean, sd, runs, locked_in)
    unseen = np.where(is_far(locked_in, mean, sd), locked_in, nan)
    most = mean + 3 * sd  # the highest reward is not kept
    return Estimate(mean, lower_end(mean, sd, runs, most, unseen), mean + margin(sd, runs))
