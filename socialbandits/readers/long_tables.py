"""Parses the long and regular part of a table with Arrow."""

# Arrow is seven times faster than `tables.split`, but cannot be the only parser: it refuses ragged
# rows, titles and comments, and keeps no line numbers for messages.

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from socialbandits.readers.cells import R_MISSING
from socialbandits.readers.formulas import unescaped

_MOST_COLUMNS = 12  # a wider table may be a matrix, which must be seen whole


def parse_with_arrow(
    data: bytes, cut: int, separator: str, width: int, is_quoted: bool
) -> pa.Table | None:
    """Return the rows after byte `cut`, or None if one is ragged, a comment, or oddly quoted."""

    def holds(characters: str) -> bool:
        """Return whether any of these characters occurs in the rows."""
        return any(data.find(character.encode(), cut) >= 0 for character in characters)

    def parsed(kind: pa.DataType) -> pa.Table | None:
        """Return the rows with every column of one type, or None if they do not parse so."""
        names = [str(column) for column in range(width)]
        conversion = csv.ConvertOptions(
            column_types=dict.fromkeys(names, kind),
            null_values=["NA"] if is_quoted and kind == pa.string() else [],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        options = csv.ReadOptions(column_names=names), csv.ParseOptions(delimiter=separator)
        try:
            return csv.read_csv(pa.py_buffer(data)[cut:], *options, conversion)
        except pa.ArrowInvalid:
            return None

    if not 2 <= width <= _MOST_COLUMNS or not separator.isascii():
        return None
    if not holds("xX") and (table := parsed(pa.int32())) is not None:
        # They are numbers only if they would be written back as they came, which 007 would not.
        digits = sum(_count_digits(part.to_numpy()) for c in table.columns for part in c.chunks)
        line_end = 2 if data[cut - 2 : cut] == b"\r\n" else 1
        written = len(data) - cut + (0 if data.endswith(b"\n") else line_end)
        if digits + len(table) * (width - 1 + line_end) == written:
            return table
    if holds("{\t#" if separator == " " else "{") or (table := parsed(pa.string())) is None:
        return None
    columns, names = table.columns, table.column_names
    del table  # so that only one column at a time is held twice
    for place, column in enumerate(columns):
        columns[place] = pc.utf8_trim_whitespace(column.fill_null(R_MISSING))
    starts = pc.utf8_slice_codeunits(columns[0], 0, 1).unique().to_pylist()
    is_odd = {"", "#", "%"} & set(starts) or any(
        (separator == " " and _any(pc.equal(column, "")))
        or (holds('"') and (_any(pc.starts_with(column, '"')) or _has_line_end(column)))
        for column in columns
    )
    if is_odd:
        return None
    return pa.table(list(map(_unescaped, columns)) if holds("'") else columns, names)


def _unescaped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the column without the apostrophes that guard cells against being run as formulas."""
    if not _any(pc.starts_with(column, "'")):
        return column
    cells = column.unique()
    return pa.array(map(unescaped, cells.to_pylist())).take(pc.index_in(column, cells))


def _has_line_end(column: pa.ChunkedArray) -> bool:
    """Return whether any cell of the column holds a line break."""
    return _any(pc.match_substring(column, "\n")) or _any(pc.match_substring(column, "\r"))


def _any(truths: pa.ChunkedArray) -> bool:
    """Return whether any value of an Arrow column is true."""
    return bool(pc.any(truths).as_py())


def as_integers(cells: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    """Return the cells as integers, or None unless each is written plainly, unlike 007 or +7."""
    if cells.type != pa.string():
        return cells.to_numpy()
    if not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return None
    try:
        numbers = cells.cast(pa.int32()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers if _count_digits(numbers) == pc.sum(pc.binary_length(cells)).as_py() else None


def _count_digits(numbers: np.ndarray) -> int:
    """Return how many decimal digits the numbers have in all."""
    powers = range(1, len(str(numbers.max(initial=0))))
    return len(numbers) + sum(int(np.count_nonzero(numbers >= 10**power)) for power in powers)
