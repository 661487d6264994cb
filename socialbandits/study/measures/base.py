"""What a measure is: its meter, its columns and their meaning, its tables and its figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import ANY, FROM_ZERO, SHARE, Bounds, Sample
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch


@dataclass(frozen=True)
class Column:
    """A column of the summary and of the runs, or of the agents' table if it is `of_agents`."""

    meaning: str
    is_share: bool = False  # shown as a percentage
    of_agents: bool = False
    names_an_agent: bool = False  # it holds an agent's number, or NOBODY, and shows the label
    picture: str = ""  # the name of the one that a report opens on, if this column leads
    bounds: Bounds = ANY  # of a column that is not a share
    is_a_round: bool = False  # runs that all agree on one do not show that the next would
    latest: Callable[[Condition], int] | None = None  # of a round that a rare run reaches late
    when_locked_in: float | None = None  # its value among agents who are
    is_reserved: bool = True  # or else a user's measure may have its name, where it is not taken

    def sample(self, values: np.ndarray, at_risk: float = 0.0) -> Sample:
        """Return each run's value, where the share `at_risk` of the agents could lock in."""
        is_share = self.is_share or values.dtype == bool
        sample = Sample(values.astype(float), SHARE if is_share else self.bounds, is_share)
        if self.is_a_round:
            return replace(sample, bounds=FROM_ZERO).allowing(sample.mean - 1, sample.mean + 1)
        if self.when_locked_in is None:
            return sample
        return sample.allowing(sample.mean + at_risk * (self.when_locked_in - sample.mean))


class Measure:
    """An object watches one batch of runs being played. The class then reports on them all.

    `results` names each array by its first axes:

    - "run/x", [run]: the column x gets a mean and interval, and is paired with the baseline
      and the null model.
    - "agent/x", [run, agent]: the column x of the agents' table.
    - Any other "…/x", [run, …]: kept in the `Outcome` for `tables` to read.

    Attributes:
        columns: Each "run/x" that it reports, and each "agent/x" that only some conditions have.
        order: Its place among the measures, in columns and in the report.
        heading: Of its tables in the report.
        stops: The rounds after which it needs to look. It may be shown others too.
    """

    columns: ClassVar[dict[str, Column]] = {}
    order: ClassVar[int] = 100
    heading: ClassVar[str] = "Further measures"

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether it is taken in a condition."""
        return True

    def __init__(self, batch: Batch, condition: Condition) -> None:
        self.batch, self.condition, self.rounds = batch, condition, condition.size.rounds
        self.stops: set[int] = set()

    def wants_history(self) -> bool:
        """Return whether the next stretch must come with every action and reward."""
        return False

    def see(self, stretch: Stretch) -> None:
        """Take note of a stretch of rounds that has just been played."""

    def results(self) -> Chunk:
        """Return its arrays for the batch, after the last round."""
        raise NotImplementedError

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return one condition's rows of tables, by name. It may add to `notices`.

        Measures that name the same table share its rows, and each adds its columns.
        """
        return {}

    @classmethod
    def of_groups(cls, outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns that some groups have on their own, with a value for each run."""
        return {}

    @classmethod
    def in_plain_world(cls, name: str, condition: Condition) -> float:
        """Return the value of one of its agents' columns in a condition where it is not taken."""
        return np.nan

    @classmethod
    def columns_in(cls, records: Records) -> dict[str, Column]:
        """Return its columns in a study, but for any whose name a user's measure has."""
        return {k: column for k, column in cls.columns.items() if k not in records.users_measures}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield its figures. Import plotting in here, so that workers never load it."""
        yield from ()

    @classmethod
    def is_reported(cls, records: Records) -> bool:
        """Return whether its columns are worth a table in the report."""
        return any(name in records.tables["summary"] for name in cls.columns_in(records))

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return its columns to print beside regret."""
        return []

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        """Return its columns that the study must be about, if the scenario names none."""
        return []
