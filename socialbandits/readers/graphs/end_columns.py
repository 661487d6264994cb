"""Finds which two columns of an edge list are an edge's ends."""

import re
from collections.abc import Iterable
from itertools import combinations
from math import gcd
from operator import eq

import pyarrow as pa

from socialbandits.errors import require
from socialbandits.readers.cells import MISSING, Row, as_number, is_value
from socialbandits.readers.columns import Column, column_of
from socialbandits.readers.graphs.headers import (
    NOT_ENDS,
    counts_rows,
    familiar_ends,
    heads_nominations,
    margin_of,
)
from socialbandits.readers.graphs.layers import AS_CONTACTS
from socialbandits.readers.questions import Options, Question, ask
from socialbandits.readers.tables import CellTable

AS_NODES = "give a file of edges, and this one as its nodes (--nodes)"
AS_LISTS: dict[str, Options] = {
    "each row lists a node and those whom it watches": {"layout": "lists"},
    "each lists a node and its mutual ties": {"layout": "lists", "directed": False},
}
_WHICH = "which columns are an edge's ends? Give source and target by name or position"
_UNSHARED = "the two columns share no label, as in a table of nodes or of people by clubs"
_NO_AGENT = re.compile(r"(age|class|club|community|course|event|group|item|movie|product)(id)?")
_SAMPLE = 20_000  # rows
_ENOUGH_ROWS = 500  # enough to tell words from numbers

Cells = list[str]
Ends = tuple[int, int]


def end_columns(header: Row | None, body: CellTable, asked: list[Column]) -> Ends:
    """Return the columns of the source and the target: as `asked`, as headed, or by their cells."""
    if asked:
        width = max(len(row.cells) for row in body.rows)
        source, target = (column_of(end, header, width) for end in asked)
        require(source != target, "source and target should be two columns")
        return source, target
    if header is None:
        return _first_two(body)
    return familiar_ends(header) or _by_elimination(header, body)


def _by_elimination(header: Row, body: CellTable) -> Ends:
    """Return the two columns whose headings could be ends, or ask if that leaves doubt."""
    names, shown = header.headings, [header, *body.rows]
    ends = [c for c, name in enumerate(names) if name not in NOT_ENDS]
    if heads_nominations(header):
        raise ask(shown, "this looks like a nomination table", AS_LISTS)
    for key in {"id", "index"}.intersection(names):
        ids = [row.cell(names.index(key)) for row in body.rows]
        if len(set(ids)) < len(ids):  # and so no row numbers
            ends = sorted([names.index(key), *ends])
        elif "name" in names or ("label" in names and len(ends) != 2):
            raise ask(
                shown, f"this looks like a table of nodes; {AS_NODES}. Or set source and target"
            )
    if len(ends) != 2:
        columns = [c for c in ends if not names[c].endswith(("time", "date"))]
        pairs = likely_pairs(body, columns if len(columns) > 1 else range(len(names)))
        raise ask_which_ends(_WHICH, pairs, header, body, AS_LISTS if names[0] else {})
    source, target = ends
    are_alike = names[source][:-1] == names[target][:-1]  # such as V1 and V2, or i and j
    one, two = sample_of(body.column(source)), sample_of(body.column(target))
    if not are_alike and len(set(one)) > 1 and not overlap(one, two):
        raise ask_which_ends(_UNSHARED, [(source, target)], header, body)
    # Numbers of two kinds of thing overlap by chance.
    is_lookup = len(set(one)) == len(one) >= 3 * len(set(two)) > 3
    if not are_alike and (is_lookup or _NO_AGENT.fullmatch(names[target])):
        question = f'is "{header.cell(target)}" an agent? If this is a table of nodes, {AS_NODES}'
        raise ask_which_ends(question, [(source, target)], header, body)
    return source, target


def _first_two(body: CellTable) -> Ends:
    """Return the first two columns of a table with no header, unless others could be the ends."""
    rows, first = body.rows, margin_of(body.rows)
    usual, width = (first, first + 1), max(len(row.filled) for row in rows)
    if len({len(row.cells) for row in rows}) > 1:
        return usual
    if width > 2:
        one, two, three = (sample_of(body.column(first + n)) for n in range(3))
        if not all(map(is_value, set(three))):
            pairs = [usual, *likely_pairs(body, range(first, len(rows[0].cells)))]
            question = f"{_WHICH}. Put quotes around names with spaces"
            raise ask_which_ends(f"{question}. {AS_CONTACTS}", pairs, None, body, AS_LISTS)
        pairs = [(first + 1, first + 2)] if _may_ends_come_later(one, two, three) else []
        if _kinds(one) == _kinds(three) and not _kinds(one) & _kinds(two):
            pairs.append((first, first + 2))
        lists = AS_LISTS if _may_be_lists(rows) else {}
        if pairs or lists:
            raise ask_which_ends(f"{_WHICH}. {AS_CONTACTS}", [usual, *pairs], None, body, lists)
    kinds = [_kinds([row.cell(column) for row in rows[:_ENOUGH_ROWS]]) for column in usual]
    if len(rows) > 2 and all(kinds) and not kinds[0] & kinds[1]:
        raise ask_which_ends(_UNSHARED, [usual], None, body)
    return usual


