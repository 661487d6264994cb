"""Finds the header of a table of contacts, and its columns for the time and the two agents."""

import re
from dataclasses import replace
from functools import partial
from operator import eq
from statistics import mode
from typing import NamedTuple

from socialbandits.errors import require
from socialbandits.readers.cells import Row, as_number, heading, is_value
from socialbandits.readers.columns import TITLE_ROWS, Column, column_of
from socialbandits.readers.graphs import headers
from socialbandits.readers.graphs.end_columns import (
    Ends,
    are_times,
    ask_which_ends,
    likely_pairs,
    overlap,
    sample_of,
)
from socialbandits.readers.graphs.layers import is_moment, is_time, span_in
from socialbandits.readers.graphs.options import ContactOptions
from socialbandits.readers.questions import Options, ask
from socialbandits.readers.tables import CellTable

_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d|\d+:\d\d")
_DAY = re.compile(r"^\d+[-/.]\d+[-/.]\d|^\d\d?[- ][A-Za-z]{3,}[- ]\d\d")
_WHICH = "which columns are the two who meet? Give source and target by name or position"


class ContactColumns(NamedTuple):
    """A table of contacts, with the columns that have a role."""

    header: Row | None
    body: CellTable
    ends: Ends
    time: list[int]  # two, if the date and the time of day stand apart
    notices: list[str]


def contact_columns(
    table: CellTable, remark: Row | None, has_header: bool | None, options: ContactOptions
) -> ContactColumns:
    """Return a table's header, rows and columns, as the options or else the table itself say."""
    ends, time, end = (
        [headers.resolve_column(each, table.rows, options) for each in asked]
        for asked in (options.ends(), options.parts_of("time"), options.parts_of("end"))
    )
    names = [each for each in (*time, *end) if isinstance(each, str)]
    if not names and has_header is not False:
        is_as_wide = remark and len(_names_in(remark)) == len(table.rows[0].cells)
        above = [remark] if remark and is_as_wide else []
        names = _headings_of_time([*above, *table.rows[: TITLE_ROWS + 1]])[:1]
    if has_header is None and not any(isinstance(each, str) for each in (*names, *ends)):
        has_header = _has_header(table.rows)
    header, body = headers.split_header(table, remark, [*ends, *names], has_header)
    width = max(len(row.cells) for row in body.rows)
    given, timed, ending = ([column_of(x, header, width) for x in xs] for xs in (ends, time, end))
    free = [c for c in range(width) if any(row.cell(c) for row in body.rows)]
    free = [c for c in free if c not in (*given, *timed, *ending)]
    notices = []
    if not timed:
        timed = _time_among(free, header, body, is_sole=len(free) + len(given) <= 3)
        notices += [] if header else [f"took column {timed[0] + 1} for the time"]
    if header and len(timed) == 1:  # a date that has no heading may be the first half of the time
        _check_no_day_apart(
            timed[0], [c for c in free if not (time and header.cell(c))], body, header
        )
    if header and not ending and (lasts := {"duration", "end"} & set(header.headings)):
        notices.append(f"ignored the {min(lasts)}: a row counts at its time, unless end is set")
    taken = {*timed, *ending}  # a start and an end may share their date
    require(
        len({*given, *taken}) == len(given) + len(taken) and timed != ending,
        "time, end, source and target should be different columns",
    )
    free = [column for column in free if column not in taken]
    found = (given[0], given[1]) if given else _ends_among(free, header, body)
    body = body if header else _with_partial_rows(table, body, found)
    return ContactColumns(header, body, found, timed, notices)


def _with_partial_rows(table: CellTable, body: CellTable, ends: Ends) -> CellTable:
    """Return the body from the first row that names an agent, and so is no title."""
    for start, row in enumerate(table.rows[: len(table.rows) - len(body.rows)]):
        named = list(filter(None, map(row.cell, ends)))
        is_known = {each.cell(end) for each in body.rows for end in ends} & set(named)
        is_alike = all(map(is_value, named)) or headers.is_like_labels(named, body.rows)
        if named and len(row.filled) > 1 and (is_known or is_alike):
            return replace(table, rows=table.rows[start:])
    return body


def _names_in(row: Row) -> list[str]:
    """Return the cells of a row that may be a header, also if it is written as a comment."""
    cells = [row.cell(0).lstrip("#% "), *row.cells[1:]]
    return cells[0].split() if len(cells) == 1 else cells[not cells[0] and bool(row.cell(0)) :]


def _headings_of_time(rows: list[Row]) -> list[str]:
    """Return the headings such as "time" in the first row that is a header with any."""
    for row in rows[:-1]:
        cells = _names_in(row)
        headings = Row(0, cells).headings
        found = [cell for cell, name in zip(cells, headings, strict=True) if is_moment(name)]
        is_whole = len(cells) >= max(3, len(rows[-1].filled) - 1)
        if found and is_whole and not any(_DATE.match(x) or x.isdecimal() for x in cells):
            return found
    return []


