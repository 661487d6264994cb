"""What a study found, as plain tables."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import require, unknown
from socialbandits.results.contents import Contents
from socialbandits.scenario.wording import values_in_words
from socialbandits.stats.differences import Difference, difference_of
from socialbandits.stats.intervals import Sample
from socialbandits.world.groups import ALL


@dataclass(frozen=True)
class Records(Contents):
    """The contents of a result with conditions.

    Every table has a column `point`: the place of its condition in `conditions`.
    """

    FACTS = ("style", "conditions")
    NO_CSV = ("runs", "example_nodes", "example_arcs", "example_frames")

    conditions: list[dict[str, Any]]
    style: dict[str, Any] = field(default_factory=dict)
    # The rest serves to write the report, and is not saved.
    samples: list[dict[str, Sample]] = field(default_factory=list)  # by point and measure
    claims: int = 1  # the comparisons that a verdict allows for

    @property
    def swept_keys(self) -> list[str]:
        """Return the keys that any condition sweeps, in order."""
        return list(dict.fromkeys(key for each in self.conditions for key in each["swept"]))

    @property
    def users_measures(self) -> dict[str, str]:
        """Return the meaning of each of the user's own measures, by name."""
        return self.conditions[0].get("measures", {})

    def rows(self, table: str, point: int) -> pd.DataFrame:
        """Return one point's rows of a table."""
        whole = self.tables[table]
        return whole[whole["point"] == point]

    def whole_rows(self) -> pd.DataFrame:
        """Return the summary's row for all the agents of each point."""
        summary = self.tables["summary"]
        return summary[summary["group"] == ALL]

    def difference(self, measure: str, point: int, other: int) -> Difference:
        """Return one point's measure less another's, whatever their rounds."""
        return difference_of(
            self.samples[point][measure], self.samples[other][measure], self.claims
        )

    def points_in(self, table: str) -> list[int]:
        """Return the points that have rows in a table, which may be absent."""
        return self.tables[table]["point"].unique().tolist() if table in self.tables else []

    def label(self, point: int) -> str:
        """Return a point's name, with its swept values."""
        return self.conditions[point]["label"]

    def point_of(self, condition: str | int | None) -> int:
        """Return the place of a condition, given its label, its name or its number."""
        conditions = self.conditions
        labels = [each["label"] for each in conditions]
        if condition is None:
            require(len(labels) == 1, f"name a condition: {'; '.join(labels[:20])}")
            return 0
        if condition in labels:
            return labels.index(condition)
        if str(condition).isdigit() and int(condition) < len(labels):
            return int(condition)
        points = [each["label"] for each in conditions if each["name"] == condition]
        require(
            len(points) < 2, f'"{condition}" is swept; name one point: {"; ".join(points[:20])}'
        )
        if not points:
            raise unknown("condition", condition, labels)
        return labels.index(points[0])

    def swept_text(self, point: int) -> str:
        """Return a point's swept values in words."""
        return values_in_words(self.conditions[point]["swept"])

    def in_words(self, point: int) -> str:
        """Return a point's label, with words in place of the swept keys."""
        name, values = self.conditions[point]["name"], self.swept_text(point)
        return f"{name} ({values})" if values else name

    def table(self, name: str) -> pd.DataFrame:
        """Return a copy of a table, with each row's condition and swept values."""
        return self.named(super().table(name))

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return a table as users get it: the condition's name first, the swept values last."""
        points = table["point"].to_numpy()
        named = table.drop(columns="point").reset_index(drop=True)
        named.insert(0, "condition", _column([each["name"] for each in self.conditions], points))
        for key in self.swept_keys:
            swept = _column([each["swept"].get(key) for each in self.conditions], points)
            if key not in named:
                named[key] = swept
            elif key == "policy":  # the summary's own column stands where none is swept
                named[key] = np.where(pd.isna(swept), named[key], swept).tolist()
        return named.assign(point=points)


def _column(values: list[Any], points: Any) -> Any:
    """Return a table's column, given each condition's value and each row's condition.

    If any value is text, all become text.
    """
    if any(isinstance(value, str) for value in values):
        values = [None if value is None else str(value) for value in values]
    return pd.Series(values).array.take(points)
