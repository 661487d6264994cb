"""Adjacency matrices, as tables or in Matrix Market form. A row watches its columns."""

import io
import re
from collections import Counter

import numpy as np

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError, counted, require
from socialbandits.readers.cells import Row, as_number, at
from socialbandits.readers.graphs.edge_lists import MOST_PLAIN_COLUMNS, end_columns
from socialbandits.readers.graphs.found import Found, Reading, ignored_weights

_MISSING = {"na", "nan", "n/a", "#n/a", "null", ".", "-"}
_TRUTHS = {"true": 1.0, "false": 0.0, "": 0.0}
_ASK = 'set layout to "matrix" or "edges"'


def _value(cell: str) -> float | None:
    text = cell.lower()
    return np.nan if text in _MISSING else _TRUTHS.get(text, as_number(cell))


def from_rows(rows: list[Row], reading: Reading) -> Found | None:
    """None if the rows are an edge list."""
    if reading.layout == "edges" or reading.source:
        return None
    headed = any(end_columns(row) and row.cell(0) for row in rows[:3])
    if reading.layout is None and headed and len(rows[0].filled) < 20:
        return _labelled(rows, reading)
    width = Counter(max(i for i, c in enumerate(row.cells) if c) for row in rows)
    if reading.layout is None and len(rows) > max(width) + 8:
        _check_not_a_broken_matrix(rows)
        return None
    for skipped in range(min(5, len(rows))):
        if found := _labelled(rows[skipped:], reading) or _bare(rows[skipped:], reading):
            found.notices += [f"skipped what is above row {rows[skipped].number}"] * bool(skipped)
            return found
        _check_labels_match(rows[skipped], rows[skipped + 1 :])
        if _value(rows[skipped].cell(1)) is not None and rows[skipped].cell(1):
            break  # a row of data, and so no title
    _check_not_a_broken_matrix(rows)
    require(reading.layout is None, "this is not a square matrix whose rows and columns match")
    return None


def _check_labels_match(header: Row, body: list[Row]) -> None:
    """A header over a square of numbers is no title, even if its labels are not the rows'."""
    names = {row.cell(0) for row in body}
    if len(body) > 2 and len(header.filled) - len(body) in (0, 1) and len(header.cells) > len(body):
        odd = sorted(names ^ set(header.filled[-len(body) :]))
        require(
            _block(body, 1, strict=False) is None,
            f"the matrix's rows and columns have different labels ({', '.join(odd[:6])})",
        )


def _check_not_a_broken_matrix(rows: list[Row]) -> None:
    cells = [cell for row in rows[1:50] for cell in row.cells[1:]]
    wide = len(rows[-1].filled) > MOST_PLAIN_COLUMNS or len(rows[0].filled) > MOST_PLAIN_COLUMNS
    numeric = all(_value(cell) is not None for cell in cells)
    require(
        not (wide and numeric and cells.count("0") > len(cells) / 4),
        f"this looks like a matrix, but its {len(rows)} rows and {len(rows[0].cells)} columns do "
        f"not match: it is cut off, or its two sides differ. If it is an edge list, {_ASK}",
    )


def _labelled(rows: list[Row], reading: Reading) -> Found | None:
    header, body = rows[0], rows[1:]
    names, columns = [row.cell(0) for row in body], header.filled[-len(body) :]
    if len(body) < 2 or len(header.filled) - len(body) not in (0, 1):
        return None
    # R's read.csv turns the column name 12 into X12, and "a b" into a.b.
    known = {re.sub(r"\W", ".", re.sub(r"^(?=\d)", "X", name)): name for name in names}
    columns = [name if name in names else known.get(name, name) for name in columns]
    if sorted(columns) == sorted(names) and len(set(names)) == len(names):
        numeric_corner = len(header.filled) > len(body) and as_number(header.cell(0)) is not None
        values = _block(body, 1, strict=not header.cell(0))
        if values is not None and not (numeric_corner and reading.layout is None):
            return _found(names, values[:, [columns.index(name) for name in names]], reading)
    if len(header.filled) == len(body) > 2 and all(_value(cell) is None for cell in columns):
        values = _block(body, 0, strict=False)
        if values is not None and (reading.layout or _is_plain(values)):
            return _found(columns, values, reading)
    return None


