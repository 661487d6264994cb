"""Measures regret for each play and by age, where agents rest, come and go."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import FROM_ZERO, Sample, mean_of
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.modules.ages import OLDEST

COHORTS = ("founders", "newcomers")


def _has_rests(records: Records) -> bool:
    """Return whether the agents of some condition miss rounds, so that totals are not alike."""
    return any(each.get("has_rests") for each in records.conditions)


class PerPlay(Measure):
    """Measures regret over the number of plays, which resting does not lower."""

    order = 1
    heading = "Regret for each play"
    columns: ClassVar = {
        "regret_per_play": Column(
            "The agents’ regret over the number of their plays", bounds=FROM_ZERO
        )
    }

    def results(self) -> Chunk:
        """Return each group's plays."""
        return {"group/plays": self.batch.group_plays.sum(axis=2)}

    @classmethod
    def is_reported(cls, records: Records) -> bool:
        """Return whether it says more than regret does."""
        return _has_rests(records)

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return it as a column to print beside regret, if it says more."""
        return ["regret_per_play"] if _has_rests(records) else []

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        """Return it and then regret, if agents lose less merely by playing less."""
        return ["regret_per_play", "regret"] if _has_rests(records) else []


class Lifetimes(Measure):
    """Notes how often each place played, and when its last agent came."""

    order = 5
    columns: ClassVar = {
        "plays": Column("How many plays were made in the agent’s place", of_agents=True),
        "arrived": Column("The first round of the last agent in that place", of_agents=True),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether agents rest, come or go."""
        return condition.setting.has("changes_players")

    def results(self) -> Chunk:
        """Return the agents' two columns."""
        return {"agent/plays": self.batch.turns(), "agent/arrived": self.batch.column("born")}

    @classmethod
    def in_plain_world(cls, name: str, condition: Condition) -> float:
        """Return a column's value where all agents play in every round."""
        if condition.subclass:
            return np.nan
        return condition.size.rounds if name == "plays" else 1


class ByAge(Measure):
    """Measures the learners' regret for each play by their age, for founders and newcomers."""

    order = 5

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether some agents come after round 1."""
        return condition.setting.has("brings_newcomers")

    def results(self) -> Chunk:
        """Return each run's plays and regret, as [run, cohort, band of ages]."""
        reports, bands = self.batch.reports(), np.searchsorted(OLDEST, self.rounds) + 1
        return {
            f"ages/{x}": reports[f"{x}_by_age"][..., :bands].copy() for x in ("plays", "regret")
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the table of ages, with a row for each cohort and band that has any plays."""
        plays, regret = outcome.arrays["ages/plays"], outcome.arrays["ages/regret"]
        youngest = np.append(1, OLDEST + 1)
        oldest = OLDEST.clip(max=outcome.condition.size.rounds)
        locked_in = outcome.regret_per_play(outcome.learning).unseen if plays.any() else ()
        rows = [
            {"cohort": COHORTS[cohort], "age_from": youngest[band], "age_to": oldest[band]}
            | _pooled(regret[:, cohort, band], plays[:, cohort, band], locked_in)
            for cohort, band in np.argwhere(plays.any(axis=0))
        ]
        return {"ages": pd.DataFrame(rows)} if rows else {}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of regret by age, if the study has newcomers."""
        if "ages" in records.tables:
            from socialbandits.study.figures.ages import ages_figure

            text = (
                "An agent’s age is 1 in its first round. Founders were there from round 1, and "
                "newcomers came later. Scripted agents are left out."
            )
            yield Picture("ages", "Regret by age", ages_figure(records), text, ("regret_per_play",))


def _pooled(regret: np.ndarray, plays: np.ndarray, unseen: Sequence[float]) -> dict[str, float]:
    """Return all the runs' regret over all their plays, with an interval over runs."""
    value, runs = regret.sum() / plays.sum(), int((plays > 0).sum())
    low = high = np.nan
    if runs > 1:  # the delta method: each run counts by how far it would move the ratio
        sample = Sample(value + (regret - value * plays) / plays.mean())
        _, low, high = mean_of(sample.allowing(*unseen))
    ends = {"regret_per_play_low": np.maximum(0, low), "regret_per_play_high": high}
    return {"runs": runs, "plays": int(plays.sum()), "regret_per_play": value} | ends
