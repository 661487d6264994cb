"""One measure in each condition against its baseline and its null model, and the words for that."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from socialbandits.analysis.records import Records
from socialbandits.report.leads import is_yes_or_no
from socialbandits.report.sentences import Difference, compared, quoted, together, unpaired
from socialbandits.report.tables import estimate_in
from socialbandits.scenario.describing import values_in_words
from socialbandits.world.groups import ALL

BASELINE, NULL_MODEL = "baseline", "null model"
_MOST_SIDES = {BASELINE: 3, NULL_MODEL: 1}  # that get a sentence each


class Comparison(NamedTuple):
    point: int
    other: int
    role: str  # of the other
    difference: Difference


def comparisons_of(records: Records, name: str) -> Iterator[Comparison]:
    """As the tables have them."""
    whole, is_event = records.whole_rows().set_index("point"), is_yes_or_no(records, name)
    for role, table in ((BASELINE, "versus_baseline"), (NULL_MODEL, "versus_null")):
        rows = records.tables.get(table, pd.DataFrame(columns=["measure"]))
        for _, row in rows[rows["measure"] == name].iterrows():
            point, estimate = row["point"], estimate_in(row, "difference")
            if name == "regret" and role == BASELINE:  # only the summary compares the learners'
                estimate = estimate_in(whole.loc[point], "difference")
            elif name == "regret" and whole["compared"][point] != ALL:
                continue
            other = _other(records, point, role)
            difference = Difference(estimate, row["pairs"], is_event, _runs(records, point, other))
            yield Comparison(point, other, role, difference)


def comparisons_at_last_step(records: Records, last: pd.DataFrame) -> Iterator[Comparison]:
    """`last` has a series' last row for each point. Series that end apart are not compared."""
    steps = last.set_index("point")["step"]
    for role, prefix in ((BASELINE, ""), (NULL_MODEL, "null_")):
        column, pairs = f"{prefix}difference", f"{prefix}pairs"
        for _, row in last.dropna(subset=column).iterrows() if pairs in last else ():
            other = _other(records, row["point"], role)
            if steps.get(other) == row["step"]:
                estimate = estimate_in(row, column)  # of runs that are gone, and may be 0 or 1
                runs = _runs(records, row["point"], other)
                difference = Difference(estimate, row[pairs], is_yes_or_no=True, runs=runs)
                yield Comparison(row["point"], other, role, difference)


def _runs(records: Records, *points: int) -> int:
    return min(records.conditions[point]["runs"] for point in points)


def _other(records: Records, point: int, role: str) -> int:
    if role == NULL_MODEL:
        return records.conditions[point]["null"]
    return records.point_of(records.rows("summary", point)["baseline"].iloc[0])


def sentences_on(records: Records, comparisons: list[Comparison], share: bool) -> Iterator[str]:
    """One for each condition that others are compared with. All have the same role."""
    sides: dict[str | None, list[Comparison]] = {}  # None for a point of the same condition
    for each in comparisons:
        own, other = (records.conditions[at]["name"] for at in (each.point, each.other))
        sides.setdefault(None if own == other else other, []).append(each)
    if comparisons and len(sides) > _MOST_SIDES[role := comparisons[0].role]:
        named = [(f"each one’s {role}", comparisons)]
    else:
        named = [(_side(records, name, own), own) for name, own in sides.items()]
    for side, own in named:
        differences = {quoted(records.in_words(each.point)): each.difference for each in own}
        yield together(compared(side, differences, share), unpaired([*differences.values()]))


def _side(records: Records, name: str | None, comparisons: list[Comparison]) -> str:
    others = {each.other for each in comparisons}
    if len(others) == 1:
        return quoted(records.in_words(*others))
    role = comparisons[0].role
    if name is not None:
        values, *more = {_unshared(records, each) for each in comparisons}
        if more:
            return f"each one’s {role} in {quoted(name)}"
        apart = f"with {values}, and otherwise " if values else ""
        return f"{quoted(name)} {apart}at the same swept values"
    values, *more = {records.swept_text(point) for point in others}
    if values and not more:
        return f"{values} in the same condition"
    return "the first point in the same condition" if role == BASELINE else f"each one’s {role}"


def _unshared(records: Records, comparison: Comparison) -> str:
    """The other's swept values that the point itself does not have."""
    own, other = (records.conditions[at]["swept"] for at in (comparison.point, comparison.other))
    return values_in_words({key: value for key, value in other.items() if own.get(key) != value})