def _bare(rows: list[Row], reading: Reading) -> Found | None:
    names = [row.cell(0) for row in rows]
    named = len(rows) > 2 and all(_value(name) is None for name in names)
    values = _block(rows, int(named), strict=False)
    if values is None or (len(rows) < 2 and reading.layout is None):
        return None
    small = len(rows) + named <= MOST_PLAIN_COLUMNS and reading.layout is None
    binary = np.isin(np.nan_to_num(values), (0, 1)).all()
    if small and np.nansum(np.abs(values.diagonal())) and not (binary and len(rows) > 2):
        return None
    require(
        not small or (_is_plain(values) and (len(rows) > 2 or binary)),
        f"these {len(rows)} rows could be a matrix or an edge list; {_ASK}",
    )
    found = _found(names if named else np.arange(len(rows)), values, reading)
    found.notices += ['read as a matrix; set layout to "edges" if it is an edge list'] * small
    return found


def _is_plain(values: np.ndarray) -> bool:
    """Too regular to be an edge list by chance."""
    values = np.nan_to_num(values)
    return bool(
        len(values) > MOST_PLAIN_COLUMNS
        or np.isin(values, (0, 1)).all()
        or (values == values.T).all()
    )


def _block(rows: list[Row], first: int, strict: bool) -> np.ndarray | None:
    """The square of numbers that starts at a column, if that is all that the rows hold."""
    size = len(rows)
    if any(len(row.cells) < first + size or any(row.cells[first + size :]) for row in rows):
        return None
    if not first and not any(row.cell(size - 1) for row in rows):
        return None
    values = {cell: _value(cell) for cell in {cell for row in rows for cell in row.cells[first:]}}
    for row in rows:
        for column, cell in enumerate(row.cells[first:], first):
            if values[cell] is None:
                require(not strict, f'{at(row.number, column)}: "{cell}" is not a number')
                return None
    return np.array([[values[cell] for cell in row.cells[first : first + size]] for row in rows])


def _found(labels: object, values: np.ndarray, reading: Reading) -> Found:
    source, target = np.nonzero(np.nan_to_num(values))
    found = _from_cells("adjacency matrix", labels, source, target, values[source, target], reading)
    if missing := int(np.isnan(values).sum()):
        found.notices.append(f"{counted(missing, 'cell')} marked as missing (NA) are not edges")
    return found


def _from_cells(
    name: str,
    labels: object,
    source: np.ndarray,
    target: np.ndarray,
    values: np.ndarray,
    reading: Reading,
) -> Found:
    if len(bad := np.flatnonzero(~(values >= 0))):
        raise InputError(
            f"row {source[bad[0]] + 1}, column {target[bad[0]] + 1} of the matrix is "
            f"{values[bad[0]]:g}; weights should not be negative"
        )
    found = Found(name, labels, source, target, True, values if reading.weight else None)
    if not reading.weight and (values != 1).any():
        found.notices.append(ignored_weights("the size of each cell"))
    if (
        len(source) > 1
        and ((source < target).all() or (source > target).all())
        and reading.directed is None
    ):
        found.notices.append(
            "only one triangle is filled; set directed to false if edges go both ways"
        )
    return found


def from_matrix_market(text: str, reading: Reading) -> Found:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    # Some repositories write the banner with one % or in another case.
    text = re.sub(r"\A\s*%+\s*MatrixMarket", "%%MatrixMarket", text, flags=re.IGNORECASE)
    data = (re.sub(r"\n\s*\n", "\n", text).rstrip() + "\n").encode()
    try:
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(data))
        require(rows == columns, f"the matrix is {rows} × {columns}; an adjacency matrix is square")
        require(field != "complex", "the matrix is complex; weights should be real")
        require(entries <= len(data), "the file has fewer entries than it promises: it is cut off")
        check_limit("agents", rows)
        check_memory(40 * rows, "the matrix", "use a smaller one")
        cells = coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"the Matrix Market file is cut off or malformed: {error}") from None
    symmetric = symmetry == "symmetric"
    keep = (cells.data != 0) & ((cells.row >= cells.col) | (not symmetric))
    ends, labels = (cells.row[keep], cells.col[keep]), np.arange(1, rows + 1)
    found = _from_cells("Matrix Market", labels, *ends, cells.data[keep], reading)
    if symmetric:
        found.directed = False
        found.notices = [notice for notice in found.notices if "triangle" not in notice]
    return found
