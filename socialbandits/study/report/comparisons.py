"""One measure in each condition against its baseline and its null model, and the words for that."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from socialbandits.results.report.sentences import (
    compared,
    not_compared,
    quoted,
    together,
    unpaired,
)
from socialbandits.scenario.wording import values_in_words
from socialbandits.stats.differences import NOT_COMPARED, Difference
from socialbandits.study.records import Records
from socialbandits.world.groups import ALL

BASELINE, NULL_MODEL = "baseline", "null model"
_MOST_SIDES = {BASELINE: 3, NULL_MODEL: 1}  # that get a sentence each


class Comparison(NamedTuple):
    """One point's measure less that of its baseline or its null model."""

    point: int
    other: int
    role: str  # of the other
    difference: Difference


def comparisons_of(records: Records, column: str, ends: Mapping[int, Any]) -> Iterator[Comparison]:
    """Yield those that the tables have. `ends` says when each point's value was taken."""
    for row in records.whole_rows().itertuples():
        others = {BASELINE: records.point_of(row.baseline) if row.baseline else None}
        # Against the null model, the tables have the regret of all agents, and not the learners'.
        if column != "compared_regret" or row.compared == ALL:
            others[NULL_MODEL] = records.conditions[row.point]["null"]
        for role, other in others.items():
            if row.point not in ends or other is None or other not in ends:
                continue
            if ends[row.point] == ends[other]:
                yield Comparison(
                    row.point, other, role, records.difference(column, row.point, other)
                )
            elif records.conditions[row.point]["rounds"] != records.conditions[other]["rounds"]:
                yield Comparison(row.point, other, role, NOT_COMPARED)


def sentences_on(records: Records, comparisons: list[Comparison], share: bool) -> Iterator[str]:
    """Yield sentences for each condition that others are compared with. All have the same role."""
    sides: dict[str | None, list[Comparison]] = {}  # None for a point of the same condition
    for each in (x for x in comparisons if x.difference is not NOT_COMPARED):
        own, other = (records.conditions[at]["name"] for at in (each.point, each.other))
        sides.setdefault(None if own == other else other, []).append(each)
    if comparisons and len(sides) > _MOST_SIDES[role := comparisons[0].role]:
        named = [(f"each one’s {role}", comparisons)]
    else:
        named = [(_side(records, name, own), own) for name, own in sides.items()]
    for side, own in named:
        differences = {quoted(records.in_words(each.point)): each.difference for each in own}
        yield together(compared(side, differences, share), unpaired([*differences.values()]))
    yield not_compared({quoted(records.in_words(x.point)): x.difference for x in comparisons})


def _side(records: Records, name: str | None, comparisons: list[Comparison]) -> str:
    """Return the words for what some points are compared with."""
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
    """Return the other's swept values that the point itself does not have."""
    own, other = (records.conditions[at]["swept"] for at in (comparison.point, comparison.other))
    return values_in_words({key: value for key, value in other.items() if own.get(key) != value})
