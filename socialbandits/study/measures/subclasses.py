"""The measure that reports what a user's Mesa subclass did and collected."""

from collections import defaultdict
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa

from socialbandits.core.graph import object_array
from socialbandits.errors import counted
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.outcome import Outcome


class Subclass(Measure):
    """Reports the rounds played, the notices and the collected tables of a user's Mesa subclass."""

    order = 5
    heading = "Your Mesa subclass"
    columns: ClassVar = {"rounds_played": Column("The rounds played before `running` became false")}

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the condition runs a subclass of the model or the agent."""
        return condition.subclass is not None

    def results(self) -> Chunk:
        """Return each run's remarks, and how many rounds it played."""
        remarks = self.batch.remarks()
        return {
            "subclass/remarks": object_array(remarks),
            "run/rounds_played": np.array([each.rounds for each in remarks], float),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return all the runs' collected tables joined, and add their notices to `notices`."""
        notices += dict.fromkeys(notice for each in outcome.remarks for notice in each.notices)
        if outcome.stopped_early:
            notices.append(
                f"{counted(outcome.stopped_early, 'run')} of {len(outcome.remarks):,} stopped "
                "early (see rounds_played); a stopped run stands still, and lock-in is not judged"
            )
        parts = defaultdict(list)
        for run, remarks in enumerate(outcome.remarks):
            for name, table in remarks.tables.items():
                parts[name].append(table.copy())
                parts[name][-1].insert(0, "run", np.full(len(table), run))
        return {name: pd.concat(tables).apply(_storable) for name, tables in parts.items()}


def _storable(column: pd.Series) -> pd.Series:
    """Return a column as it is, or as text if it holds what Parquet cannot, such as agents."""
    try:
        pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return column.map(str)
    return column
