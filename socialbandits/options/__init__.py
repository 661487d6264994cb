"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from socialbandits.errors import InputError

Out = Annotated[Path | None, Option(metavar="DIR", help="The result folder.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
TrustCode = Annotated[
    bool, Option("--trust-code", help="Run a result folder's Python files, though new to you.")
]
Runs = Annotated[int | None, Option(metavar="N", help="The number of runs.")]
Rounds = Annotated[int | None, Option(metavar="N", help="The rounds in a run.")]
Seed = Annotated[int | None, Option(metavar="N", help="Decides every random draw.")]
Engine = Annotated[str | None, Option(metavar="compiled|mesa", help="Both give the same result.")]
Workers = Annotated[int | None, Option(metavar="N", help="Cores to use; by default all.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
HumanData = Annotated[
    Path | None, Option(metavar="DIR", help="A local copy of the paper's recordings of people.")
]
Means = Annotated[str, Option(metavar="M M …", help="The arms' true means: A's first.")]
C = Annotated[float, Option("--c", help="Target-UCB's weight of exploration.")]

_NAME, _SETTING = r"\w[\w-]*", r"\w[\w.-]*=[\d.:e+-]+"
_VALUES = {
    "--policy": rf"(.+\.py:)?{_NAME}",
    "--arms": _NAME,
    "--fix": _SETTING,
    "--bounds": _SETTING,
}


def default_folder(name: str) -> Path:
    return Path("results") / (name.strip(".") or "unnamed")


def numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f'--means is "{text}"; give numbers, as in --means 0.6 0.4') from None


def join_means(arguments: list[str]) -> list[str]:
    """Lets --means take any number of values, which an option otherwise cannot."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--means"] and re.fullmatch(r"-?[\d.][\d.,e-]*", argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def spread_values(arguments: list[str]) -> list[str]:
    """Lets some options of `fit` and `ties` take several values. A file ends them."""
    spread: list[str] = []
    for argument in arguments:
        option = spread[-2] if len(spread) > 2 and spread[0] in ("fit", "ties") else ""
        is_value = option in _VALUES and re.fullmatch(_VALUES[option], argument)
        if not is_value or argument == "simulated-class":
            spread.append(argument)
        elif option == "--arms":
            spread[-1] += f",{argument}"
        else:
            spread += [option, argument]
    return spread
