"""Measures how a new arm spreads: who adopts it, when, and from whom."""

from collections.abc import Iterator
from math import inf
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import mean_of
from socialbandits.stats.ranks import ratio
from socialbandits.stats.rounds import evenly_spaced
from socialbandits.study.measures.adoption_prediction import can_predict, prediction_table
from socialbandits.study.measures.adoption_tree import NEVER, Parents, structural_virality
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.bandit import NewArm
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.mind import NO_ARM

_POINTS = 100  # on the curve of adoption
Verdicts = tuple[np.ndarray, np.ndarray]  # [round, agent]: who is an adopter, and who counts


def _rounds_from_launch(condition: Condition) -> int:
    """Return how many rounds are played with the new arm on offer."""
    return condition.size.rounds - cast(NewArm, condition.setting.bandit.new_arm).round + 1


def _is_too_late(condition: Condition) -> bool:
    """Return whether the run ends before anybody could be an adopter."""
    window = cast(NewArm, condition.setting.bandit.new_arm).window
    return 2 * _rounds_from_launch(condition) <= window


class Adoption(Measure):
    """Measures who adopts a new arm, when, and from which neighbour."""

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
            "Rounds from the launch until half the agents have adopted the new arm, in the runs "
            "where half are ever adopters at once",
            is_a_round=True,
            latest=_rounds_from_launch,
            picture="adoption",
        ),
        "structural_virality": Column(
            "The mean distance within the largest tree of adoption", bounds=(1, inf)
        ),
        "adopted_round": Column(
            "The first round of the spell that made the agent an adopter", of_agents=True
        ),
        "parent": Column(
            "The earlier adopter among its neighbours who had played the arm most",
            of_agents=True,
            names_an_agent=True,
        ),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the condition has a new arm."""
        return condition.setting.bandit.new_arm is not None

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        everyone, rounds = batch.runs.membership.size, self.rounds
        self._new_arm = cast(NewArm, batch.setting.bandit.new_arm)
        self._shape = batch.runs.membership.shape
        # Where agents rest, come or go, their plays before the launch cannot be taken for granted.
        self._has_lives = batch.setting.has("changes_players")
        self._first_seen = self._new_arm.round - self._has_lives * self._new_arm.window
        self.stops = {self._new_arm.round - 1, max(0, self._first_seen - 1)}
        if every := batch.arcs_move_every:  # so that one set of arcs holds throughout a stretch
            self.stops |= set(range(0, rounds, every))
        # A step is 1 for a play of the new arm, −1 for a play of another, and 0 for none.
        self._recent = np.full((min(self._new_arm.window, rounds), everyone), -1, np.int8)
        self._in_window = np.full(everyone, -min(self._new_arm.window, 2 * rounds), np.int32)
        self._sum = np.zeros(everyone, np.int32)  # of the steps since the launch
        # The lowest sum at a play of the new arm, and the first round with that sum.
        self._lowest, self._date = np.full((2, everyone), NEVER)
        self._last_played = np.full(everyone, self._new_arm.round - 1)
        self._is_confirmed = np.zeros(everyone, bool)
        self._half = np.zeros(self._shape[0], int)  # the agents who made a half, once they have
        self._parents = Parents(batch)
        self._times = evenly_spaced(rounds, _POINTS, self._new_arm.round)
        self._shares: list[np.ndarray] = []

    def wants_history(self) -> bool:
        """Return whether every play is needed, as it is from about the new arm's launch on."""
        return self.batch.round + 1 >= self._first_seen

    def see(self, stretch: Stretch) -> None:
        """Note who played the new arm in a stretch of rounds, and whom each agent watched."""
        if self.batch.round >= max(1, self._first_seen):
            actions = stretch.actions.reshape(len(stretch.actions), -1)
            is_new = actions == self.batch.setting.bandit.first_arms
            steps = 2 * is_new.view(np.int8) - (actions != NO_ARM).view(np.int8)
            both = np.concatenate([self._recent, steps])
            self._recent = both[len(steps) :]
            if self.batch.round >= self._new_arm.round:
                self._follow(both, stretch.ages.reshape(actions.shape))
                self._parents.note_plays(is_new, self._date)
        self._parents.note_arcs()

    def _follow(self, both: np.ndarray, ages: np.ndarray) -> None:
        """Update who is an adopter, and each run's share of them.

        `both` has the steps of a window and then those of the stretch, as [round, agent].
        """
        steps = both[-len(ages) :]
        rounds = np.arange(self.batch.round - len(steps), self.batch.round) + 1
        judge = self._judge_by_own_plays if self._has_lives else self._judge
        adopter, is_judged = judge(both, ages, rounds)
        playing = is_judged.reshape(len(steps), *self._shape).sum(axis=2)
        share = ratio(adopter.reshape(len(steps), *self._shape).sum(axis=2), playing)
        self._shares.append(share[np.isin(rounds, self._times)])
        reached = np.flatnonzero((self._half == 0) & (share >= 0.5).any(axis=0))
        self._half[reached] = (playing[(share >= 0.5).argmax(axis=0)[reached], reached] + 1) // 2
        self._date_adoptions(steps, adopter, rounds)

    def _judge(self, both: np.ndarray, ages: np.ndarray, rounds: np.ndarray) -> Verdicts:
        """Judge agents who were all there, and played other arms, until the launch."""
        steps, is_there = both[-len(ages) :], ages > 0
        in_window = self._in_window + np.cumsum(steps - both[: len(steps)], 0, np.int32)
        self._in_window = in_window[-1]
        if steps.all():
            self._last_played[:] = rounds[-1]
            return in_window > 0, is_there
        latest = np.maximum.accumulate(np.where(steps, rounds[:, None], self._last_played))
        self._last_played, is_playing = latest[-1], rounds[:, None] - latest < self._new_arm.window
        return (in_window > 0) & is_there, is_playing & is_there

    def _judge_by_own_plays(self, both: np.ndarray, ages: Any, rounds: np.ndarray) -> Verdicts:
        """Judge each agent by its own plays in the window, once it has lived through most of it."""
        window, ends = self._new_arm.window, np.arange(len(both) - len(ages), len(both)) + 1
        starts = ends[:, None] - ages.clip(max=min(window, self.rounds))
        sums = (np.pad(x, ((1, 0), (0, 0))).cumsum(0, np.int32) for x in (both, abs(both)))
        lead, plays = (each[ends] - np.take_along_axis(each, starts, 0) for each in sums)
        is_settled, is_founder = 2 * ages > min(window, 2 * self.rounds), ages == rounds[:, None]
        return (lead > 0) & is_settled, (plays > 0) & (is_settled | is_founder)

    def _date_adoptions(self, steps: np.ndarray, adopter: np.ndarray, rounds: np.ndarray) -> None:
        """Update the round from which each agent's adoption dates, until it is confirmed.

        The window only confirms an adoption, so its length does not move the date.
        """
        agents = np.flatnonzero(~self._is_confirmed)
        steps = steps[:, agents]
        sums = self._sum[agents] + np.cumsum(steps, 0, np.int32)
        is_confirmed = np.logical_or.accumulate(adopter[:, agents])
        self._sum[agents], self._is_confirmed[agents] = sums[-1], is_confirmed[-1]
        sums[steps != 1] = NEVER
        sums[1:][is_confirmed[:-1]] = NEVER
        lowest = sums.min(axis=0)
        is_lower = lowest < self._lowest[agents]
        self._lowest[agents[is_lower]] = lowest[is_lower]
        self._date[agents[is_lower]] = rounds[sums.argmin(axis=0)[is_lower]]

    def results(self) -> Chunk:
        """Return each run's adopters and virality, and each agent's date and parent."""
        adopted = np.where(self._is_confirmed, self._date, NEVER)
        parent = self._parents.find(adopted).reshape(self._shape)
        adopted, share = adopted.reshape(self._shape), np.concatenate(self._shares).T
        virality = [
            structural_virality(parents, np.argsort(when, kind="stable")[: (when < NEVER).sum()])
            for parents, when in zip(parent, adopted, strict=True)
        ]
        half_round = np.sort(adopted)[np.arange(len(adopted)), self._half - 1]
        viral: np.ndarray = share[:, -1] >= 0.5
        if _is_too_late(self.condition):
            share = np.full(share.shape, np.nan)
        if np.isnan(share[:, -1]).any():
            viral = np.where(np.isnan(share[:, -1]), np.nan, viral)
        return {
            "adoption/adopters": share,
            "run/adopters": share[:, -1],
            "run/viral": viral,
            "run/time_to_half": np.where(self._half, half_round - self._new_arm.round + 1, np.nan),
            "run/structural_virality": np.array(virality),
            "agent/adopted_round": np.where(adopted < NEVER, adopted, np.nan),
            "agent/parent": parent.astype(np.int32),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the table of adoption by round, and that of prediction if enough runs differ."""
        launch = cast(NewArm, outcome.condition.setting.bandit.new_arm).round
        rounds = evenly_spaced(outcome.condition.size.rounds, _POINTS, launch)
        shares, viral = outcome.arrays["adoption/adopters"].T, outcome.arrays["run/viral"]
        known = ~np.isnan(shares).any(axis=0)  # the runs in which someone always played
        adoption = pd.DataFrame(
            {"round": t}
            | mean_of(cls.columns["adopters"].sample(share)).columns("adopters")
            | {"median": pd.Series(share).median()}
            for t, share in zip(rounds, shares, strict=True)
        )
        if _is_too_late(outcome.condition):
            notices.append(
                "adoption has no value, since the rounds from the launch on are not most of "
                "new_arm.window; play more rounds, or shorten the window"
            )
        elif can_predict(viral := viral[known] == 1):
            prediction = prediction_table(rounds, shares[:, known], viral)
            return {"adoption": adoption, "prediction": prediction}
        else:
            notices.append("no prediction is scored, as that needs 5 viral runs and 5 others")
        return {"adoption": adoption}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of adoption by round, if the study has a new arm."""
        if "adoption" in records.tables:
            from socialbandits.study.figures.adoption import adoption_figure

            text = (
                "An adopter has given the new arm most of its latest plays, so it is counted about "
                "half a window after it began to."
            )
            if "prediction" in records.tables:
                text += (
                    " Skill is how well early adoption foretells a viral run: 0 is no better than "
                    "the base rate, and 1 is perfect. It needs 5 viral runs and 5 others."
                )
            yield Picture("adoption", "Adoption of the new arm", adoption_figure(records), text)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the column to print beside regret: the share of viral runs."""
        return ["viral"]

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        """Return the columns that the report opens on, if the study has a new arm."""
        return ["viral", "time_to_half"] if "adoption" in records.tables else []
