"""Reads a user's file once, so that the same bytes are parsed, fingerprinted and archived."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from socialbandits.core.limits import check_memory
from socialbandits.errors import InputError, located, require


@dataclass(frozen=True)
class InputFile:
    """The name and the bytes of a file that a user gave."""

    name: str
    data: bytes = field(repr=False)
    path: Path = field(default=Path(), repr=False, compare=False)  # where it was read

    @cached_property
    def digest(self) -> str:
        """Return the SHA-256 of the bytes, in hexadecimal."""
        return hashlib.sha256(self.data).hexdigest()


class HeldFile(str):
    """The name of a file that is only in memory, as a DataFrame is. It carries the file."""

    file: InputFile


@dataclass(frozen=True)
class UsedColumns:
    """The part of a table that was read, which is all that a result folder keeps of it."""

    columns: Mapping[str, frozenset[int]]  # positions from 0, by sheet; "" is a file of text
    separator: str | None = None  # the one that a text was split by
    encoding: str | None = None  # as the user gave it
    # Further columns, each with the node attribute that it became. A study may not use them all.
    attributes: Mapping[tuple[str, int], str] = field(default_factory=dict)
    short_header: int = 0  # its width, if it has no cell above the rows' names, as R writes it
    titles: frozenset[int] = frozenset()  # the numbers of the rows above it that were passed over


_already_read: ContextVar[dict[Path, InputFile] | None] = ContextVar("already_read", default=None)


@contextmanager
def reading_once() -> Iterator[dict[Path, InputFile]]:
    """Keep each file's bytes as first read within the block, and yield the files by path."""
    outer = _already_read.get()
    files = {} if outer is None else outer
    token = _already_read.set(files)
    try:
        yield files
    finally:
        _already_read.reset(token)


def paths_read() -> set[Path] | None:
    """Return the files that `reading_once` has read so far; None outside it."""
    files = _already_read.get()
    return None if files is None else {file.path for file in files.values()}


@contextmanager
def reading_instead(files: Mapping[str, InputFile]) -> Iterator[None]:
    """Make `read_file` give these files for these paths, within the block."""
    token = _already_read.set({Path(path): file for path, file in files.items()})
    try:
        yield
    finally:
        _already_read.reset(token)


def read_if_there(path: str) -> InputFile | None:
    """Return the file, or None if there is none, so that whoever needs it can explain."""
    if isinstance(path, HeldFile):
        with reading_once() as files:
            return files.setdefault(Path(path), path.file)
    if Path(path) not in (_already_read.get() or ()) and not Path(path).is_file():
        return None
    with located(path):
        return read_file(Path(path))


def read_file(path: Path) -> InputFile:
    """Return the file at a path, as it was first read if this is within `reading_once`."""
    with reading_once() as files:
        if path not in files:
            files[path] = InputFile(path.name, _read(path), path.absolute())
        return files[path]


def _read(path: Path) -> bytes:
    """Return a file's bytes, or raise `InputError` if it is missing, unreadable or too large."""
    require(not path.is_dir(), "this is a folder; give a file")
    require(path.is_file(), "no such file")
    try:
        if (size := path.stat().st_size) > 2**24:
            check_memory(size, "reading the file", "use a smaller one")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror})") from None
