"""A study's answer: what its leading measures came to, and how the conditions compare."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from socialbandits.analysis import tails
from socialbandits.analysis.intervals import Estimate, difference_of, paired
from socialbandits.analysis.records import Records
from socialbandits.errors import counted
from socialbandits.measures import all_measures
from socialbandits.plots.sweep import main_key, series_of
from socialbandits.report.sentences import (
    MOST_NAMED,
    Difference,
    Finding,
    compared,
    joined,
    quoted,
    range_in,
    together,
    values_in,
)
from socialbandits.report.tables import estimate_in, spoken, with_interval
from socialbandits.report.terms import REGRET, columns_of
from socialbandits.scenario.describing import values_in_words
from socialbandits.world.groups import ALL, REST

_MOST_SERIES = 8


def leading(records: Records) -> list[str]:
    """Those that the scenario names; or the user's own, a new arm's, those of rewiring, or regret."""
    implied = (each.leads(records) for each in reversed(all_measures()))
    return records.style.get("lead") or next(filter(None, implied), ["regret"])


def column_for(name: str) -> str:
    """Scripted agents are left out of the regret that is compared."""
    return "compared_regret" if name == "regret" else name


def whole_rows(records: Records) -> pd.DataFrame:
    summary = records.tables["summary"]
    return summary[summary["group"] == ALL]


def findings_of(records: Records) -> Iterator[Finding]:
    for place, name in enumerate(leading(records)):
        if name == "regret" and _is_about_groups(records):
            yield _of_groups(records)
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
        self.estimates = {row["point"]: estimate_in(row, key) for _, row in self.rows.iterrows()}

    def finding(self, in_detail: bool) -> Finding:
        meaning, term = self.column.meaning, spoken(self.name)
        if self.is_series:
            term += ", at its last step"
        elif self.name == "regret" and (self.rows["compared"] == "learners").any():
            meaning += "; scripted agents are left out"
        if not self.estimates:
            return Finding("No run of this study has a value for it.", {term: meaning})
        items = list(self._by_series()) if in_detail else []
        lacking = len(self.records.conditions) - len(self.estimates)
        text = together(
            "" if items else self._values(),
            f"It has no value in {counted(lacking, 'condition')}." if lacking else "",
            *self._comparisons(),
            _carried(self.records) if self.name == "regret" else "",
        )
        return Finding(text, {term: meaning}, items)

    def _name(self, point: int) -> str:
        return quoted(self.records.in_words(point))

    def _values(self) -> str:
        share, records = self.column.is_share, self.records
        if len(records.conditions) == 1:
            return f"It is {with_interval(self.estimates[0], share)}."
        nulls = {each["null"] for each in records.conditions}
        points = [point for point in self.estimates if point not in nulls]
        has_aside = MOST_NAMED < len(self.estimates) > len(points) > 0
        points = points if has_aside else list(self.estimates)
        values = values_in({self._name(point): self.estimates[point] for point in points}, share)
        opening = "Null models aside, it" if has_aside else "It"
        text = f"{opening} {'runs' if values.startswith('from') else 'is'} {values}."
        if close := self._too_close(points):
            text += f" The gap between {joined([self._name(x) for x in close])} is inconclusive."
        return text

    def _by_series(self) -> Iterator[str]:
        """A line for each condition of a sweep, as the figure has."""
        names, key = series_of(self.records), main_key(self.records)
        series: dict[str, list[int]] = {}
        for point in self.estimates:
            series.setdefault(names[point], []).append(point)
        if not 1 < len(series) <= _MOST_SERIES or len(series) == len(self.estimates):
            return

        def place(point: int) -> str:
            swept = self.records.conditions[point]["swept"]
            if key in swept:
                return (
                    swept[key]
                    if isinstance(swept[key], str)
                    else values_in_words({key: swept[key]})
                )
            return values_in_words(swept) or "no swept value"

        for name, points in series.items():
            if len(points) == 1:
                yield f"{name}: {with_interval(self.estimates[points[0]], self.column.is_share)}."
                continue
            estimates = {place(point): self.estimates[point] for point in points}
            text = f"{name}: {range_in(estimates, self.column.is_share, 'with')}"
            if close := self._too_close(points):
                text += f"; {place(close[0])} against {place(close[1])} is inconclusive"
            yield f"{text}."

    def _too_close(self, points: list[int]) -> list[int]:
        """The two with the least regret, or the most of another measure, if neither surely leads."""
        runs, column = self.records.tables["runs"], column_for(self.name)
        if len(points) < 2 or column not in runs:
            return []
        sign = 1 if self.name in ("regret", "locked_in") else -1
        two = sorted(points, key=lambda point: sign * self.estimates[point].value)[:2]
        first, second = (self.records.rows("runs", at)[column].to_numpy(float) for at in two)
        pairs = np.isfinite(np.subtract(*paired(first, second))).sum()
        is_said_later = (
            len(self.estimates) == 2 and (whole_rows(self.records)["baseline"] != "").any()
        )
        is_close = Difference(difference_of(first, second), pairs).is_inconclusive
        return two if is_close and not is_said_later else []

    def _comparisons(self) -> Iterator[str]:
        records = self.records
        points = {each["label"]: point for point, each in enumerate(records.conditions)}
        for table, role in (("versus_baseline", "baseline"), ("versus_null", "null_model")):
            rows = self._differences(table, role)
            differences = {
                self._name(row["point"]): Difference(estimate_in(row, "difference"), row["pairs"])
                for _, row in rows.iterrows()
            }
            if differences:
                first, *others = rows[role].unique()
                against = f"each one’s {spoken(role)}" if others else self._name(points[first])
                yield compared(against, differences, self.column.is_share)

    def _differences(self, table: str, role: str) -> pd.DataFrame:
        rows = self.records.tables.get(table, pd.DataFrame(columns=["measure"]))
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


def _carried(records: Records) -> str:
    summary = records.tables["summary"]
    count = summary["point"][summary["warning"].str.startswith(tails.CARRIED)].nunique()
    if not count:
        return ""
    return f"Rare runs carry the mean in {counted(count, 'condition')}, so see the tails too."


def _is_about_groups(records: Records) -> bool:
    """As its figure is, if it has a panel for each condition; and with no other to compare."""
    count = len(records.conditions)
    is_apart = count == 1 or (records.style["panels"] and count <= MOST_NAMED)
    return bool(is_apart and len(records.points_in("contrasts")) == count)


def _of_groups(records: Records) -> Finding:
    items, differences = [], {}
    for point, condition in enumerate(records.conditions):
        rows = records.rows("summary", point).set_index("group").drop(index=ALL)
        names = {group: quoted(group) for group in rows.index}
        if REST in names:
            names[REST] = f"the rest ({rows['policy'][REST]})"
        estimates = {
            names[group]: Estimate(*row[["regret", "ci_low", "ci_high"]])
            for group, row in rows.iterrows()
        }
        items.append(f"{records.in_words(point)}: {values_in(estimates, False, 'for')}.")
        of_point = f" of {quoted(records.in_words(point))}" if len(records.conditions) > 1 else ""
        contrasts = records.rows("contrasts", point).query("measure == 'regret'")
        for _, row in contrasts[contrasts["against"] == rows.index[-1]].iterrows():
            difference = Difference(estimate_in(row, "difference"), condition["runs"])
            differences[names[row["against"]], names[row["group"]] + of_point] = difference
    sentences = [
        compared(last, {b: x for (a, b), x in differences.items() if a == last}, False, "group")
        for last in dict.fromkeys(against for against, _ in differences)
    ]
    return Finding(together(*sentences, _carried(records)), {"regret": REGRET}, items)
