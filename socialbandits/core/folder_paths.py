"""Paths in a result folder: where it keeps things, and that it names no place outside itself."""

import os
import re
from pathlib import Path

from socialbandits.core.input_files import InputFile

MANIFEST, SCENARIO, INPUTS, TABLES = "manifest.json", "scenario.toml", "inputs/", "tables/"
_DIGITS = 12  # of an input's digest, which name its folder
_ROOTED = re.compile(r"(?<![\w./\\:)\]])(\.\.|[A-Za-z]:)?[/\\][^\n]*")


def place_of(file: InputFile) -> str:
    """Return the path, within a result folder, at which an input file is kept."""
    return f"{INPUTS}{file.digest[:_DIGITS]}/{file.name}"


def is_archived(path: Path) -> bool:
    """Return whether it lies where a result folder would keep an input."""
    return bool(re.search(rf"(^|/){INPUTS}[0-9a-f]{{{_DIGITS}}}/[^/]+\Z", path.as_posix()))


def is_as_archived(path: Path, digest: str | None) -> bool:
    """Return whether an archived input, which now has this digest, is as it was written."""
    return digest is not None and path.parent.name == digest[:_DIGITS]


def without_folders(text: str) -> str:
    """Return the text with each path that leaves the current folder cut to its last part.

    A path may hold spaces, so only the file system can tell where its folders end.
    """
    start = 0
    while found := _ROOTED.search(text, start):
        ends = (found.start() + each.end() for each in re.finditer(r"(?<=.)[/\\]", found[0]))
        end = max((x for x in ends if _is_folder(text[found.start() : x])), default=None)
        start = found.start() + (end is None)
        text = text if end is None else text[:start] + text[end:]
    return text


def _is_folder(path: str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112  # Path.is_dir raises for a name that is too long
