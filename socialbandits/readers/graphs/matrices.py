"""Reads adjacency matrices, as tables or in Matrix Market form. A row watches its columns."""

import io
import re
from collections import Counter

import numpy as np

from socialbandits.errors import InputError, counted, require
from socialbandits.readers.cells import MISSING, TRUTHS, Row, as_number, check_decimal_marks
from socialbandits.readers.graphs.headers import (
    NOMINATION,
    familiar_ends,
    heads_nominations,
    is_counting,
    margin_of,
)
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph, check_node_count
from socialbandits.readers.questions import Options, ask, setting

_NARROW = 4  # so few columns of numbers could as well be an edge list
_LAYOUTS: dict[str, Options] = {
    "it is a matrix": {"layout": "matrix"},
    "it is an edge list": {"layout": "edges"},
}


def _value(cell: str) -> float | None:
    """Return a matrix cell's number: 0 if it is empty, NaN if missing, and None if it is a word."""
    text = cell or "0"
    return np.nan if text in MISSING else TRUTHS.get(text.lower(), as_number(text))


def from_rows(rows: list[Row], options: GraphOptions) -> ParsedGraph | None:
    """Return the graph of rows that form an adjacency matrix, or None if they are an edge list."""
    if options.layout == "edges" or options.source:
        return None
    if margin := margin_of(rows):
        rows = [Row(row.number, row.cells[margin:]) for row in rows]
    headed = any(familiar_ends(row) or heads_nominations(row) for row in rows[:3])
    headed |= "weight" in rows[0].headings
    # Among many labels some may look like headings, but "id" before "friend1" is no label.
    is_telling = len(rows[0].filled) < 20 or (
        heads_nominations(rows[0]) and not NOMINATION.fullmatch(rows[0].headings[0])
    )
    if options.layout is None and headed and is_telling:
        return _labelled(rows, options)
    last_filled = max(column for row in rows for column, cell in enumerate(row.cells) if cell)
    if options.layout is None and len(rows) > last_filled + 8:
        _check_not_a_broken_matrix(rows)
        return None
    for skipped in range(min(5, len(rows))):
        if parsed := _labelled(rows[skipped:], options) or _partly_labelled(
            rows[skipped:], options
        ):
            if skipped:
                parsed.notices.append(f"skipped what is above row {rows[skipped].number}")
            if options.weight:
                check_decimal_marks({cell for row in rows[skipped + 1 :] for cell in row.cells})
            return parsed
        _check_labels_match(rows[skipped], rows[skipped + 1 :])
        if _value(rows[skipped].cell(1)) is not None and rows[skipped].cell(1):
            break  # a row of data, and so no title
    _check_not_a_broken_matrix(rows)
    require(options.layout is None, "this is not a square matrix whose rows and columns match")
    return None


def _check_labels_match(header: Row, body: list[Row]) -> None:
    """Raise `InputError` if a matrix's labels are blank, repeated, or differ on its sides."""
    labels = [row.cell(0) for row in body]
    names = set(labels)
    if len(body) > 2 and header.cells[-len(body) :] == labels and _square(body, 1) is not None:
        for row, (label, times) in zip(body, Counter(labels).items(), strict=False):
            fault = f'the label "{label}" {times} times' if label else "a blank label"
            require(
                label and times == 1,
                f"the matrix has {fault}, in row {row.number}; give each node a label of its own",
            )
    is_wide_enough = len(header.filled) - len(body) in (0, 1) and len(body) > 2
    if is_wide_enough and as_number(header.cell(0)) is None and not _may_head_edges(header):
        odd = sorted(names ^ set(header.filled[-len(body) :]))
        require(
            _square(body, 1) is None,
            f"the matrix's rows and columns have different labels ({', '.join(odd[:6])})",
        )


def _check_not_a_broken_matrix(rows: list[Row]) -> None:
    """Raise `InputError` if the rows look like a matrix that is cut off or not square."""
    cells = [cell for row in rows[1:50] for cell in row.cells[1:]]
    zero = "0.0" if "." in rows[-1].cell(1) else "0"
    is_wide = max(len(rows[0].filled), len(rows[-1].filled)) > _NARROW
    is_squarish = abs(len(rows) - len(rows[-1].filled)) < 2
    is_sparse = cells.count(zero) > len(cells) / 4
    if is_wide and (is_sparse or is_squarish) and None not in map(_value, cells):
        labels = [row.cell(0) for row in rows[1:]]
        require(
            len(labels) >= len(rows[0].cells) - 1 or labels != rows[0].cells[1 : len(rows)],
            f"the matrix ends at row {rows[-1].number}, short of its labels: it is cut off",
        )
        raise ask(
            rows,
            f"this looks like a matrix, but of {len(rows)} rows and {len(rows[0].cells)} columns; "
            "a matrix should be square, with the same labels above and beside it",
            {"it is an edge list": {"layout": "edges"}},
        )


