"""Writing files whole or not at all, and keeping users' text as text."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from socialbandits.core.atomic_files import writing_whole
from socialbandits.errors import InputError, require
from socialbandits.readers.formulas import escaped


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write to, which replaces `path` once it is whole and on disk."""
    with explaining_failure(path), writing_whole(path) as temporary:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    """Turn an `OSError` inside into an `InputError` that names the file being written."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write {path} ({error.strerror or error}); once that is mended, "
            "the same command goes on from what was saved"
        ) from None


def write_bytes(path: Path, data: bytes) -> None:
    """Write bytes to a file, whole or not at all."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    """Write text to a file as UTF-8, whole or not at all."""
    write_bytes(path, text.encode())


def check_free(path: Path, overwrite: bool) -> None:
    """Raise `InputError` if a file exists, unless it may be overwritten."""
    require(overwrite or not path.exists(), f"{path} exists; choose another name, or overwrite it")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Write a table as CSV, whole or not at all."""
    write_text(path, csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    """Return a table as CSV, with an apostrophe before text that a spreadsheet would run."""
    text = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: table[name].astype(object).map(_inert) for name in text})
    safe.columns = safe.columns.map(_inert)
    write = partial(safe.to_csv, index=False, float_format="%.12g", lineterminator="\n")
    # Before Python 3.13, a cell with a carriage return is not quoted, and would end its row.
    return write(quoting=csv.QUOTE_ALL) if "\r" in (written := write()) else written


def _inert(value: Any) -> Any:
    """Return a cell so that no spreadsheet would run it as a formula."""
    return escaped(value) if isinstance(value, str) else value


def slug(text: str) -> str:
    """Return text as a plain file name, which stays inside its folder whatever the text."""
    plain = unicodedata.normalize("NFKD", text.replace("–", "-")).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")[:60] or "unnamed"
