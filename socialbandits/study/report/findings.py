"""A study's answer: what its leading measures came to, and how the conditions compare."""

from collections.abc import Container, Iterator
from itertools import pairwise

from socialbandits.errors import counted
from socialbandits.results.report.formatting import estimate_in, of_runs, spoken, with_interval
from socialbandits.results.report.sentences import (
    Finding,
    lowest_first,
    quoted,
    range_in,
    stated,
    together,
)
from socialbandits.scenario.wording import values_in_words
from socialbandits.study.figures.sweep import line_names, main_key
from socialbandits.study.records import Records
from socialbandits.study.report.comparisons import (
    BASELINE,
    NULL_MODEL,
    Comparison,
    comparisons_of,
    sentences_on,
)
from socialbandits.study.report.glossary import columns_of
from socialbandits.study.report.group_findings import is_about_groups, is_told_by_group, of_groups
from socialbandits.study.report.leading_measures import (
    OF_THE_LISTED,
    added_nulls,
    column_for,
    leading,
    why_wide,
)

_MOST_LISTED, _MOST_BESIDE_NULLS, _MOST_SERIES = 7, 4, 8


def findings_of(records: Records) -> Iterator[Finding]:
    """Yield a finding for each measure that leads a study's report."""
    for place, name in enumerate(leading(records)):
        if is_about_groups(records) and is_told_by_group(records, name):
            yield of_groups(records, name)
        else:
            yield _Measured(records, name).finding(in_detail=place == 0)


