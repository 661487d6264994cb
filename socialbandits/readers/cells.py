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
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def headings(self) -> list[str]:
        return [heading(cell) for cell in self.cells]

    @property
    def shown(self) -> str:
        return f'row {self.number} ("{" ".join(self.filled)[:40]}")'

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def at(self, column: int) -> str:
        return f"row {self.number}, column {column + 1}"


def heading(cell: str) -> str:
    """A header's name, whatever its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())


def as_number(cell: str) -> float | None:
    """Takes a decimal comma too, but not 1,234, which could be read two ways."""
    if not _NUMBER.fullmatch(cell) or ("," in cell and THOUSANDS.fullmatch(cell)):
        return None
    return float(cell.replace(",", "."))


def as_amount(cell: str) -> float | None:
    """Return a reward, which may be written as a win or a loss."""
    return RESULTS.get(heading(cell), as_number(cell))


def is_value(cell: str) -> bool:
    return as_number(cell) is not None or cell in MISSING or cell.lower() in TRUTHS


def check_decimal_marks(cells: Collection[str]) -> None:
    """Where the comma is the decimal mark, a point may be one too, or mark thousands."""
    comma = next((cell for cell in cells if "," in cell and as_number(cell) is not None), None)
    if comma is None:
        return
    for cell in cells:
        if "." in cell and THOUSANDS.fullmatch(cell):
            raise InputError(
                f'beside "{comma}", "{cell}" could be {cell.replace(".", "")} or {float(cell):g}; '
                "write the numbers with one decimal mark and no thousands marks"
            )
