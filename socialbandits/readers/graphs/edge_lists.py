"""Edge lists: finds the header and the columns, and numbers the labels."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.errors import InputError, require, unknown
from socialbandits.readers.cells import Row, as_number, at, heading
from socialbandits.readers.graphs.found import Found, Reading, ignored_weights

MOST_PLAIN_COLUMNS = 4  # a wider table may be a matrix, which must be seen whole
_NOT_ENDS = (
    "",
    "id",
    "index",
    "weight",
    "w",
    "value",
    "strength",
    "count",
    "type",
    "time",
    "label",
)
_END_NAMES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("ego", "alter")),
    *(("source", "destination"), ("sender", "receiver"), ("sender", "recipient")),
    *(("follower", "followed"), ("follower", "followee"), ("watcher", "watched")),
    *(("fromnodeid", "tonodeid"), ("sourceid", "targetid"), ("fromid", "toid")),
    *(("sourcenode", "targetnode"), ("fromnode", "tonode"), ("nodea", "nodeb")),
    *((f"{word}1", f"{word}2") for word in ("node", "id", "vertex", "name", "person", "user")),
]


def end_columns(row: Row) -> tuple[int, int] | None:
    """The source and target columns, if the row is a header with familiar names."""
    names = [heading(cell) for cell in row.cells]
    pairs = (pair for pair in _END_NAMES if pair[0] in names and pair[1] in names)
    return next(((names.index(first), names.index(second)) for first, second in pairs), None)


def from_rows(
    rows: list[Row], tail: pa.Table | None, comments: list[Row], reading: Reading
) -> Found:
    notices: list[str] = []
    header, rows = _split_header(rows, reading, notices)
    require(rows, "there are no edges below the header")
    if header is None and comments and end_columns(comments[-1]):
        words = " ".join(comments[-1].filled).lstrip("#% ").split()
        header = Row(comments[-1].number, words) if len(words) == len(rows[0].cells) else None
    ends = _ends(header, reading)
    _check_shape(rows, header, ends)
    if header and len(rows[0].cells) == len(header.cells) + 1 and rows[0].cells[-1]:
        ends = (ends[0] + 1, ends[1] + 1)  # R writes row names with no name above them
        header = Row(header.number, ["", *header.cells])
    labels, source, target = _numbered(*(_column(rows, tail, end) for end in ends))
    found = Found("edge list", labels, source, target, None, notices=notices)
    names = [heading(cell) for cell in header.cells] if header else []
    weights = _weight_column(rows, header, ends, reading)
    if reading.weight:
        found.weight = _weights(rows, tail, weights)
    elif weights is not None:
        name = f'"{header.cell(weights)}"' if header else weights + 1
        negative = any(row.cell(weights).startswith("-") for row in rows)
        notices.append(ignored_weights(f"column {name}" + ", which has negative values" * negative))
    if "type" in names:
        _apply_types(found, _column(rows, tail, names.index("type")).cast(pa.string()))
    return found


def _split_header(
    rows: list[Row], reading: Reading, notices: list[str]
) -> tuple[Row | None, list[Row]]:
    asked = {heading(name) for name in (reading.source, reading.target) if name}
    start, header = 0, None
    for index, row in enumerate(rows[:20] if reading.header is not False else ()):
        named = asked <= set(map(heading, row.cells)) if asked else end_columns(row)
        # Familiar names can be labels too, and then they come again.
        if named and (asked or reading.header or not _recurs(row, rows[index + 1 :])):
            start, header = index, row
            break
    else:
        width = Counter(len(row.filled) for row in reversed(rows)).most_common(1)[0][0]
        while start < min(20, len(rows) - 1) and _is_title(rows[start], rows[start + 1 :], width):
            start += 1
        header = _unfamiliar_header(rows[start], rows[start + 1 :], reading, notices)
    if start:
        notices.append(
            f'skipped what is above row {rows[start].number} as a title: "{rows[0].filled[0][:40]}"'
        )
    return header, rows[start + (header is not None) :]


def _recurs(row: Row, others: list[Row]) -> bool:
    labels = set(row.filled[:2])
    return any(labels.intersection(other.cells[:2]) for other in others if other.cells != row.cells)


def _is_title(row: Row, below: list[Row], width: int) -> bool:
    return len(row.filled) != width and not _recurs(row, below)


def _unfamiliar_header(
    first: Row, below: list[Row], reading: Reading, notices: list[str]
) -> Row | None:
    if reading.header is not None or reading.source or reading.target:
        return None if reading.header is False else first
    if not below or _recurs(first, below):
        return None
    words = [column for column, cell in enumerate(first.cells) if cell and as_number(cell) is None]
    shown = f'row {first.number} ("{" ".join(first.filled)[:40]}")'
    telling = [column for column in words if column > 1 or words[:2] == [0, 1]]
    if any(all(as_number(row.cell(column)) is not None for row in below) for column in telling):
        notices.append(f"read {shown} as a header; set header to false if it is an edge")
        return first
    if words:
        notices.append(f"read {shown} as an edge; set header to true if it is a header")
    return None


def _named_column(header: Row | None, name: str) -> int:
    if header is None:
        raise InputError(f'there is no header in which to find the column "{name}"')
    names = [heading(cell) for cell in header.cells]
    if heading(name) not in names:
        raise unknown("column", name, header.filled)
    return names.index(heading(name))


def _ends(header: Row | None, reading: Reading) -> tuple[int, int]:
    require(bool(reading.source) == bool(reading.target), "name both source and target, or neither")
    if reading.source and reading.target:
        require(reading.source != reading.target, "source and target should be two columns")
        return _named_column(header, reading.source), _named_column(header, reading.target)
    if header is None:
        return 0, 1
    if familiar := end_columns(header):
        return familiar
    # pandas and R write an unnamed column of row numbers.
    names = [heading(cell) for cell in header.cells]
    possible = [column for column, name in enumerate(names) if name not in _NOT_ENDS]
    require(
        len(possible) == 2,
        f"which of the columns {', '.join(header.filled[:12])} are an edge's ends? "
        "Name them with source and target",
    )
    return possible[0], possible[1]


def _check_shape(rows: list[Row], header: Row | None, ends: tuple[int, int]) -> None:
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        for end in ends:
            if not row.cell(end):
                raise InputError(
                    f"{at(row.number, end)}: an edge needs two nodes, and this row has only "
                    f'"{" ".join(row.filled)[:40]}"; mend the row, or the file is cut off'
                )
        surplus = (
            any(row.cells[len(header.cells) + (width > len(header.cells)) :]) if header else False
        )
        if surplus or (not header and len(row.cells) != width and len(row.filled) != width):
            raise InputError(
                f"row {row.number} has {len(row.cells)} cells where others have {width}; put "
                "quotes around names that hold the separator, and list one edge to a row"
            )
    require(
        header or width == 2 or all(as_number(r.cell(2) or "0") is not None for r in rows),
        "the third column is not a number, so it is unclear which columns are an edge's ends; "
        "add a header such as source, target, or put quotes around names with spaces",
    )


def _column(rows: list[Row], tail: pa.Table | None, column: int) -> pa.ChunkedArray:
    head = pa.array([row.cell(column) for row in rows], pa.string())
    rest = tail.column(column) if tail is not None else pa.chunked_array([], pa.string())
    if rest.type != pa.string() and (numbers := _as_plain_integers(head)) is not None:
        return pa.chunked_array([pa.array(numbers), *rest.chunks])
    return pa.chunked_array([head, *rest.cast(pa.string()).chunks])


def _numbered(
    sources: pa.ChunkedArray, targets: pa.ChunkedArray
) -> tuple[Any, np.ndarray, np.ndarray]:
    if sources.type != targets.type:
        sources, targets = sources.cast(pa.string()), targets.cast(pa.string())
    ends = pa.chunked_array([*sources.chunks, *targets.chunks])
    if (numbers := _as_plain_integers(ends)) is None:
        encoded = ends.dictionary_encode().combine_chunks()
        labels, positions = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    elif numbers.max() < 4 * len(numbers):
        present = np.zeros(numbers.max() + 1, bool)
        present[numbers] = True
        labels = np.flatnonzero(present)
        positions = numbers if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[numbers]
    else:
        labels, positions = np.unique(numbers, return_inverse=True)
    return labels, positions[: len(sources)], positions[len(sources) :]


def _as_plain_integers(texts: pa.ChunkedArray) -> np.ndarray | None:
    """Only if every label would be written back as it is, which 007 and +7 would not."""
    if texts.type != pa.string():
        return texts.to_numpy()
    if not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return None
    try:
        numbers = texts.cast(pa.int32()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers if count_digits(numbers) == pc.sum(pc.binary_length(texts)).as_py() else None


def count_digits(numbers: np.ndarray) -> int:
    powers = range(1, len(str(numbers.max(initial=0))))
    return len(numbers) + sum(int(np.count_nonzero(numbers >= 10**power)) for power in powers)


def _weight_column(
    rows: list[Row], header: Row | None, ends: tuple[int, int], reading: Reading
) -> Any:
    if isinstance(reading.weight, str) and (header or reading.weight != "weight"):
        return _named_column(header, reading.weight)
    names = [heading(cell) for cell in header.cells] if header else []
    if "weight" in names:
        return names.index("weight")
    others = [
        c for c, cell in enumerate(rows[0].cells) if c > max(ends) and as_number(cell) is not None
    ]
    if len(others) == 1 or (others and not header):
        return others[0]
    require(not reading.weight, "no one column is clearly the weight; set weight to its name")
    return None


def _weights(rows: list[Row], tail: pa.Table | None, column: int) -> np.ndarray:
    encoded = _column(rows, tail, column).cast(pa.string()).dictionary_encode().combine_chunks()
    values = np.array([as_number(text) for text in encoded.dictionary.to_pylist()], float)
    weights = values[encoded.indices.to_numpy()]
    if len(bad := np.flatnonzero(~(weights >= 0))):
        place = at(rows[bad[0]].number, column) if bad[0] < len(rows) else f"edge {bad[0] + 1:,}"
        raise InputError(
            f'{place}: the weight is "{encoded[bad[0]].as_py()}"; weights should be numbers, '
            "not negative, and without thousands marks"
        )
    return weights


def _apply_types(found: Found, types: pa.ChunkedArray) -> None:
    """Gephi marks each edge Directed or Undirected."""
    lower = pc.utf8_lower(types)
    if not set(lower.unique().to_pylist()) <= {"directed", "undirected"}:
        return
    mutual = pc.equal(lower, "undirected").to_numpy()
    found.directed = not mutual.all()
    if found.directed:
        found.add_reverses(mutual)
