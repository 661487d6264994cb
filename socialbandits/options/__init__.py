"""The command-line options that several commands share.

The parser turns each field of these classes into an option, and takes its help from the docstring.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

from socialbandits.errors import InputError, require
from socialbandits.options.stopping import resumable


def _whole_number(_: type, tokens: Sequence[Token]) -> int:
    """Return an option's value as an int. The parser's own conversion would round 2.7 to 3."""
    try:
        return int(tokens[-1].value)
    except ValueError:
        raise ValueError(f"{tokens[-1].value} is not a whole number.") from None


Whole = Annotated[int, Parameter(converter=_whole_number)]
# Several values after one option, set apart by spaces or commas.
Several = Annotated[list[str], Parameter(consume_multiple=True)]


@Parameter(name="*")
@dataclass(kw_only=True)
class Running:
    """Where any analysis runs, and where its result goes.

    Args:
        out: The result folder.
        overwrite: Replace earlier results.
        workers: Cores to use; by default all.
        cluster: The address of a Dask scheduler to run on.
    """

    out: Path | None = None
    overwrite: bool = False
    workers: Whole | None = None
    cluster: str | None = None

    @contextmanager
    def into(self, name: str) -> Iterator[Path]:
        """Yield the result folder, by default results/`name`, and then say where its report is."""
        self.out = self.folder(name)
        with resumable():
            yield self.out
        report = self.out / "report.html"
        print(f"Brackets hold 95% intervals. The report is {report}", file=sys.stderr)

    def folder(self, name: str) -> Path:
        """Return the result folder, by default results/`name`."""
        return self.out or Path("results") / (name.strip(".") or "unnamed")


@Parameter(name="*")
@dataclass(kw_only=True)
class Playing(Running):
    """How a scenario is played.

    Args:
        rounds: The rounds in a run.
        seed: Decides every random draw.
        engine: compiled or mesa. Both give the same result.
        trust_code: Run a result folder's Python files, though they are new to you.
    """

    rounds: Whole | None = None
    seed: Whole | None = None
    engine: str | None = None
    trust_code: bool = False


def recordings(given: list[Path] | None, *lists: list[str] | None) -> list[Path]:
    """Return a command's recordings, which may also end the values of an option that takes several.

    Those are taken off that option's list.
    """
    found = list(given or ())
    for values in filter(None, lists):
        start = next((n for n, x in enumerate(values) if n and _is_recording(x)), len(values))
        found += map(Path, values[start:])
        del values[start:]
    require(found, "give a recording's file")
    return found


def _is_recording(word: str) -> bool:
    """Return whether a word of the command line names a recording, and not a value."""
    return word == "simulated-class" or ("." in word and os.path.isfile(word))  # noqa: PTH113


def words(given: list[str] | None) -> list[str]:
    """Return the values of an option that takes several, split at any commas."""
    return [word for each in given or () for word in each.split(",")]


def means_from(given: list[str] | None) -> list[float]:
    """Return the numbers that follow --means."""
    text = " ".join(words(given))
    try:
        return [float(word) for word in text.split()]
    except ValueError:
        raise InputError(f'--means is "{text}"; give numbers, as in --means 0.6 0.4') from None
