"""Splits a text file, or the sheets of a workbook, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa

from socialbandits.errors import InputError, require
from socialbandits.readers.cells import R_MISSING, Row
from socialbandits.readers.file_content import ZIP, FileContent
from socialbandits.readers.formulas import unescaped
from socialbandits.readers.long_tables import as_integers, parse_with_arrow

SPACES = " "
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}
COMMENT_MARKS = ("#", "%")
ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")  # a spreadsheet's, as #DIV/0!
COMMENT = re.compile(f"(?!{ERROR.pattern})#")
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*"(?![^\s,;|])')


@dataclass(frozen=True)
class CellTable:
    """The rows of a text file or a sheet, before any cell has a meaning."""

    rows: list[Row]  # those that are not blank
    form: str
    is_quoted: bool = False  # as R writes, from the first cell on
    bulk: pa.Table | None = None  # further rows, all of them full and none a comment
    separator: str | None = None  # a sheet has none
    text_of_bulk: tuple[bytes, int] = (b"", 0)  # the file, and where in it those rows begin

    def below(self, row: Row) -> "CellTable":
        """Return the table of the rows below this one."""
        return replace(self, rows=self.rows[self.rows.index(row) + 1 :])

    def column(self, column: int) -> pa.ChunkedArray:
        """Return a column's cells as text, or in a long table as integers if nothing is lost."""
        head = pa.array([row.cell(column) for row in self.rows], pa.string())
        if self.bulk is None:
            return pa.chunked_array([head])
        rest = self.bulk.column(column)
        if rest.type != pa.string() and (numbers := as_integers(head)) is not None:
            return pa.chunked_array([pa.array(numbers), *rest.chunks])
        return pa.chunked_array([head, *rest.cast(pa.string()).chunks])

    def at(self, index: int, column: int) -> str:
        """Return where the cell of row `index`, from 0, is in the file, for a message."""
        if index < len(self.rows):
            return self.rows[index].at(column)
        data, cut = self.text_of_bulk
        (lines := io.BytesIO(data)).seek(cut)
        first = data.count(b"\n", 0, cut) + 1
        numbers = (number for number, line in enumerate(lines, first) if line.strip(b"\r\n"))
        return Row(next(islice(numbers, index - len(self.rows), None), first), []).at(column)


def is_workbook(content: FileContent) -> bool:
    """Return whether the file is an .xlsx workbook. Raise `InputError` for an old .xls."""
    is_old = content.data.startswith(b"\xd0\xcf\x11\xe0")
    require(not is_old, "this is an old .xls file; save it as .xlsx")
    return content.data.startswith(ZIP)


def sheets_in(content: FileContent) -> dict[str, CellTable] | None:
    """Return a workbook's sheets that are not empty, by name, or None if it is no workbook."""
    if not is_workbook(content):
        return None
    import openpyxl

    sheets = {}
    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(content.data), True, data_only=True):
            sheet.reset_dimensions()
            values = list(sheet.iter_rows(values_only=True))
            width = max(map(len, values), default=0)
            cells = ([*map(_cell_text, row), *[""] * (width - len(row))] for row in values)
            if rows := [Row(number, row) for number, row in enumerate(cells, 1) if any(row)]:
                sheets[sheet.title] = CellTable(rows, "xlsx")
    except Exception as error:  # openpyxl has no one type for a bad file
        raise InputError(f"this is not a whole .xlsx workbook ({error}); save it again") from None
    require(sheets, "the workbook is empty")
    return sheets


def _cell_text(value: Any) -> str:
    """Return a workbook's cell as text, with 2.0 as "2" and nothing as ""."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unescaped(str(value).strip())


def parse(text: str, separator: str, notices: list[str]) -> CellTable:
    """Return the text as a table, adding a notice if a quoted cell runs over several lines."""
    is_quoted = text.startswith('"')
    if is_quoted and "NA" in text:
        # R quotes all text, so that a bare NA is a missing value and never a name.
        edge = rf"[^\n{re.escape(separator)}]"
        text = re.sub(rf'("[^"]*")|(?<!{edge})NA(?!{edge})', lambda m: m[1] or R_MISSING, text)
    rows = list(split(text, separator))
    if "'" in text:
        rows = [Row(row.number, list(map(unescaped, row.cells))) for row in rows]
    if '"' in text and (long := [row for row in rows if "\n" in "".join(row.cells)]):
        notices.append(
            f"a cell in quotes runs over several lines, first in row {long[0].number}; "
            "if those lines are rows, remove the quotes"
        )
    form = f"separated by {SEPARATORS.get(separator, repr(separator))}"
    return CellTable(rows, form, is_quoted, separator=separator)


def split(text: str, separator: str) -> Iterator[Row]:
    """Yield each row of the text that is not blank, with its line number and its trimmed cells."""
    csv.field_size_limit(2**31 - 1)  # a long note should not sink the file
    lines, start = text.split("\n"), 0
    while start < len(lines):
        cells, used = _record(lines, start, separator)
        if separator == SPACES and "#" in cells[1:-1]:
            cells = cells[: cells.index("#", 1)]  # a remark at the end of a line
        if any(cells := [cell.strip() for cell in cells]):
            yield Row(start + 1, cells)
        start += used


def _record(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """Return the cells of the row that starts at a line, and how many lines it takes."""
    line = lines[start]
    if separator == "\t" and "\t" not in line and re.fullmatch(r"\d+( +\d+)+ *", line):
        return line.split(), 1  # typed by hand into a file of tabs
    if '"' not in line:
        return line.split(None if separator == SPACES else separator), 1
    style: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    source = (lines[each] + "\n" for each in range(start, len(lines)))
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
        source = (each.replace("\t", " ").strip() + "\n" for each in source)
    if not line.startswith(COMMENT_MARKS):
        reader = csv.reader(source, strict=True, **style)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            pass  # a stray quote must not swallow the rows below it
    return next(csv.reader([line], **style)), 1


def parse_long_table(content: FileContent, given: str | None) -> CellTable | None:
    """Return a long file's table, parsed quickly by Arrow; None if it is short or irregular."""
    head, cut = content.head
    if not cut or "{" in head or head.count('"') % 2:
        return None
    separator = separator_of(head, given)
    width = len(_record([head[:-1].rpartition("\n")[2]], 0, separator)[0])
    bulk = parse_with_arrow(content.data, cut, separator, width, is_quoted=head.startswith('"'))
    if bulk is None:
        return None
    table = parse(head, separator, content.notices)
    return replace(table, bulk=bulk, text_of_bulk=(content.data, cut))


