"""The command-line options that several commands share.

The parser turns each field of these classes into an option, and takes its help from the docstring.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

from socialbandits.errors import InputError
from socialbandits.options.stopping import resumable


def _whole_number(_: type, tokens: Sequence[Token]) -> int:
    """Return an option's value as an int. The parser's own conversion would round 2.7 to 3."""
    try:
        return int(tokens[-1].value)
    except ValueError:
        raise ValueError(f"{tokens[-1].value} is not a whole number.") from None


Whole = Annotated[int, Parameter(converter=_whole_number)]
Text = Annotated[str, Parameter(allow_leading_hyphen=True)]  # it may be -1,1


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


def means_from(text: str) -> list[float]:
    """Return the numbers that follow --means."""
    try:
        return [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f'--means is "{text}"; give numbers, as in --means 0.6 0.4') from None
