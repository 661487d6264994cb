"""Which row of an edge list is its header, and which two columns are an edge's ends."""

import re
from collections import Counter
from itertools import pairwise
from math import gcd
from operator import eq

import numpy as np
import pyarrow as pa

from socialbandits.errors import InputError, require
from socialbandits.readers.cells import Row, as_number, heading
from socialbandits.readers.columns import TITLE_ROWS, Column, ask, column_of, setting
from socialbandits.readers.graphs.found import Reading
from socialbandits.readers.tables import SPACES, Table, split

TIMES = ("time", "timestamp", "date", "datetime", "day")
NUMBERING = ("", "id", "index", "unnamed0")  # pandas and R write a column of row numbers
_NOT_ENDS = (*NUMBERING, *TIMES, "weight", "w", "value", "strength", "count", "type", "label")
NOMINATION = re.compile(r"(friend|alter|nom|choice|peer|neighbo|contact|partner|target)\D*\d+")
_END_NAMES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("ego", "alter")),
    *(("source", "destination"), ("sender", "receiver"), ("sender", "recipient")),
    *(("follower", "followed"), ("follower", "followee"), ("watcher", "watched")),
    *(("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid")),
    *(("sourcenode", "targetnode"), ("fromnode", "tonode"), ("nodea", "nodeb"), ("usera", "userb")),
    *((f"{word}1", f"{word}2") for word in ("node", "id", "vertex", "name", "person", "user")),
]
AS_NODES = "give a file of edges, and this one as its nodes (--nodes)"
IF_LISTS = f"If each row lists a node and all its neighbours, {setting(layout='lists')}"


def familiar_ends(row: Row) -> tuple[int, int] | None:
    """The source and target columns, if the row is a header with familiar names."""
    names = row.headings
    pairs = (pair for pair in _END_NAMES if pair[0] in names and pair[1] in names)
    return next(((names.index(first), names.index(second)) for first, second in pairs), None)


def is_counting(row: Row) -> bool:
    """0, 1, 2 …, which is how pandas heads columns that have no names."""
    return row.filled == [str(number) for number in range(len(row.filled))]


def heads_nominations(row: Row) -> bool:
    """As in "id, friend1, friend2"."""
    names = [name for name in row.headings if name]
    return len(names) > 2 and all(map(NOMINATION.fullmatch, names[-2:]))


def resolved(choice: Column, rows: list[Row], reading: Reading) -> Column:
    """Digits, as from the command line, are a position, unless the header has them as names."""
    if not (isinstance(choice, str) and choice.isdecimal()):
        return choice
    options = reading.source, reading.target, reading.weight, reading.tie
    numerals = {each for each in options if isinstance(each, str) and each.isdecimal()}
    first, width = rows[0], max(len(row.cells) for row in rows[:TITLE_ROWS])
    is_header = reading.header
    if is_header is None:
        is_header = is_counting(first) or any(as_number(cell) is None for cell in first.cells)
    is_name = (is_header and numerals <= set(first.cells)) or not 1 <= int(choice) <= width
    return choice if is_name and choice in first.cells else int(choice)