def _may_head_edges(row: Row) -> bool:
    """Return whether the row could be how pandas or R number the columns of an edge list."""
    return len(row.filled) < _NARROW and (is_counting(row) or row.filled[0] in ("V1", "X1"))


def _last_first(row: Row) -> Row:
    """Return the row with its last cell moved to the front."""
    return Row(row.number, [row.cells[-1], *row.cells[:-1]])


def _labelled(rows: list[Row], options: GraphOptions) -> ParsedGraph | None:
    """Return the graph of a matrix with the same labels above it and beside it, or None."""
    size = len(rows) - 1
    if size < 2 or len(rows[0].filled) - size not in (0, 1):
        return None
    turned = [_last_first(row) if len(row.cells) > size else row for row in rows]
    for header, *body in (rows, turned):
        names = [row.cell(0) for row in body]
        # R's read.csv turns the column name 12 into X12, and "a b" into a.b.
        known = {re.sub(r"\W", ".", re.sub(r"^(?=\d)", "X", name)): name for name in names}
        known |= {f"V{name}": name for name in names}  # and write.csv gives it V12
        columns = [x if x in names else known.get(x, x) for x in header.filled[-size:]]
        if sorted(columns) == sorted(names) and len(set(names)) == size:
            numeric_corner = len(header.filled) > size and as_number(header.cell(0)) is not None
            may_be_edges = _may_head_edges(header) and options.layout is None
            values = _square(body, 1, strict=not (header.cell(0) or may_be_edges))
            is_padded = as_number(header.cell(0)) is not None and not any(
                row.cell(size) for row in rows
            )
            if values is None or ((numeric_corner or is_padded) and options.layout is None):
                return None
            if numeric_corner and options.header is None:  # any symmetric square looks so
                answers = {"they are": {"header": True}, "it has no labels": {"header": False}}
                raise ask(rows, "are the first row and column of the matrix its labels?", answers)
            if numeric_corner and not options.header:
                return None
            if may_be_edges and _has_loops(values) and not _is_regular(values):
                return None
            return _from_square(names, values[:, [columns.index(name) for name in names]], options)
    return None


def _partly_labelled(rows: list[Row], options: GraphOptions) -> ParsedGraph | None:
    """Return the graph of a matrix with labels on only one side, or on none; or else None."""
    size, labels = len(rows), rows[0].filled
    if len(set(labels)) == len(labels) == size - 1 > 2:
        values = _square(rows[1:], 0)
        are_words = all(_value(label) is None for label in labels)
        if values is not None and (
            options.layout or (are_words and (len(labels) > _NARROW or _is_regular(values)))
        ):
            return _from_square(labels, values, options)
        if values is not None and (not _has_loops(values) or _is_symmetric(values)):
            return _unless_edges(labels, values, len(labels), rows, options)
    for body in (rows, list(map(_last_first, rows))):
        names = [row.cell(0) for row in body]
        if len(set(names)) == size > 2 and all(names) and (values := _square(body, 1)) is not None:
            is_usual = body is rows and all(_value(name) is None for name in names)
            if is_usual or options.layout or not _has_loops(values):
                return _unless_edges(names, values, size + 1, rows, options)
    values = _square(rows, 0)
    if values is None or (size < 2 and options.layout is None):
        return None
    return _unless_edges(np.arange(size), values, size, rows, options)


def _unless_edges(
    labels: object, values: np.ndarray, width: int, rows: list[Row], options: GraphOptions
) -> ParsedGraph | None:
    """Return the graph of a square of numbers, or None if it is an edge list; or ask which."""
    is_narrow, has_loops = width <= _NARROW, _has_loops(values)
    if options.layout or not (is_narrow or has_loops):
        return _from_square(labels, values, options)
    is_likely = len(values) > 2 and rows[0].cell(0) and _is_regular(values)
    if has_loops and is_narrow and not is_likely:
        return None
    if not _is_regular(values) or (is_narrow and has_loops and not _is_binary(values)):
        # Few columns with a full diagonal are an edge list at face value.
        answers = dict(reversed(_LAYOUTS.items())) if is_narrow and has_loops else _LAYOUTS
        raise ask(rows, f"these {len(rows)} rows could be a matrix or an edge list", answers)
    return _from_square(labels, values, options)


