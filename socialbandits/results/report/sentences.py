"""Sentences written from estimates and verdicts."""

from collections.abc import Callable, Mapping, Sequence
from math import isnan
from typing import NamedTuple, TypeVar

from socialbandits.errors import counted
from socialbandits.results.report.formatting import with_interval
from socialbandits.stats.differences import (
    HIGHER,
    INCONCLUSIVE,
    LOWER,
    OTHER_ROUNDS,
    SAME,
    TOO_FEW,
    Difference,
    minus,
)
from socialbandits.stats.intervals import Estimate

MOST_NAMED = 4

Key = TypeVar("Key")
Differ = Callable[[str, str], bool]  # whether the two of those names surely differ


class Finding(NamedTuple):
    """A part of a page's answer."""

    paragraphs: Sequence[str]
    terms: Mapping[str, str] = {}  # the meanings of the measures that it speaks of
    items: Sequence[str] = ()  # a list, which comes before the paragraphs


def signed(estimate: Estimate, share: bool = False) -> str:
    """Return an estimate with its interval, and a + before it if it is positive."""
    return ("+" if estimate.value > 0 else "") + with_interval(estimate, share)


def cell_of(difference: Difference, share: bool = False) -> str:
    """Return it for a table. Its pairs are counted if they are fewer than the runs."""
    if isnan(difference.estimate.value):
        return "other rounds" if difference.verdict == OTHER_ROUNDS else ""
    misses_zero = difference.estimate.low * difference.estimate.high > 0
    remarks = [INCONCLUSIVE] if difference.is_inconclusive else []
    if misses_zero and difference.verdict == INCONCLUSIVE:
        remarks.append("among so many")
    if difference.pairs < difference.runs:
        remarks.append(f"({counted(int(difference.pairs), 'pair')})")
    return " ".join([signed(difference.estimate, share), *remarks])


def quoted(name: str) -> str:
    return f"“{name}”"


def joined(parts: Sequence[str]) -> str:
    """Return parts as a list in words: "a, b, and c"."""
    return " and ".join(parts) if len(parts) < 3 else f"{', '.join(parts[:-1])}, and {parts[-1]}"


def lowest_first(estimates: Mapping[Key, Estimate]) -> list[Key]:
    """Return the keys in order of their estimates."""
    return sorted(estimates, key=lambda name: estimates[name].value)


def values_in(estimates: Mapping[str, Estimate], share: bool, word: str, differ: Differ) -> str:
    """Return a few estimates in words, or the two ends of many. Keys say where each is from."""
    each = [f"{with_interval(estimates[x], share)} {word} {x}" for x in lowest_first(estimates)]
    return joined(each) if len(each) <= MOST_NAMED else range_in(estimates, share, word, differ)


def range_in(estimates: Mapping[str, Estimate], share: bool, word: str, differ: Differ) -> str:
    """Return the two ends, as a range only if they surely differ."""
    names = lowest_first(estimates)
    low, high = (f"{with_interval(estimates[x], share)} {word} {x}" for x in (names[0], names[-1]))
    if len(names) == 1:
        return low
    if not minus(estimates[names[0]].value, estimates[names[-1]].value):
        return f"{low}, as in all the others"
    if not differ(names[0], names[-1]):
        return f"no clear difference: even the gap between {low} and {high} is inconclusive"
    return f"from {low} to {high}"


def stated(subject: str, values: str) -> str:
    """Return a sentence of a subject and its values, with the verb that suits them."""
    verb = {"from": "runs", "no": "shows"}.get(values.partition(" ")[0], "is")
    return f"{subject} {verb} {values}."


def compared(
    against: str, differences: Mapping[str, Difference], share: bool, subject: str = "it"
) -> str:
    """Return sentences on where something is lower, higher or inconclusive against another.

    A verdict that few share names them, with their differences. Otherwise it counts them.
    """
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
        return joined([f"{name} ({signed(differences[name].estimate, share)})" for name in names])

    clear = [f"{each} in {where(each)}" for each in (LOWER, HIGHER, SAME) if each in by_verdict]
    unclear = [f"{x} in {where(x)}" for x in (INCONCLUSIVE, TOO_FEW) if x in by_verdict]
    if not clear:
        whose = "" if subject == "it" else f" of {subject}"
        return f"Against {against}, the difference{whose} is {joined(unclear)}." if unclear else ""
    rest = f" The difference is {joined(unclear)}." if unclear else ""
    return f"Against {against}, {subject} is {joined(clear)}.{rest}"


def unpaired(differences: Sequence[Difference]) -> str:
    """Return a sentence if any difference rests on only some of the runs, and else ""."""
    counts = {(int(x.pairs), int(x.runs)) for x in differences if x.pairs}
    short = [(pairs, runs) for pairs, runs in counts if pairs < runs]
    if not short:
        return ""
    pairs, runs = min(short)
    fewest = "as few as " if len(counts) > 1 else ""
    return f"Only runs with a value in both are compared: {fewest}{pairs:,} of {runs:,}."


def not_compared(differences: Mapping[str, Difference]) -> str:
    """Return a sentence if any condition plays other rounds than its baseline, and else ""."""
    names = [name for name, each in differences.items() if each.verdict == OTHER_ROUNDS]
    if not names:
        return ""
    who = f"{names[0]} is" if len(names) == 1 else f"{len(names):,} conditions are"
    return f"{who} not compared with the baseline, which plays another number of rounds."


def together(*sentences: str) -> str:
    """Return the sentences that are not empty as one paragraph."""
    return " ".join(filter(None, sentences))
