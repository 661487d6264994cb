"""Which row of an edge list is its header."""

import re
from collections import Counter

from socialbandits.errors import require
from socialbandits.readers.cells import Row, as_number, heading
from socialbandits.readers.columns import TITLE_ROWS, Column
from socialbandits.readers.graphs.found import Reading
from socialbandits.readers.tables import Table

_TIMES = ("time", "timestamp", "date", "datetime", "day")
COUNTERS = ("", "id", "index", "unnamed0", *_TIMES)  # the blank is pandas' and R's row numbers
NOMINATION = re.compile(r"(friend|alter|nom|choice|peer|neighbo|contact|partner|target)\D*\d+")
_END_NAMES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("ego", "alter")),
    *(("source", "destination"), ("sender", "receiver"), ("sender", "recipient")),
    *(("follower", "followed"), ("follower", "followee"), ("watcher", "watched")),
    *(("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid")),
    *(("sourcenode", "targetnode"), ("fromnode", "tonode"), ("nodea", "nodeb"), ("usera", "userb")),
    *((f"{word}1", f"{word}2") for word in ("node", "id", "vertex", "name", "person", "user")),
]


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
    return len(names) > 2 and names[0] not in _TIMES and all(map(NOMINATION.fullmatch, names[-2:]))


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
    commented = _commented(remark, table, asked) if remark and has_header is not False else None
    if commented and asked:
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
        body = table.below(rows[start - 1]) if start else table
        return commented, body
    body = table.below(header)
    require(body.rows, "there are no edges below the header")
    if len(body.rows[0].cells) == len(header.cells) + 1 and body.rows[0].cells[-1]:
        header = Row(header.number, ["", *header.cells])  # R gives its row names no heading
    return header, body


def margin_of(rows: list[Row]) -> int:
    """How many columns on the left are empty."""
    return min(row.cells.index(row.filled[0]) for row in rows)


def _commented(remark: Row, table: Table, asked: set[str]) -> Row | None:
    """A comment is a header only if it names the columns that are asked for, or familiar ones."""
    cells = list(filter(None, [remark.cell(0).lstrip("#% "), *remark.cells[1:]]))
    header = Row(remark.number, cells[0].split() if len(cells) == 1 and asked else cells)
    if len(header.cells) != len(table.rows[0].cells):
        return None
    if asked:
        return header if asked <= set(header.headings) else None
    ends, is_timed = familiar_ends(header), header.headings[0] in _TIMES
    if "spaces" in table.form:  # where any sentence has columns
        return header if ends and (is_timed or ends == (0, 1)) else None
    return header if ends or is_timed else None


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
    if not below or len(row.filled) < 2 or not all(map(str.isdecimal, names)):
        return False
    is_from_r = table.is_quoted or row.cell(0) == "V1"
    return (is_from_r or not row.cell(0)) and len(row.filled) == len(below[0].cells) - 1


def _is_header(table: Table, start: int, columns: list[int]) -> bool:
    first, below = table.rows[start], table.rows[start + 1 :]
    if _heads_row_names(table, start):
        return True
    if not below or _recurs(first, below, columns):
        return False
    if (
        first.headings[columns[0]] == "id"
        or heads_nominations(first)
        or first.cells[:2] == ["V1", "V2"]
    ):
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
