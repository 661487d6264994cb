"""Rows of cells, and what a cell can mean. A cell is text until its column has a role."""

import re
from collections.abc import Collection
from typing import NamedTuple

from socialbandits.errors import InputError

R_MISSING = "<NA>"  # stands for a bare NA among quoted names
_MARKS = ("NA", R_MISSING, "NaN", "N/A", "#N/A", "NULL", "None")  # but Na and Nan are names
MISSING = {"", ".", "-", *_MARKS, *map(str.lower, _MARKS), *map(str.upper, _MARKS)}
TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
RESULTS = {"win": 1.0, "loss": 0.0, "lose": 0.0, "true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """One row of a table: its number in the file, and the text of its cells."""

    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """Return the cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def headings(self) -> list[str]:
        """Return the cells as headings are compared: in lower case, with no spaces or marks."""
        return [heading(cell) for cell in self.cells]

    @property
    def shown(self) -> str:
        """Return the row's number and the start of its text, for a message."""
        return f'row {self.number} ("{" ".join(self.filled)[:40]}")'

    def cell(self, column: int) -> str:
        """Return the cell in a column, from 0, or "" if the row is shorter."""
        return self.cells[column] if column < len(self.cells) else ""

    def at(self, column: int) -> str:
        """Return where a cell is, for a message: "row 3, column 2"."""
        return f"row {self.number}, column {column + 1}"


def heading(cell: str) -> str:
    """Return a header's cell in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())


def as_number(cell: str) -> float | None:
    """Return the number in a cell, or None.

    It takes a decimal comma, but not the ambiguous 1,234.
    """
    if not _NUMBER.fullmatch(cell) or ("," in cell and THOUSANDS.fullmatch(cell)):
        return None
    return float(cell.replace(",", "."))


def as_amount(cell: str) -> float | None:
    """Return the reward in a cell, which may be written as a win or a loss; None if it has none."""
    return RESULTS.get(heading(cell), as_number(cell))


def is_value(cell: str) -> bool:
    """Return whether a cell is a number, a truth or a mark of a missing value, and so no name."""
    return as_number(cell) is not None or cell in MISSING or cell.lower() in TRUTHS


def check_decimal_marks(cells: Collection[str]) -> None:
    """Raise `InputError` if cells have decimal commas, and one such as 1.234 may mark thousands."""
    comma = next((cell for cell in cells if "," in cell and as_number(cell) is not None), None)
    if comma is None:
        return
    for cell in cells:
        if "." in cell and THOUSANDS.fullmatch(cell):
            raise InputError(
                f'beside "{comma}", "{cell}" could be {cell.replace(".", "")} or {float(cell):g}; '
                "write the numbers with one decimal mark and no thousands marks"
            )
