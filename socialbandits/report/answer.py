"""A study's answer: what its leading measures came to, and how the conditions compare."""

from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import difference_of, paired
from socialbandits.analysis.records import Records
from socialbandits.plots.sweep import main_key, series_of
from socialbandits.report.group_answer import is_about_groups, of_groups
from socialbandits.report.leads import added_nulls, carried, column_for, leading, whole_rows
from socialbandits.report.sentences import (
    Difference,
    Finding,
    compared,
    lowest_first,
    quoted,
    range_in,
    stated,
    together,
)
from socialbandits.report.tables import estimate_in, spoken, with_interval
from socialbandits.report.terms import columns_of
from socialbandits.scenario.describing import values_in_words
from socialbandits.world.groups import ALL

_MOST_LISTED, _MOST_SERIES, _MOST_BASELINES = 7, 8, 3
_OTHER_SIDES = (("versus_baseline", "baseline"), ("versus_null", "null_model"))  # table and column


def findings_of(records: Records) -> Iterator[Finding]:
    for place, name in enumerate(leading(records)):
        if name == "regret" and is_about_groups(records):
            yield of_groups(records)
        else:
            yield _Measured(records, name).finding(in_detail=place == 0)


class _Measured:
    """One measure, over all the points of a study."""

    def __init__(self, records: Records, name: str) -> None:
        self.records, self.name, self.column = records, name, columns_of(records)[name]
        self.is_series = name in set(records.tables.get("series", {"measure": ()})["measure"])
        rows, key = whole_rows(records), column_for(name)
        if self.is_series:
            steps = records.tables["series"].query("measure == @name")
            rows, key = steps.drop_duplicates("point", keep="last"), "value"
        self.rows = rows.dropna(subset=key) if key in rows else rows[:0]
        self.nulls = added_nulls(records)
        self.estimates = {row["point"]: estimate_in(row, key) for _, row in self.rows.iterrows()}

    def finding(self, in_detail: bool) -> Finding:
        meaning, term = self.column.meaning, spoken(self.name)
        if self.is_series:
            term += ", at its last step"
        elif self.name == "regret" and (self.rows["compared"] == "learners").any():
            meaning += "; scripted agents are left out"
        if not self.estimates:
            return Finding(["No run of this study has a value for it."], {term: meaning})
        items, text = list(self._by_series()) if in_detail else [], ""
        if not items:
            items, text = (
                self._one_by_one() if len(self.estimates) <= _MOST_LISTED else self._ends()
            )
        lacking = [x for x in range(len(self.records.conditions)) if x not in self.estimates]
        if lacking:
            where = self._name(lacking[0]) if len(lacking) == 1 else f"{len(lacking)} conditions"
            text = together(text, f"It has no value in {where}.")
        by_baseline, by_null = (list(self._comparisons(*each)) for each in _OTHER_SIDES)
        comparisons = [*by_baseline, *by_null] if in_detail else by_null or by_baseline
        remarks = [self._ratios(), carried(self.records)] if self.name == "regret" else []
        return Finding([text, *comparisons, *remarks], {term: meaning}, items)

    def _name(self, point: int) -> str:
        return quoted(self.records.in_words(point))

    def _item(self, name: str, point: int) -> str:
        return f"{name}: {with_interval(self.estimates[point], self.column.is_share)}"

    def _one_by_one(self) -> tuple[list[str], str]:
        points = lowest_first(self.estimates)
        close = [
            f"{self._name(first)} and {self._name(second)}"
            for first, second in pairwise(points)
            if self._is_close(first, second) and not self._is_compared(first, second)
        ]
        text = f"The gap is inconclusive between {', and between '.join(close)}." if close else ""
        if len(close) > 2:
            text = f"{len(close)} of the gaps between one line and the next are inconclusive."
        return [self._item(self.records.in_words(point), point) for point in points], text

    def _ends(self) -> tuple[list[str], str]:
        points = [x for x in self.estimates if x not in self.nulls] or list(self.estimates)
        subject = "Null models aside, it" if len(points) < len(self.estimates) else "It"
        return [], stated(subject, self._range({x: self._name(x) for x in points}, "in"))

    def _range(self, names: dict[int, str], word: str) -> str:
        """It says if the least regret, or the most of another measure, does not surely lead."""
        points = lowest_first({point: self.estimates[point] for point in names})
        best, *rivals = points if self.name in ("regret", "locked_in") else points[::-1]
        if rivals and self._is_close(best, rivals[0]):
            names = names | {best: f"{names[best]} (its gap to {names[rivals[0]]} is inconclusive)"}
        return range_in({names[x]: self.estimates[x] for x in points}, self.column.is_share, word)

    def _by_series(self) -> Iterator[str]:
        """A line for each condition of a sweep, as the figure has."""
        names, key = series_of(self.records), main_key(self.records)
        series: dict[str, list[int]] = {}
        for point in self.estimates:
            series.setdefault(names[point], []).append(point)
        is_a_sweep = len(self.estimates) > max(_MOST_LISTED, len(series))
        if not (is_a_sweep and 1 < len(series) <= _MOST_SERIES):
            return

        def place(point: int) -> str:
            swept = self.records.conditions[point]["swept"]
            if key is None or key not in swept:
                return values_in_words(swept) or "no swept value"
            return swept[key] if isinstance(swept[key], str) else values_in_words({key: swept[key]})

        for name, points in series.items():
            if len(points) == 1:
                yield self._item(self.records.in_words(points[0]), points[0])
            else:
                yield f"{name}: {self._range({x: place(x) for x in points}, 'with')}"

    def _is_close(self, first: int, second: int) -> bool:
        column = column_for(self.name)
        if self.is_series:  # its runs are not kept, so the two intervals must do
            low, high = sorted(self.estimates[x] for x in (first, second))
            return not low.high < high.low
        pair = [self.records.rows("runs", at)[column].to_numpy(float) for at in (first, second)]
        pairs = np.isfinite(np.subtract(*paired(*pair))).sum()
        return Difference(difference_of(*pair), pairs).is_inconclusive

    def _is_compared(self, first: int, second: int) -> bool:
        """Whether one is the other's baseline, so that a later sentence speaks of the two."""
        baselines = whole_rows(self.records).set_index("point")["baseline"]
        return any(baselines[a] == self.records.label(b) for a, b in permutations((first, second)))

    def _comparisons(self, table: str, role: str) -> Iterator[str]:
        rows = self._differences(table, role)
        rows = rows[~rows["point"].isin(self.nulls)]
        if rows.empty:
            return
        sides = _against(self.records, rows["point"], rows[role].map(self.records.point_of), role)
        for against, own in rows.groupby(sides, sort=False):
            differences = {
                self._name(row["point"]): Difference(estimate_in(row, "difference"), row["pairs"])
                for _, row in own.iterrows()
            }
            yield compared(against, differences, self.column.is_share)

    def _ratios(self) -> str:
        rows = self.rows.dropna(subset="ratio")
        if rows["baseline"].nunique() != 1:
            return ""
        ratios = {self._name(row["point"]): estimate_in(row, "ratio") for _, row in rows.iterrows()}
        return stated("The ratio to that baseline", range_in(ratios, False))

    def _differences(self, table: str, role: str) -> pd.DataFrame:
        rows = self.records.tables.get(table, pd.DataFrame(columns=["measure", "point"]))
        if self.is_series:
            has_any = role == "baseline" and "difference_low" in self.rows
            rows = self.rows.dropna(subset="difference") if has_any else rows[:0]
            return rows.assign(pairs=rows.get("defined_runs"))
        rows = rows[rows["measure"] == self.name]
        if self.name != "regret" or rows.empty:
            return rows
        whole = whole_rows(self.records)
        if role == "baseline":  # the learners' regret, which only the summary compares
            return whole.merge(rows[["point", "pairs"]], on="point")
        return rows[rows["point"].isin(whole["point"][whole["compared"] == ALL])]


def _against(records: Records, points: pd.Series, others: pd.Series, role: str) -> np.ndarray:
    """For each comparison, words for the other side. Those that share them share a sentence."""
    name_of = [each["name"] for each in records.conditions]
    sides = pd.Series(
        [name_of[b] * (name_of[a] != name_of[b]) for a, b in zip(points, others, strict=True)],
        others.index,
    )
    words = pd.Series(f"each one’s {spoken(role)}", others.index)
    if sides.nunique() > (_MOST_BASELINES if role == "baseline" else 1):
        return words.to_numpy()
    for name, own in others.groupby(sides):
        if own.nunique() == 1:
            words[own.index] = quoted(records.in_words(own.iloc[0]))
        elif name:
            words[own.index] = f"{quoted(name)} at the same swept values"
        else:
            first, *more = own.map(records.swept_text).unique()
            words[own.index] = (
                f"{'the first point' if more else first or 'the first point'} in the same condition"
            )
    return words.to_numpy()
