"""Sentences written from estimates. A difference whose interval holds 0 is called inconclusive."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import NamedTuple, TypeVar

from socialbandits.analysis.intervals import Estimate, less
from socialbandits.errors import counted
from socialbandits.report.tables import with_interval

LOWER, HIGHER, SAME = "lower", "higher", "the same in every run"
INCONCLUSIVE, TOO_FEW = "inconclusive", "inconclusive for lack of runs"
MOST_NAMED = 4
# Equal differences give an interval of no width. From so many on, the sign test bears them out.
FEWEST_ALIKE = 6

Key = TypeVar("Key")


class Finding(NamedTuple):
    paragraphs: Sequence[str]
    terms: Mapping[str, str] = {}  # the meanings of the measures that it speaks of
    items: Sequence[str] = ()  # a list, which comes before the paragraphs


class Difference(NamedTuple):
    estimate: Estimate
    pairs: float
    is_yes_or_no: bool = False  # runs that never differ may then have missed a rare event
    runs: float = 0  # that could have been paired

    @property
    def verdict(self) -> str:
        value, low, high = self.estimate
        if isnan(low) or (high - low <= 1e-12 * abs(value) and self.pairs < FEWEST_ALIKE):
            return TOO_FEW
        if low == high == 0:
            return INCONCLUSIVE if self.is_yes_or_no else SAME
        return HIGHER if low > 0 else LOWER if high < 0 else INCONCLUSIVE

    @property
    def is_inconclusive(self) -> bool:
        return self.verdict in (INCONCLUSIVE, TOO_FEW)

    def text(self, share: bool) -> str:
        sign = "+" if self.estimate.value > 0 else ""
        return sign + with_interval(self.estimate, share)

    def cell(self, share: bool = False) -> str:
        """For a table. Its pairs are counted if they are fewer than the runs."""
        if isnan(self.estimate.value):
            return ""
        remarks = [INCONCLUSIVE] if self.is_inconclusive else []
        remarks += [f"({counted(int(self.pairs), 'pair')})"] if self.pairs < self.runs else []
        return " ".join([self.text(share), *remarks])


def quoted(name: str) -> str:
    return f"“{name}”"


def joined(parts: Sequence[str]) -> str:
    return " and ".join(parts) if len(parts) < 3 else f"{', '.join(parts[:-1])}, and {parts[-1]}"


def lowest_first(estimates: Mapping[Key, Estimate]) -> list[Key]:
    return sorted(estimates, key=lambda name: estimates[name].value)


def values_in(estimates: Mapping[str, Estimate], share: bool, word: str = "in") -> str:
    """All of a few, or else the two ends. The keys say where each was found."""
    each = [f"{with_interval(estimates[x], share)} {word} {x}" for x in lowest_first(estimates)]
    return joined(each) if len(each) <= MOST_NAMED else range_in(estimates, share, word)


def range_in(estimates: Mapping[str, Estimate], share: bool, word: str = "in") -> str:
    names = lowest_first(estimates)
    low, high = (f"{with_interval(estimates[x], share)} {word} {x}" for x in (names[0], names[-1]))
    if len(names) == 1:
        return low
    if not less(estimates[names[0]].value, estimates[names[-1]].value):
        return f"{low}, as in all the others"
    return f"from {low} to {high}"


def stated(subject: str, values: str) -> str:
    return f"{subject} {'runs' if values.startswith('from') else 'is'} {values}."


def compared(
    against: str, differences: Mapping[str, Difference], share: bool, subject: str = "it"
) -> str:
    """A verdict that few share names them, with their differences. Otherwise it counts them."""
    by_verdict: dict[str, list[str]] = {}
    for name, each in differences.items():
        if not isnan(each.estimate.value):
            by_verdict.setdefault(each.verdict, []).append(name)
    count = sum(map(len, by_verdict.values()))

    def where(verdict: str) -> str:
        names = by_verdict[verdict]
        if len(names) > (2 if count <= 3 or verdict == INCONCLUSIVE else 1):
            return f"{len(names):,} of {count:,} comparisons"
        if verdict == SAME:
            return joined(names)
        return joined([f"{name} ({differences[name].text(share)})" for name in names])

    clear = [f"{each} in {where(each)}" for each in (LOWER, HIGHER, SAME) if each in by_verdict]
    unclear = [f"{x} in {where(x)}" for x in (INCONCLUSIVE, TOO_FEW) if x in by_verdict]
    if not clear:
        whose = "" if subject == "it" else f" of {subject}"
        return f"Against {against}, the difference{whose} is {joined(unclear)}." if unclear else ""
    rest = f" The difference is {joined(unclear)}." if unclear else ""
    return f"Against {against}, {subject} is {joined(clear)}.{rest}"


def unpaired(differences: Sequence[Difference]) -> str:
    """A sentence, if any rests on only some of the runs."""
    counts = {(int(x.pairs), int(x.runs)) for x in differences if x.pairs}
    short = [(pairs, runs) for pairs, runs in counts if pairs < runs]
    if not short:
        return ""
    pairs, runs = min(short)
    fewest = "as few as " if len(counts) > 1 else ""
    return f"Only runs with a value in both are compared: {fewest}{pairs:,} of {runs:,}."


def together(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