class _Measured:
    """One measure, over all the points of a study."""

    def __init__(self, records: Records, name: str) -> None:
        self.records, self.name, self.column = records, name, columns_of(records)[name]
        self.is_series = name in set(records.tables.get("series", {"measure": ()})["measure"])
        self.key = column_for(name)
        if self.is_series:
            steps = records.tables["series"].query("measure == @name")
            rows, key = steps.drop_duplicates("point", keep="last"), "value"
        else:
            rows, key = records.whole_rows(), self.key
        self.rows = rows.dropna(subset=key) if key in rows else rows[:0]
        # When each value was taken. Only those that were taken alike are compared.
        self.ends = {
            row["point"]: (records.conditions[row["point"]]["rounds"], row.get("step"))
            for _, row in self.rows.iterrows()
        }
        self.has_one_length = len({rounds for rounds, _ in self.ends.values()}) == 1
        self.samples = {point: records.samples[point][self.key] for point in self.ends}
        self.estimates = {
            row["point"]: estimate_in(row, key)
            for _, row in self.rows.iterrows()
            if not self.samples[row["point"]].has_too_few
        }
        self.comparisons = list(comparisons_of(records, self.key, self.ends))
        self.added = added_nulls(records)

    def finding(self, in_detail: bool) -> Finding:
        """Return the measure's values and comparisons in words, at more length if `in_detail`."""
        if not self.ends:
            return Finding(["No run of this study has a value for it."], self._terms())
        told = [each for each in self.comparisons if each.point not in self.added]
        by_baseline, by_null = (
            [x for x in told if x.role == role] for role in (BASELINE, NULL_MODEL)
        )
        if by_null and not in_detail:
            by_baseline = []
        items, text = list(self._by_series()) if in_detail else [], ""
        if not items and len(self.estimates) <= _MOST_LISTED:
            items, text = self._one_by_one(), self._gaps([*by_baseline, *by_null], self.estimates)
        elif not items and len(own := self.estimates.keys() - self.added) <= _MOST_BESIDE_NULLS:
            items, text = self._beside_nulls(), self._gaps(by_baseline, own)
        elif not items:
            text = self._ends()
        paragraphs = [
            together(text, self._too_few(), self._lacking()),
            *sentences_on(self.records, by_baseline, self.column.is_share),
            self._ratios(by_baseline) if self.name == "regret" else "",
            *sentences_on(self.records, by_null, self.column.is_share),
            why_wide(self.records) if self.name == "regret" else "",
        ]
        return Finding(paragraphs, self._terms(), items)

    def _terms(self) -> dict[str, str]:
        """Return the measure's name with its meaning."""
        term, meaning = spoken(self.name), self.column.meaning
        if self.is_series:
            term += ", at its last step"
        elif self.name == "regret" and (self.rows["compared"] == "learners").any():
            meaning += "; scripted agents are left out"
        return {term: meaning}

    def _lacking(self) -> str:
        """Return a sentence on the conditions in which it has no value, if any."""
        points = [x for x in range(len(self.records.conditions)) if x not in self.ends]
        where = self._name(points[0]) if len(points) == 1 else f"{len(points):,} conditions"
        return f"It has no value in {where}." if points else ""

    def _too_few(self) -> str:
        """Return a sentence on the conditions in which too few runs have a value, if any."""
        points = [point for point in self.ends if point not in self.estimates]
        if len(points) > 2:
            return f"Too few runs have a value for a mean in {len(points):,} conditions."
        each = [self._name(point) + self._count(point) for point in points]
        return f"Too few runs have a value for a mean in {' and '.join(each)}." if each else ""

    def _name(self, point: int) -> str:
        """Return a point's name in words, in quotes."""
        return quoted(self.records.in_words(point))

    def _count(self, point: int) -> str:
        """Return " (8 of 10 runs)" if only some of a condition's runs have a value, or else ""."""
        return of_runs(len(self.samples[point].defined), len(self.samples[point].values))

    def _remarks(self, point: int) -> str:
        """Return what its value rests on, where that is not as for the others."""
        condition = self.records.conditions[point]
        is_plain = self.has_one_length or "rounds" in condition["swept"]
        return (
            "" if is_plain else f" after {counted(condition['rounds'], 'round')}"
        ) + self._count(point)

    def _item(self, point: int) -> str:
        """Return a point's line of the list: its name, and its value with its interval."""
        value = with_interval(self.estimates[point], self.column.is_share)
        return f"{self.records.in_words(point)}: {value}{self._remarks(point)}"

    def _in_order(self) -> list[int]:
        """Return the points from the lowest value up, those of equal length together."""
        return sorted(lowest_first(self.estimates), key=self.ends.__getitem__)

    def _one_by_one(self) -> list[str]:
        """Return a line for each point, from the lowest value up."""
        return list(map(self._item, self._in_order()))

    def _beside_nulls(self) -> list[str]:
        """Return a line for each of the scenario's own points, with its null model's value."""
        lines = []
        for point in (each for each in self._in_order() if each not in self.added):
            null = self.estimates.get(self.records.conditions[point]["null"])
            beside = f"; null model {with_interval(null, self.column.is_share)}" if null else ""
            lines.append(self._item(point) + beside)
        return lines

    def _gaps(self, besides: list[Comparison], among: Container[int]) -> str:
        """Return a sentence on which neighbouring lines of the list might be in the other order."""
        told = [{each.point, each.other} for each in besides]
        close = [
            f"{self._name(first)} and {self._name(second)}"
            for first, second in pairwise(x for x in self._in_order() if x in among)
            if {first, second} not in told and self._are_rivals(first, second)
        ]
        if len(close) > 2:
            return f"{len(close)} of the gaps between one line and the next are inconclusive."
        return f"The gap is inconclusive between {', and between '.join(close)}." if close else ""

    def _ends(self) -> str:
        """Return a sentence on its lowest and highest values."""
        points = [x for x in self.estimates if x not in self.added] or list(self.estimates)
        subject = OF_THE_LISTED if len(points) < len(self.estimates) else "It"
        return stated(subject, self._range({x: self._name(x) for x in points}, "in"))

    def _range(self, names: dict[int, str], word: str) -> str:
        """Return the range of its values in words, saying so if the best does not surely lead."""
        points = lowest_first({point: self.estimates[point] for point in names})
        best, *others = points if self.name in ("regret", "locked_in") else points[::-1]
        differ = bool(others) and not self._is_close(best, others[-1])
        shown = {point: names[point] + self._remarks(point) for point in points}
        if rivals := [names[x] for x in others if differ and self._are_rivals(best, x)]:
            whom = rivals[0] if len(rivals) == 1 else f"{len(rivals):,} others"
            shown[best] += f" (its gap to {whom} is inconclusive)"
        estimates = {shown[point]: self.estimates[point] for point in points}
        return range_in(estimates, self.column.is_share, word, lambda *_: differ)

    def _by_series(self) -> Iterator[str]:
        """Yield a line for each condition of a sweep, as the figure has."""
        names, key = line_names(self.records), main_key(self.records)
        series: dict[str, list[int]] = {}
        for point in (each for each in self.estimates if each not in self.added):
            series.setdefault(names[point], []).append(point)
        has_lines = any(len(points) > 1 for points in series.values())
        is_a_sweep = has_lines and len(self.estimates) > _MOST_LISTED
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
        """Return whether the paired difference of two points is statistically inconclusive."""
        return self.records.difference(self.key, first, second).is_inconclusive

    def _are_rivals(self, first: int, second: int) -> bool:
        """Return whether two points were measured alike, and their gap is inconclusive."""
        return self.ends[first] == self.ends[second] and self._is_close(first, second)

    def _ratios(self, comparisons: list[Comparison]) -> str:
        """Return a sentence on the ratios to the baseline, if all have the same one."""
        rows = self.rows[self.rows["point"].isin([each.point for each in comparisons])]
        ratios = {
            row["point"]: estimate_in(row, "ratio")
            for _, row in rows.dropna(subset="ratio").iterrows()
        }
        baselines = {each.other for each in comparisons if each.point in ratios}
        if len(baselines) != 1:
            return ""
        points = {self._name(point): point for point in ratios}
        named = {name: ratios[point] for name, point in points.items()}
        ends = range_in(named, False, "in", lambda a, b: not self._is_close(points[a], points[b]))
        return stated(f"The ratio to {self._name(*baselines)}", ends)