def _has_loops(values: np.ndarray) -> bool:
    """Return whether any cell on the diagonal is a number other than 0."""
    return bool(np.nan_to_num(values.diagonal()).any())


def _is_binary(values: np.ndarray) -> bool:
    """Return whether every cell is 0, 1 or missing."""
    return bool(np.isin(np.nan_to_num(values), (0, 1)).all())


def _is_symmetric(values: np.ndarray) -> bool:
    """Return whether the matrix equals its transpose, taking missing cells as 0."""
    return np.array_equal(np.nan_to_num(values), np.nan_to_num(values).T)


def _is_regular(values: np.ndarray) -> bool:
    """Return whether a square is binary or symmetric, as an edge list would not be by chance."""
    return _is_binary(values) or (len(values) > 2 and _is_symmetric(values))


def _square(rows: list[Row], first: int, strict: bool = False) -> np.ndarray | None:
    """Return the square of numbers from column `first` on, or None if the rows hold anything else.

    If it is `strict`, a word in the square raises `InputError`.
    """
    size = len(rows)
    if any(len(row.cells) < first + size or any(row.cells[first + size :]) for row in rows):
        return None
    if not first and not any(row.cell(size - 1) for row in rows):
        return None
    values = {cell: _value(cell) for cell in {cell for row in rows for cell in row.cells[first:]}}
    for row in rows:
        for column, cell in enumerate(row.cells[first:], first):
            if values[cell] is None:
                require(not strict, f'{row.at(column)}: "{cell}" is not a number')
                return None
    return np.array([[values[cell] for cell in row.cells[first : first + size]] for row in rows])


def _from_square(labels: object, values: np.ndarray, options: GraphOptions) -> ParsedGraph:
    """Return the graph with an arc for each cell of a dense matrix that is not 0 or missing."""
    source, target = np.nonzero(np.nan_to_num(values))
    parsed = _from_cells(
        "adjacency matrix", labels, source, target, values[source, target], options
    )
    _check_both_triangles(parsed, options)
    if missing := int(np.isnan(values).sum()):
        parsed.notices.append(f"{counted(missing, 'cell')} marked as missing (NA) are not edges")
    return parsed


def _from_cells(
    name: str,
    labels: object,
    source: np.ndarray,
    target: np.ndarray,
    values: np.ndarray,
    options: GraphOptions,
) -> ParsedGraph:
    """Return the directed graph of a matrix's filled cells. Negative ones need the option `tie`."""
    if options.tie is None and len(bad := np.flatnonzero(~(values >= 0))):
        raise InputError(
            f"row {source[bad[0]] + 1}, column {target[bad[0]] + 1} of the matrix is "
            f"{values[bad[0]]:g}; to leave out what is negative, {setting(tie='weight')}"
        )
    parsed = ParsedGraph(name, labels, source, target, True)
    parsed.set_sole_values("the size of each cell", values)
    return parsed


def _check_both_triangles(parsed: ParsedGraph, options: GraphOptions) -> None:
    """Ask whether the network is directed, if only one triangle of its matrix is filled."""
    above, below = (parsed.source < parsed.target).sum(), (parsed.source > parsed.target).sum()
    if options.directed is None and above + below > 1 and not (above and below):
        answers = {
            "a row watches its columns": {"directed": True},
            "ties go both ways": {"directed": False},
        }
        raise ask(
            [], "only one triangle of the matrix is filled; is the network directed?", answers
        )


def from_matrix_market(text: str, options: GraphOptions) -> ParsedGraph:
    """Return the graph in Matrix Market text, as scipy reads it, with nodes numbered from 1."""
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
        check_node_count(rows, bytes_each=40)
        cells = coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        fault = "cut off" if "Truncated" in str(error) else "malformed"
        raise InputError(f"the Matrix Market file is {fault}: {error}") from None
    symmetric = symmetry == "symmetric"
    keep = cells.data != 0
    if symmetric:
        keep &= cells.row >= cells.col
    ends, labels = (cells.row[keep], cells.col[keep]), np.arange(1, rows + 1)
    parsed = _from_cells("Matrix Market", labels, *ends, cells.data[keep], options)
    parsed.directed = not symmetric
    return parsed