def _has_header(rows: list[Row]) -> bool | None:
    """Return whether a table has a header, by its first rows; None if in doubt."""
    width, top = mode(len(row.filled) for row in reversed(rows)), rows[0]
    if len(top.cells) >= width and not headers.is_counting(top):
        # Whatever stands where its time should, a row that names agents is a contact.
        below = {cell for row in rows[1:] if row.cells != top.cells for cell in row.filled}
        if sum(cell in below or cell.isdecimal() for cell in top.cells) > 1:
            return False
    first = next(row for row in rows if len(row.filled) == width)
    if not any(re.search(r"^[-+.]?\d|\d{4}", cell) for cell in first.cells):
        return True
    return False if first is top and any(map(_DATE.match, first.cells)) else None


def _option(column: int, header: Row | None) -> Column:
    """Return what names a column in an option: its heading, or else its position."""
    return header.cell(column) if header and header.cell(column) else column + 1


def _check_no_day_apart(time: int, others: list[int], body: CellTable, header: Row) -> None:
    """Ask for the date too, if the times are those of a clock and another column has dates."""
    first = body.rows[0]
    days = [column for column in others if _DAY.search(first.cell(column))]
    if days and re.fullmatch(r"\d\d?:[^-/]+", first.cell(time)):
        joined = {"time": f"{_option(days[0], header)}+{_option(time, header)}"}
        question = f"the times have no dates, but column {days[0] + 1} has"
        answers: dict[str, Options] = {"those are their days": joined}
        if header.cell(days[0]):
            answers["all are of one day"] = {"time": _option(time, header)}
        raise ask([header, *body.rows], question, answers)


def _time_among(
    columns: list[int], header: Row | None, body: CellTable, is_sole: bool
) -> list[int]:
    """Return the one column that is headed as a time, or else that holds times. Ask if in doubt.

    `is_sole` says that the table has no column but the time and the two who meet.
    """
    names = dict(enumerate(header.headings if header else ()))
    option = partial(_option, header=header)
    shown = [header, *body.rows] if header else body.rows
    headed = [column for column in columns if is_moment(names.get(column, ""))]
    listed = [names.get(column, "") for column in columns]
    as_start = ["start" if [column] == headed else names.get(column, "") for column in columns]
    answers: dict[str, Options]
    if span := span_in(listed) or span_in(as_start):
        start, end = (option(columns[place]) for place in span)
        answers = {"it lasts until just before its end": {"time": start, "end": end}}
        answers["it counts only at its start"] = {"time": start}
        raise ask(shown, "each contact has a start and an end; how long does it count?", answers)
    found = headed or [column for column in columns if _holds_times(body, column)]
    if len(found) == 1 and (headed or is_sole or not header):
        return found
    if len(found) < 2:
        found += [c for c in columns if c not in found and re.search(r"\d", body.rows[0].cell(c))]
    answers = {f"it is column {column + 1}": {"time": option(column)} for column in found[:6]}
    if len(found) == 2 and all(_DATE.match(body.rows[0].cell(column)) for column in found):
        both = "+".join(str(option(column)) for column in found)
        answers = {"one has the date and the next the time of day": {"time": both}} | answers
    raise ask(shown, "which column is the time? Give time by name or position", answers)


def _holds_times(body: CellTable, column: int) -> bool:
    """Return whether a column holds dates or a clock's ticks, in whatever order."""
    cells = sample_of(body.column(column))
    whole = sorted(int(x) for x in map(as_number, cells) if x is not None and x.is_integer())
    if 2 * len(whole) > len(cells):  # the others are refused later, by their rows
        return are_times(list(map(str, whole)))
    return 2 * sum(map(bool, map(_DATE.match, cells))) > len(cells)


def _ends_among(columns: list[int], header: Row | None, body: CellTable) -> Ends:
    """Return the columns of the two who meet, or ask if that is in doubt."""
    require(len(columns) > 1, "a contact needs three columns: a time, and the two who meet")
    are_named_alike = header is None
    if header:
        names = {column: heading(header.cell(column)) for column in columns}
        if (ends := headers.familiar_ends(header)) and set(ends) <= set(columns):
            return ends
        if len(lettered := [c for c in columns if names[c] in ("i", "j")]) == 2:
            return lettered[0], lettered[1]
        likely = [
            c for c, name in names.items() if name not in headers.NOT_ENDS and not is_time(name)
        ]
        columns = likely if len(likely) > 1 else columns
        are_named_alike = names[columns[0]][:-1] == names[columns[1]][:-1]  # such as i and j
    one, two, *third = (sample_of(body.column(column)) for column in columns[:3])
    if third:  # the two draw on the same labels, and seldom meet themselves
        with_third = max(overlap(each, third[0]) for each in (one, two))
        is_clear = overlap(one, two) > 2 * with_third and 20 * sum(map(eq, one, two)) < len(one)
    else:
        is_clear = are_named_alike or len(set(one)) == 1 or overlap(one, two) > 0
    if not is_clear:
        raise ask_which_ends(
            _WHICH, likely_pairs(body, columns) or [(columns[0], columns[1])], header, body
        )
    return columns[0], columns[1]
