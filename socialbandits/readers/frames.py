"""Turns a DataFrame into the CSV file that it would be saved as, so that one reader serves both."""

import hashlib
import io
from collections.abc import Mapping
from typing import Any

from socialbandits.core.input_files import HeldFile, InputFile
from socialbandits.errors import require

_COLUMN_OPTIONS = ("time", "source", "target", "end", "tie")


def is_frame(value: Any) -> bool:
    """Return whether a value is a pandas DataFrame."""
    return hasattr(value, "columns") and hasattr(value, "reset_index")


def file_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that change when a DataFrame in `path` becomes a file in memory."""
    frame = options["path"]
    if any(frame.index.names) or frame.index.dtype.kind == "M":
        names = [name or "time" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
        places = list(range(frame.shape[1]))  # the columns keep their positions
        frame = frame.iloc[:, places[len(names) :] + places[: len(names)]]
    labels = list(frame.columns)
    numbers = {k: v for k in _COLUMN_OPTIONS if type(v := options.get(k)) is int and v in labels}
    require(
        not numbers or 0 in numbers.values(),
        f"{min(numbers, default='')} could be the name of one of the DataFrame’s columns, or a "
        'position from 1; name the columns, as in frame.columns = ["time", "source", "target"]',
    )
    has_names = any(isinstance(name, str) for name in labels)
    file = {"path": _as_file(frame, has_names), "header": has_names}
    return file | {k: labels.index(v) + 1 for k, v in numbers.items()}


def _as_file(frame: Any, has_names: bool) -> HeldFile:
    """Return a DataFrame as CSV, with a header if its columns have names."""
    import pyarrow as pa
    from pyarrow import csv

    columns = [pa.array(_plain(column), from_pandas=True) for _, column in frame.items()]
    table, text = pa.table(columns, list(map(str, frame.columns))), io.BytesIO()
    csv.write_csv(table, text, csv.WriteOptions(include_header=has_names))
    path = HeldFile(f"frame-{hashlib.sha256(text.getbuffer()).hexdigest()[:12]}.csv")
    path.file = InputFile(str(path), text.getvalue())
    return path


def _plain(column: Any) -> Any:
    """Return a column as numbers, dates or text. A length of time becomes its seconds."""
    column = column.sparse.to_dense() if hasattr(column, "sparse") else column
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    return column if column.dtype.kind in "iufMb" else column.astype("string")
