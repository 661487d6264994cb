"""Where a file can be read in several ways, the reader stops and asks which one is meant."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from socialbandits.errors import InputError
from socialbandits.readers.cells import Row

Options = Mapping[str, Any]


class Question(InputError):
    """An error that lists the options for each reading, the one at face value first."""

    answers: Sequence[Options] = ()


def ask(
    rows: Sequence[Row], question: str, answers: Mapping[str, Options] | None = None
) -> Question:
    """Return the error that asks a question, above the first rows of the table.

    `answers` has the options for each reading, under words that follow "If".
    """
    lines = [question if question.endswith("?") else f"{question}."]
    lines += [f"  If {case}, {setting(**options)}." for case, options in (answers or {}).items()]
    if rows:
        lines.append("The table begins:")
        lines += [f"  row {row.number}: {' | '.join(row.cells)}"[:89] for row in rows[:4]]
    error = Question("\n".join(lines))
    error.answers = list((answers or {}).values())
    return error


def setting(**options: object) -> str:
    """Return the words that tell a user to set these options, in a scenario or a command."""
    keys = " and ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in options.items())
    flags = " ".join(_flag(name.replace("_", "-"), value) for name, value in options.items())
    return f"set {keys} ({flags})"


def _flag(name: str, value: object) -> str:
    """Return an option and its value as they are typed on the command line."""
    if isinstance(value, bool):
        return f"--{name}" if value else {"directed": "--undirected"}.get(name, f"--no-{name}")
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"--{name} {shlex.quote(text)}"
