"""A study's answer: what its leading measures came to, and how the conditions compare."""

from collections.abc import Iterator
from itertools import pairwise

from socialbandits.analysis.intervals import count_pairs, difference_of
from socialbandits.analysis.records import Records
from socialbandits.plots.sweep import main_key, series_of
from socialbandits.report.comparisons import (
    BASELINE,
    NULL_MODEL,
    Comparison,
    comparisons_at_last_step,
    comparisons_of,
    sentences_on,
)
from socialbandits.report.group_answer import is_about_groups, of_groups
from socialbandits.report.leads import (
    OF_THE_LISTED,
    added_nulls,
    carried,
    column_for,
    is_yes_or_no,
    leading,
)
from socialbandits.report.sentences import (
    Difference,
    Finding,
    lowest_first,
    quoted,
    range_in,
    stated,
    together,
)
from socialbandits.report.tables import estimate_in, spoken, with_interval
from socialbandits.report.terms import columns_of
from socialbandits.scenario.describing import values_in_words

_MOST_LISTED, _MOST_SERIES = 7, 8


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
        if self.is_series:
            steps = records.tables["series"].query("measure == @name")
            rows, key = steps.drop_duplicates("point", keep="last"), "value"
            self.comparisons = list(comparisons_at_last_step(records, rows))
        else:
            rows, key = records.whole_rows(), column_for(name)
            self.comparisons = list(comparisons_of(records, name))
        self.rows = rows.dropna(subset=key) if key in rows else rows[:0]
        self.estimates = {row["point"]: estimate_in(row, key) for _, row in self.rows.iterrows()}
        self.added = added_nulls(records)

    def finding(self, in_detail: bool) -> Finding:
        if not self.estimates:
            return Finding(["No run of this study has a value for it."], self._terms())
        told = [each for each in self.comparisons if each.point not in self.added]
        by_baseline, by_null = (
            [x for x in told if x.role == role] for role in (BASELINE, NULL_MODEL)
        )
        if by_null and not in_detail:
            by_baseline = []
        items, text = list(self._by_series()) if in_detail else [], ""
        if not items and len(self.estimates) <= _MOST_LISTED:
            items, text = self._one_by_one(), self._gaps(besides=[*by_baseline, *by_null])
        elif not items:
            text = self._ends()
        paragraphs = [
            together(text, self._lacking()),
            *sentences_on(self.records, by_baseline, self.column.is_share),
            self._ratios(by_baseline) if self.name == "regret" else "",
            *sentences_on(self.records, by_null, self.column.is_share),
            carried(self.records) if self.name == "regret" else "",
        ]
        return Finding(paragraphs, self._terms(), items)

    def _terms(self) -> dict[str, str]:
        term, meaning = spoken(self.name), self.column.meaning
        if self.is_series:
            term += ", at its last step"
        elif self.name == "regret" and (self.rows["compared"] == "learners").any():
            meaning += "; scripted agents are left out"
        return {term: meaning}

    def _lacking(self) -> str:
        points = [x for x in range(len(self.records.conditions)) if x not in self.estimates]
        where = self._name(points[0]) if len(points) == 1 else f"{len(points):,} conditions"
        return f"It has no value in {where}." if points else ""

    def _name(self, point: int) -> str:
        return quoted(self.records.in_words(point))

    def _item(self, point: int) -> str:
        value = with_interval(self.estimates[point], self.column.is_share)
        return f"{self.records.in_words(point)}: {value}"

    def _one_by_one(self) -> list[str]:
        return [self._item(point) for point in lowest_first(self.estimates)]

    def _gaps(self, besides: list[Comparison]) -> str:
        """Which lines of the list might be in the other order."""
        told = [{each.point, each.other} for each in besides]
        close = [
            f"{self._name(first)} and {self._name(second)}"
            for first, second in pairwise(lowest_first(self.estimates))
            if {first, second} not in told and self._is_close(first, second)
        ]
        if len(close) > 2:
            return f"{len(close)} of the gaps between one line and the next are inconclusive."
        return f"The gap is inconclusive between {', and between '.join(close)}." if close else ""

    def _ends(self) -> str:
        points = [x for x in self.estimates if x not in self.added] or list(self.estimates)
        subject = OF_THE_LISTED if len(points) < len(self.estimates) else "It"
        return stated(subject, self._range({x: self._name(x) for x in points}, "in"))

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
                yield self._item(points[0])
            else:
                yield f"{name}: {self._range({x: place(x) for x in points}, 'with')}"

    def _is_close(self, first: int, second: int) -> bool:
        for each in self.comparisons:
            if {each.point, each.other} == {first, second}:
                return each.difference.is_inconclusive
        if self.is_series:  # its runs are not kept, so the two intervals must do
            low, high = sorted(self.estimates[x] for x in (first, second))
            return not low.high < high.low
        column = column_for(self.name)
        pair = [self.records.rows("runs", at)[column].to_numpy(float) for at in (first, second)]
        is_event = is_yes_or_no(self.records, column)
        return Difference(difference_of(*pair), count_pairs(*pair), is_event).is_inconclusive

    def _ratios(self, comparisons: list[Comparison]) -> str:
        """Only where all have one baseline, so that the ratios can be ranked."""
        rows = self.rows[self.rows["point"].isin([each.point for each in comparisons])]
        ratios = {
            self._name(row["point"]): estimate_in(row, "ratio")
            for _, row in rows.dropna(subset="ratio").iterrows()
        }
        if not ratios or len({each.other for each in comparisons}) > 1:
            return ""
        return stated(f"The ratio to {self._name(comparisons[0].other)}", range_in(ratios, False))