def _may_be_lists(rows: list[Row]) -> bool:
    """Return whether each row starts with a node of its own, and goes on with other rows' nodes."""
    nodes, cells = {row.filled[0] for row in rows}, (row.filled for row in rows)
    return len(nodes) == len(rows) and all(len(nodes.intersection(x)) == len(x) for x in cells)


def _may_ends_come_later(one: Cells, two: Cells, three: Cells) -> bool:
    """Return whether the first column may be a row's number, a time or a weight.

    An edge's ends draw on the same labels, and seldom meet in a row. Times and weights don't.
    """
    if not all(map(str.isdecimal, {*two, *three})):
        return False
    if not all(map(str.isdecimal, set(one))):
        return True
    few, rising = len(one) / 20, _rising(one)
    is_loop = two[-1] == one[0] and len(two) > 2
    is_path = counts_rows(two[:-1] if is_loop else two) and one[0] != two[0]
    if len(one) > 1 and counts_rows(one) and not is_path:
        return True
    if sum(map(eq, two, three)) > few:
        return False
    usual, later = overlap(one, two), overlap(two, three)
    if are_times(one) and not are_times(two) and usual < 0.1:
        return True
    is_star = len(set(one)) == 1 and len(set(two)) == len(two)
    if (loops := sum(map(eq, one, two))) > few:
        return later > usual / 3 or loops > len(one) / 2
    is_time_last = (_rising(three) and not rising and usual) or are_times(three)
    if is_star or is_time_last:
        return False
    repeats = len(one) - len(set(zip(one, two, strict=True)))
    if repeats > few or len(set(rising)) == len(one) > 2:
        return later > usual / 3 or (repeats > few and not usual and bool(rising))
    labels = {*one, *two}
    if labels <= set(map(str, range(len(labels) + 1))):  # numbered in full, as nodes often are
        return len(one) >= 20 and usual > 0 and later > max(2 * usual, 0.6)
    return later > 2 * usual


def are_times(cells: Cells) -> bool:
    """Return whether the cells are dates, seconds since 1970, or the ticks of a clock."""
    if all(re.match(r"\d+[-/:]\d+[-/:]\d|1\d{9}$", cell) for cell in cells):
        return True
    ticks = _rising(cells)
    if len(set(ticks)) < 2 or ticks[-1] < 100:
        return False
    step = gcd(*(tick - ticks[0] for tick in ticks))
    return step % 10 == 0 or (step > 10 and len(set(ticks)) > 2)


def _rising(cells: Cells) -> list[int]:
    """Return the cells as whole numbers if they never fall, and else none."""
    numbers = list(map(int, cells)) if all(map(str.isdecimal, cells)) else []
    return numbers if numbers == sorted(numbers) else []


def _kinds(cells: Cells) -> set[bool]:
    """Return the kinds among the first cells: True for words, and False for numbers."""
    return {as_number(cell) is None for cell in set(cells[:_ENOUGH_ROWS]) - MISSING}


def likely_pairs(body: CellTable, columns: Iterable[int]) -> list[Ends]:
    """Return up to three pairs of columns that could be the ends, the likeliest first."""
    cells = {column: sample_of(body.column(column)) for column in list(columns)[:8]}
    cells = {
        column: each
        for column, each in cells.items()
        if all(each)
        and not are_times(each)
        and not any((as_number(cell) or 0) % 1 for cell in set(each))
    }
    pairs = [
        (one, two)
        for one, two in combinations(cells, 2)
        if _kinds(cells[one]) & _kinds(cells[two])
        and sum(map(eq, cells[one], cells[two])) <= len(cells[one]) / 2
    ]
    return sorted(pairs, key=lambda pair: -overlap(cells[pair[0]], cells[pair[1]]))[:3]


def ask_which_ends(
    question: str,
    pairs: list[Ends],
    header: Row | None,
    body: CellTable,
    others: dict[str, Options] | None = None,
) -> Question:
    """Return a question that offers each of these pairs of columns as the ends."""
    answers: dict[str, Options] = {}
    for pair in pairs:
        names = header.cells if header else []
        source, target = (
            names[c] if any(names[c : c + 1]) and names.count(names[c]) == 1 else c + 1
            for c in pair
        )
        options: dict = {"source": source, "target": target}
        if not header and {str(source), str(target)} <= set(body.rows[0].cells):
            options["header"] = False  # or the positions could be taken for names
        answers[f"columns {pair[0] + 1} and {pair[1] + 1} are the ends"] = options
    return ask([header, *body.rows] if header else body.rows, question, answers | (others or {}))


def sample_of(column: pa.ChunkedArray) -> Cells:
    """Return a column's cells as text, evenly thinned if it is long."""
    return column[:: len(column) // _SAMPLE + 1].cast(pa.string()).to_pylist()


def overlap(one: Cells, other: Cells) -> float:
    """Return the share of two columns' different cells that occur in both (Jaccard's index)."""
    return len(set(one) & set(other)) / len({*one, *other})