def separator_of(text: str, given: str | None, ragged: bool = False) -> str:
    """Return the given separator, or else the first usual one that splits most lines.

    In a `ragged` table most lines may hold one cell, so any line is enough.
    """
    if given is not None:
        names = {name.removesuffix("s"): mark for mark, name in SEPARATORS.items()} | {r"\t": "\t"}
        separator = names.get(given.lower().removesuffix("s"), given)
        require(
            len(separator) == 1 and separator not in '"\r\n',
            f'separator is "{given}"; give one character, or "tab" or "space"',
        )
        return separator
    # csv.Sniffer gives up on ragged rows, titles and size lines, and sometimes guesses wrong.
    if re.match(r"%\s*(a?sym|bip)\b", text) and "\t" not in text[:10_000]:
        return SPACES  # KONECT
    lines = [line for line in _QUOTED.sub("_", text[:200_000]).split("\n") if line.strip()]
    lines = [line for line in lines if line[0] not in COMMENT_MARKS][:300] or lines
    if ragged:
        counts = {mark: sum(mark in line for line in lines) for mark in "\t;,|"}
        return max(counts, key=counts.__getitem__) if any(counts.values()) else SPACES
    body = lines[1:] or lines  # the first line may be a title
    words = Counter(len(row.cells) for row in split("\n".join(body), SPACES)).most_common(1)
    spaced = words[0][1] if words and words[0][0] > 1 else 0
    # In "a b 0,5" the comma is a decimal mark.
    decimal = all(re.fullmatch(r"[^,]+\s[^,]+\s\d+(,\d+)?\s*", line) for line in body)
    # Below a header of commas alone, semicolons separate the items of a list within a cell.
    commas = body[0].count(",") if body else 0
    is_even = commas >= 3 and all(line.count(",") == commas for line in body)
    has_lists = is_even and ";" not in next(line for line in lines if line.count(",") == commas)
    for separator in "\t;|" if decimal else "\t,|" if has_lists else "\t;,|":
        if sum(separator in line for line in body) >= max(len(body) / 2, 0.9 * spaced):
            return separator
    return SPACES if spaced else ","


def read_table(content: FileContent, separator: str | None) -> tuple[str, CellTable]:
    """Return the name and rows of a workbook's fullest sheet; or "" and a text less comments."""
    if sheets := sheets_in(content):
        return max(sheets.items(), key=lambda x: sum(len(row.filled) for row in x[1].rows))
    table = parse(content.text, separator_of(content.text, separator), content.notices)
    comments = _comments(table.rows) if "#" in content.text else set()
    rows = [row for row in table.rows if row.number not in comments]
    require(rows, "there is nothing but comments")
    if among := sorted(number for number in comments if number > rows[0].number):
        content.notices.append(f"skipped rows that start with # as comments, first row {among[0]}")
    return "", replace(table, rows=rows)


def _comments(rows: list[Row]) -> set[int]:
    """Return the numbers of the rows that are comments. One such as "#1,3,A" may hold a label."""
    marked = {row.number: row for row in rows if COMMENT.match(row.cell(0))}
    plain = [row for row in rows if row.number not in marked]
    labels = {row.cell(0) for row in plain[1:]}
    like_rows = [
        row
        for row in (marked.values() if plain else ())
        if row.number > plain[0].number
        and len(row.cells) == len(plain[-1].cells) > 1
        and re.match(r"#\w", row.cell(0))
        and row.cell(0)[1:] not in labels
    ]
    if like_rows and labels and not all(map(str.isdecimal, labels)):
        raise InputError(
            f"{like_rows[0].shown} could be a comment or a row. If it is a comment, put a space "
            "after the #; if it is a row, move another column to the front"
        )
    return marked.keys() - (() if labels else {row.number for row in like_rows})
