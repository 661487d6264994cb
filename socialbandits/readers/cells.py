"""A delimited text file or a workbook as rows of text. No cell is converted or guessed at."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from socialbandits.errors import InputError, require
from socialbandits.readers.text import check_size, decode, read_bytes

SPACES = " "
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}
COMMENT_MARKS = ("#", "%")
HEADINGS = {
    "round": ("round", "trial", "t", "step"),
    "player": ("player", "agent", "participant", "subject", "seat"),
    "arm": ("arm", "action", "choice", "decision"),
    "reward": ("reward", "result", "payoff", "outcome"),
}
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's error, such as #DIV/0!
_WORD = re.compile(r'"((?:[^"]|"")*)"(?=\s|$)|(#\s.*)|(\S+)')


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def is_workbook(data: bytes) -> bool:
    require(not data.startswith(b"\xd0\xcf\x11\xe0"), "this is an old .xls file; save it as .xlsx")
    return data.startswith(b"PK\x03\x04")


def read_rows(path: Path) -> list[Row]:
    """The rows that are not blank or comments; of a workbook, those of its fullest sheet."""
    data = read_bytes(path)
    if is_workbook(data):
        return max(sheets_of(data).values(), key=lambda rows: sum(len(r.filled) for r in rows))
    text = decode(data)
    rows = split_rows(text, find_separator(text))
    return [row for row in rows if not _COMMENT.match(row.cell(0))]


def sheets_of(data: bytes) -> dict[str, list[Row]]:
    import openpyxl

    try:
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            values = enumerate(sheet.iter_rows(values_only=True), 1)
            sheets[sheet.title] = _filled(Row(n, list(map(_cell_text, row))) for n, row in values)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no one type for a bad file
        raise InputError(
            f"this is not a whole .xlsx workbook ({error}); save it again, or unzip it"
        ) from None
    sheets = {name: rows for name, rows in sheets.items() if rows}
    require(sheets, "the workbook is empty")
    return sheets


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if any(row.cells)]


def split_rows(text: str, separator: str) -> Iterator[Row]:
    lines = enumerate(text.split("\n"), 1)
    return (row for n, line in lines if any((row := Row(n, split_line(line, separator))).cells))


def split_line(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        if '"' not in line and "#" not in line:
            return line.split()
        words = [
            word for word in _WORD.finditer(line) if not word[2] or not line[: word.start()].strip()
        ]
        return [word[0] if word[1] is None else word[1].replace('""', '"') for word in words]
    if separator == "\t" and "\t" not in line and re.fullmatch(r"\d+( +\d+)+ *", line):
        return line.split()  # a line typed by hand into a file of tabs
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"a line is not valid CSV ({error})") from None
    return [cell.strip() for cell in cells]


def find_separator(text: str) -> str:
    """The first separator that splits most lines, unless spaces split clearly more alike."""
    if re.match(r"%\s*(a?sym|bip)\b", text) and "\t" not in text[:10_000]:
        return SPACES  # KONECT
    lines = [line for line in text[:200_000].split("\n") if line.strip()]
    lines = list(islice((line for line in lines if line[0] not in COMMENT_MARKS), 300)) or lines
    body = lines[1:] or lines  # the first line may be a title
    words = Counter(len(split_line(line, SPACES)) for line in body).most_common(1)[0]
    spaced = words[1] if words[0] > 1 else 0
    # In "a b 0,5" the comma is a decimal mark.
    decimal = all(re.fullmatch(r"[^,]+\s[^,]+\s\d+(,\d+)?\s*", line) for line in body)
    for separator in "\t;|" if decimal else "\t;,|":
        split = sum(separator in line and len(split_line(line, separator)) > 1 for line in body)
        if split >= len(body) / 2 and split >= 0.9 * spaced:
            return separator
    return SPACES if spaced else ","


def as_number(cell: str) -> float | None:
    """Takes a decimal comma too, but not 1,234, which could be read two ways."""
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell):
        return None
    if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell):
        return float(cell.replace(",", "."))
    return None


def at(row: int, column: int) -> str:
    return f"row {row}, column {column + 1}"


def heading(cell: str) -> str:
    """A header's name, whatever its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())