def split_header(
    table: Table,
    remark: Row | None,
    ends: list[Column],
    has_header: bool | None,
    notices: list[str],
) -> tuple[Row | None, Table]:
    """`remark` is the comment just above the table, and `ends` are the columns asked for."""
    rows, asked = table.rows, {heading(end) for end in ends if isinstance(end, str)}
    margin = margin_of(rows)
    columns = [end - 1 for end in ends if isinstance(end, int)] or [margin, margin + 1]
    commented = _commented_header(remark, rows[0]) if remark else None
    if asked and commented and asked <= set(commented.headings):
        return commented, table
    header = None
    for start, row in enumerate(rows[:TITLE_ROWS] if has_header is not False else ()):
        is_named = asked <= set(row.headings) if asked else familiar_ends(row)
        # Familiar names can be labels too, and then they come again.
        if is_named and (asked or has_header or not _recurs(row, rows[start + 1 :], columns)):
            header = row
            break
    else:
        start = _below_titles(table, columns)
        if has_header or (has_header is None and (asked or _is_header(table, start, columns))):
            header = rows[start]
        if has_header is None and not asked:
            notices += _doubt_about(rows[start], rows[start + 1 :], header, columns, table.form)
    if start:
        notices.append(
            f'skipped what is above row {rows[start].number} as a title: "{rows[0].filled[0][:40]}"'
        )
    if header is None:
        is_telling = commented and (familiar_ends(commented) or commented.headings[0] in TIMES)
        return commented if is_telling else None, table.below(rows[start - 1]) if start else table
    body = table.below(header)
    require(body.rows, "there are no edges below the header")
    if len(body.rows[0].cells) == len(header.cells) + 1 and body.rows[0].cells[-1]:
        header = Row(header.number, ["", *header.cells])  # R gives its row names no heading
    return header, body


def margin_of(rows: list[Row]) -> int:
    """How many columns on the left are empty."""
    return min(row.cells.index(row.filled[0]) for row in rows)


def _commented_header(remark: Row, first: Row) -> Row | None:
    cells = list(filter(None, [remark.cell(0).lstrip("#% "), *remark.cells[1:]]))
    if len(cells) == 1:
        cells = next(split(cells[0], SPACES)).cells
    return Row(remark.number, cells) if len(cells) == len(first.cells) else None


def _recurs(row: Row, others: list[Row], columns: list[int]) -> bool:
    labels = {row.cell(column) for column in columns} - {""}
    different = (other for other in others if other.cells != row.cells)
    return any(other.cell(column) in labels for other in different for column in columns)


def _below_titles(table: Table, columns: list[int]) -> int:
    rows = table.rows
    width = Counter(len(row.filled) for row in reversed(rows)).most_common(1)[0][0]
    for start, row in enumerate(rows[: min(TITLE_ROWS, len(rows) - 1)]):
        below = rows[start + 1 :]
        if len(row.filled) == width or heads_nominations(row):
            return start
        if _heads_row_names(table, start) or _recurs(row, below, columns):
            return start
    return min(TITLE_ROWS, len(rows) - 1)


def _heads_row_names(table: Table, start: int) -> bool:
    """Whether it names every column but the first, in which each row has its own number."""
    row, below = table.rows[start], table.rows[start + 1 :]
    names = [other.cell(0) for other in below]
    if not below or len(row.filled) < 2 or len(set(names)) < len(names):
        return False
    if not row.cell(0):
        return len(row.filled) == len(row.cells) - 1 and all(names)
    is_from_r = table.is_quoted or row.cell(0) == "V1"
    return (
        is_from_r and len(row.cells) == len(below[0].cells) - 1 and all(map(str.isdecimal, names))
    )


def _is_header(table: Table, start: int, columns: list[int]) -> bool:
    first, below = table.rows[start], table.rows[start + 1 :]
    if _heads_row_names(table, start):
        return True
    if not below or _recurs(first, below, columns):
        return False
    if first.headings[columns[0]] == "id" or heads_nominations(first):
        return True
    words = {column for column, cell in enumerate(first.cells) if cell and as_number(cell) is None}
    if is_counting(first):
        return all(as_number(row.cell(column)) is None for row in below for column in columns)
    telling = words if words >= set(columns) else words - set(columns)
    return any(all(as_number(row.cell(column)) is not None for row in below) for column in telling)


def _doubt_about(
    first: Row, below: list[Row], header: Row | None, columns: list[int], form: str
) -> list[str]:
    if header:
        return [f"read {first.shown} as a header; set header to false if it is an edge"]
    has_words = any(as_number(cell) is None for cell in first.filled)
    may_be_pandas = is_counting(first) and "spaces" not in form
    if below and (may_be_pandas or (has_words and not _recurs(first, below, columns))):
        return [f"read {first.shown} as an edge; set header to true if it is a header"]
    return []


