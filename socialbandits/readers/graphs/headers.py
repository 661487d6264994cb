"""Finds which row of an edge list is its header."""

import re
from statistics import mode

from socialbandits.errors import require
from socialbandits.readers.cells import Row, as_number, heading, is_value
from socialbandits.readers.columns import TITLE_ROWS, Column
from socialbandits.readers.graphs.layers import TIMES
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.questions import Question, ask
from socialbandits.readers.tables import SPACES, CellTable

COUNTERS = ("", "id", "index", "unnamed0")  # the blank is pandas' and R's row numbers
NOT_ENDS = (*COUNTERS, *TIMES, "weight", "w", "value", "strength", "count", "type", "label")
NOMINATION = re.compile(r"(friend|alter|nom|choice|peer|neighbo|contact|partner|target)\D*\d+")
_END_NAMES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("ego", "alter")),
    *(("source", "destination"), ("sender", "receiver"), ("sender", "recipient")),
    *(("follower", "followed"), ("follower", "followee"), ("watcher", "watched")),
    *(("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid")),
    *(("sourcenode", "targetnode"), ("fromnode", "tonode"), ("nodea", "nodeb"), ("usera", "userb")),
    *((f"{word}1", f"{word}2") for word in ("node", "id", "vertex", "name", "person", "user")),
]
_LETTERS = (["i", "j"], ["u", "v"], ["x", "y"], ["s", "t"])  # as likely headings as labels


def familiar_ends(row: Row) -> tuple[int, int] | None:
    """Return the source and target columns if the row heads them by familiar names, or None."""
    names = row.headings
    pairs = (pair for pair in _END_NAMES if pair[0] in names and pair[1] in names)
    return next(((names.index(first), names.index(second)) for first, second in pairs), None)


def is_counting(row: Row) -> bool:
    """Return whether the row is 0, 1, 2 …, which is how pandas heads columns that have no names."""
    return row.filled == [str(number) for number in range(len(row.filled))]


def counts_rows(cells: list[str]) -> bool:
    """Return whether the cells are whole numbers that go up by one from near 0, as row numbers."""
    start = int(cells[0])
    return start < 3 and all(cell == str(number) for number, cell in enumerate(cells, start))


def heads_nominations(row: Row) -> bool:
    """Return whether the row is a header such as "id, friend1, friend2"."""
    names = [name for name in row.headings if name]
    return len(names) > 2 and names[0] not in TIMES and all(map(NOMINATION.fullmatch, names[-2:]))


def resolve_column(choice: Column, rows: list[Row], options: GraphOptions) -> Column:
    """Return a column given in digits as a position, unless the header has them as names."""
    if not (isinstance(choice, str) and choice.isdecimal()):
        return choice
    numerals = {each for each in options.columns() if isinstance(each, str) and each.isdecimal()}
    first, width = rows[0], max(len(row.cells) for row in rows[:TITLE_ROWS])
    is_header = options.header
    if is_header is None:
        is_header = is_counting(first) or any(as_number(cell) is None for cell in first.cells)
    is_name = (is_header and numerals <= set(first.cells)) or not 1 <= int(choice) <= width
    return choice if is_name and choice in first.cells else int(choice)


def split_header(
    table: CellTable, remark: Row | None, ends: list[Column], has_header: bool | None
) -> tuple[Row | None, CellTable]:
    """Return the header and the rows below it.

    `remark` is the comment just above the table, and `ends` are the columns asked for.
    """
    rows, asked = table.rows, {heading(end) for end in ends if isinstance(end, str)}
    margin = margin_of(rows)
    columns = [end - 1 for end in ends if isinstance(end, int)] or [margin, margin + 1]
    commented = _commented(remark, table, asked) if remark and has_header is not False else None
    if commented and asked:
        return commented, table
    header = None
    for start, row in enumerate(rows[:TITLE_ROWS] if has_header is not False else ()):
        known = list(familiar_ends(row) or ())
        is_named = asked <= set(row.headings) if asked else known
        # Familiar names can be labels too, and then they come again.
        if is_named and (asked or has_header or not _recurs(row, rows[start + 1 :], known)):
            header = row
            break
    else:
        start = _below_titles(table, columns, has_header)
        if has_header is None and not commented:
            has_header = bool(asked) or _is_header(table, start, columns)
        header = rows[start] if has_header else None
    if header is None:
        return commented, table.below(rows[start - 1]) if start else table
    body = table.below(header)
    require(body.rows, "there are no edges below the header")
    first = body.rows[0]
    has_row_name = first.cells[-1] or (len(first.filled) > 2 and _heads_row_names(table, start))
    if len(first.cells) == len(header.cells) + 1 and has_row_name:
        header = Row(header.number, ["", *header.cells])  # R gives its row names no heading
    return header, body


def ask_if_header(rows: list[Row], otherwise: str) -> Question:
    """Return the question whether the first row is a header, or `otherwise`, such as "an edge"."""
    answers = {f"it is {otherwise}": {"header": False}, "it is a header": {"header": True}}
    return ask(
        rows, f'is {rows[0].shown} a header? To have it ignored, start it with "# "', answers
    )