def end_columns(
    header: Row | None, body: Table, ends: list[Column], notices: list[str]
) -> tuple[int, int]:
    if ends:
        width = max(len(row.cells) for row in body.rows)
        source, target = (column_of(end, header, width) for end in ends)
        require(source != target, "source and target should be two columns")
        return source, target
    if header is None:
        return _first_two(body, notices)
    if familiar := familiar_ends(header):
        return familiar
    names = header.headings
    possible = [column for column, name in enumerate(names) if name not in _NOT_ENDS]
    is_nominations = heads_nominations(header) and names[0] not in TIMES
    if len(possible) == 2 and not is_nominations:
        return possible[0], possible[1]
    shown = [header, *body.rows[:3]]
    if {"id", "label"} <= set(names) and len(possible) != 2:
        raise ask(shown, f"this looks like a table of nodes; {AS_NODES}. Or set source and target")
    if is_nominations:
        raise ask(
            shown, f"this looks like a nomination table. {IF_LISTS}. Or set source and target"
        )
    guess = possible if len(possible) > 1 else [c for c, name in enumerate(names) if name]
    raise _which_ends(shown, [header.cell(column) for column in guess[:2]], IF_LISTS)


def _which_ends(rows: list[Row], example: list, otherwise: str) -> InputError:
    options = dict(zip(("source", "target"), example, strict=False))
    if is_counting(rows[0]) and 2 in example:
        options["header"] = False
    question = "which columns are an edge's ends? Give source and target by name or position"
    return ask(rows, f"{question}; for instance, {setting(**options)}. {otherwise}")


def _first_two(body: Table, notices: list[str]) -> tuple[int, int]:
    """With no header, unless later columns are more like the ends of edges."""
    rows, first = body.rows, margin_of(body.rows)
    width = len(rows[0].cells)
    if width - first > 2 and len({len(row.cells) for row in rows}) == 1:
        columns = [_sample(body.column(column)) for column in range(first, width)]
        for later, pair in enumerate(pairwise(columns[1:]), first + 2):
            if _are_likelier_ends(*pair, *columns[:2]):
                usual = setting(source=first + 1, target=first + 2)
                raise _which_ends(rows, [later, later + 1], f"If they are the first two, {usual}")
        counts_rows = is_counting(Row(0, columns[0])) or is_counting(Row(0, ["0", *columns[0]]))
        if counts_rows or not _overlap(*columns[:2]):
            notices.append(
                "took the first two columns for the ends; if the first is a time or a count, "
                "set source and target to their positions"
            )
    return first, first + 1


def _sample(column: pa.ChunkedArray) -> list[str]:
    return column[:: len(column) // 100_000 + 1].cast(pa.string()).to_pylist()


def _are_likelier_ends(
    source: list[str], target: list[str], first: list[str], second: list[str]
) -> bool:
    """An edge's ends draw on the same labels, and differ in each row. Times and weights do not."""
    if any(map(eq, source, target)) or len(set(first)) == 1:
        return False
    usual, later = _overlap(first, second), _overlap(source, target)
    if not usual and _are_times(first) and (later or all(map(str.isdecimal, target))):
        return True
    if any(map(eq, first, second)):
        return later > usual
    labels = {*first, *second}
    are_consecutive = labels <= set(map(str, range(len(labels) + 1)))
    return later > max(2 * usual, 0.15) and not are_consecutive


def _are_times(cells: list[str]) -> bool:
    """Dates, seconds since 1970, or the ticks of a clock."""
    if all(re.match(r"\d+[-/:]\d+[-/:]\d|1\d{9}$", cell) for cell in cells):
        return True
    ticks = list(map(int, cells)) if all(map(str.isdecimal, cells)) else []
    return len(set(ticks)) > 2 and ticks == sorted(ticks) and gcd(*np.diff(ticks).tolist()) >= 10


def _overlap(one: list[str], other: list[str]) -> float:
    return len(set(one) & set(other)) / len({*one, *other})