def margin_of(rows: list[Row]) -> int:
    """Return how many columns on the left are empty in every row."""
    return min(row.cells.index(row.filled[0]) for row in rows)


def _commented(remark: Row, table: CellTable, asked: set[str]) -> Row | None:
    """Return a comment as the header if it names the columns asked for, or familiar ones."""
    cells = list(filter(None, [remark.cell(0).lstrip("#% "), *remark.cells[1:]]))
    header = Row(remark.number, cells[0].split() if len(cells) == 1 and asked else cells)
    if len(header.cells) != len(table.rows[0].cells):
        return None
    if asked:
        return header if asked <= set(header.headings) else None
    ends, leads = familiar_ends(header), header.headings[0] in NOT_ENDS[1:]
    if table.separator == SPACES:  # where any sentence has columns
        return header if ends and (leads or ends == (0, 1)) else None
    return header if ends or leads else None


def _recurs(row: Row, others: list[Row], columns: list[int]) -> bool:
    """Return whether a row's cells in these columns come again there in other rows."""
    labels = {row.cell(column) for column in columns} - {""}
    different = (other for other in others if other.cells != row.cells)
    return any(other.cell(column) in labels for other in different for column in columns)


def _below_titles(table: CellTable, columns: list[int], has_header: bool | None) -> int:
    """Return the place of the first row that is a header or an edge, and not a title."""
    rows = table.rows
    width = mode(len(row.filled) for row in reversed(rows))
    for start, row in enumerate(rows[: min(TITLE_ROWS, len(rows) - 1)]):
        below = rows[start + 1 :]
        if len(row.filled) == width or heads_nominations(row):
            return start
        if has_header is not False and _heads_row_names(table, start):
            return start
        if _recurs(row, below, columns) or is_like_labels(row.filled, below):
            return start
    return min(TITLE_ROWS, len(rows) - 1)


def _heads_row_names(table: CellTable, start: int) -> bool:
    """Return whether row `start` names every column but the first, which numbers the rows."""
    row, below = table.rows[start], table.rows[start + 1 :]
    names = [other.cell(0) for other in below]
    if not below or len(row.filled) < 2 or not all(map(str.isdecimal, names)):
        return False
    if not row.cell(0):
        return len(row.filled) == len(below[0].filled) - 1
    is_short = len(row.cells) == len(below[0].cells) - 1 and not is_value(row.cell(0))
    return is_short and (counts_rows(names) or _is_from_r(table, row))


def _is_from_r(table: CellTable, row: Row) -> bool:
    """Return whether the table seems written by R, which quotes text and heads a column V1."""
    return table.is_quoted or row.cell(0) == "V1"


def _is_header(table: CellTable, start: int, columns: list[int]) -> bool:
    """Return whether a row with no familiar names is a header, or ask if it could be either."""
    first, below = table.rows[start], table.rows[start + 1 :]
    ends = [first.cell(column) for column in columns]
    if _heads_row_names(table, start):
        if first.cell(0) and not _is_from_r(table, first):
            raise ask_if_header([first, *below], "a title")
        return True
    if not below:
        return False
    of_numbers = [c for c in range(len(first.cells)) if _holds_numbers(below[:500], c)]
    worded = [column for column in of_numbers if not is_value(first.cell(column))]
    recurs = _recurs(first, below, columns)
    if set(columns) & set(worded) and not (recurs or any(map(is_value, ends))):
        return True
    if set(worded) - set(columns):
        return True
    is_known = heading(ends[0]) == "id" or ends == ["V1", "V2"]
    if not recurs and (is_known or NOMINATION.fullmatch(heading(ends[1]))):
        return True
    if is_counting(first) and not set(columns) & set(of_numbers) and not recurs:
        return True
    if is_counting(first) and first.cells[:2] == ["0", "1"] and table.separator != SPACES:
        whole = [any(row.cell(c).isdecimal() for row in below) for c in of_numbers]
        is_doubtful = len(below) > 1 and not (recurs and all(whole))
    elif recurs or all(map(is_value, ends)) or is_like_labels(ends, below):
        is_doubtful = bool(worded)
    else:
        numbers = [column for column in of_numbers if first.cell(column) and column not in worded]
        is_doubtful = bool(worded) or not numbers
    if is_doubtful:
        raise ask_if_header([first, *below], "an edge")
    return False


def _holds_numbers(rows: list[Row], column: int) -> bool:
    """Return whether a column has numbers, and besides them only truths and missing values."""
    cells = (row.cell(column) for row in rows)
    return all(map(is_value, cells)) and any(as_number(r.cell(column)) is not None for r in rows)


def is_like_labels(cells: list[str], below: list[Row]) -> bool:
    """Return whether words follow the pattern of those below, as p7 does p12, or c does d."""

    def pattern(cell: str) -> str:
        """Return the shape of a label: each number as 0, and a lone letter as a or A."""
        return re.sub(r"^[A-Z]$", "A", re.sub(r"^[a-z]$", "a", re.sub(r"\d+", "0", cell)))

    patterns = {pattern(cell) for row in below[:100] for cell in row.filled[:3]} - {"0"}
    return list(map(str.lower, cells)) not in _LETTERS and set(map(pattern, cells)) <= patterns
