"""How to read a file: options that every command takes if it takes such a file."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from socialbandits.errors import require

Command = Callable[..., None]


def _text(name: str, metavar: str, explanation: str) -> Any:
    return Annotated[str | None, Option(name, metavar=metavar, help=explanation)]


def _flag(names: str, explanation: str) -> Any:
    return Annotated[bool | None, Option(names, help=explanation)]


_OF_TABLES = {
    "separator": _text("--separator", "CHARACTER", "Between the file's cells; or tab, or space."),
    "encoding": _text("--encoding", "NAME", "That of the file's text, such as cp1250."),
}
_OF_GRAPHS = {
    "directed": _flag("--directed/--undirected", "By default the graph file decides."),
    "reverse": _flag("--reverse", "Turn every arc round."),
    "source": _text(
        "--source", "COLUMN", "The watcher's column: its name, or its position from 1."
    ),
    "target": _text("--target", "COLUMN", "The watched's column."),
    "weight": _text("--weight", "COLUMN", "The weight's column or attribute, or true."),
    "tie": _text("--tie", "COLUMN", "Keep only the edges where this is above 0."),
    "header": _flag("--header/--no-header", "Whether the first row names the columns."),
    "layout": _text("--layout", "edges|matrix|lists", "What a row of the table is."),
    "nodes": Annotated[
        Path | None, Option("--nodes", metavar="FILE", help="A table of node attributes.")
    ],
    "largest_component": _flag("--largest-component", "Drop all other parts of the graph."),
    "all_ties": _flag("--all-ties", "Count every listed edge, even with a value of 0 or below."),
    "na": _text("--na", "name|nobody", "What a label such as NA is."),
    "merge_spellings": _flag(
        "--merge-spellings/--no-merge-spellings", "Whether Ann and ann are one agent."
    ),
    "merge_times": _flag("--merge-times", "Count every edge that ever held."),
    "relation": _text("--relation", "NAME", "The one relation whose edges count, or all."),
    "part": _text("--part", "NAME", "The sheet to read, or the number of one of several graphs."),
}
_OF_RECORDINGS = {
    "columns": _text(
        "--columns", "ROLE=COLUMN,…", "Those of player, game, round, arm and reward; a+b joins two."
    ),
    "missed": _text("--missed", "CODE,…", "What stands for no choice, such as timeout or -1."),
    "arms": _text(
        "--arms", "ARM,…", "The arms as the file writes them, in the order of the means."
    ),
}
_OF_COMPANY = {
    "alone": _flag("--alone", "Nobody saw anybody."),
    "together": _flag("--together", "Everybody in a game saw everybody else in it."),
}
_MEANINGS: dict[str, Callable[[Any], Any]] = {
    "weight": lambda text: True if text == "true" else text,
    "nodes": lambda path: str(path.resolve()),
    "arms": lambda text: text.split(","),
    "missed": lambda text: text.split(","),
}


def _taking(options: dict[str, Any]) -> Callable[[Command], Command]:
    """The command's last parameter, `reading`, gets those of the options that were given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**given: Any) -> None:
            values = {name: given.pop(f"read_{name}") for name in options}
            reading = {
                name: _MEANINGS[name](value) if name in _MEANINGS else value
                for name, value in values.items()
                if value is not None
            }
            command(**given, reading=reading)

        own = list(inspect.signature(command).parameters.values())[:-1]
        added = [
            inspect.Parameter(
                f"read_{name}", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
            )
            for name, kind in options.items()
        ]
        vars(call)["__signature__"] = inspect.Signature([*own, *added])
        return call

    return decorate


takes_a_graph = _taking(_OF_GRAPHS | _OF_TABLES)
takes_a_recording = _taking(_OF_RECORDINGS | _OF_TABLES)
takes_players = _taking(_OF_RECORDINGS | _OF_COMPANY | _OF_TABLES)
takes_games = _taking(_OF_RECORDINGS | _OF_COMPANY | _OF_TABLES | _OF_GRAPHS)


def split_off_graph(reading: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of `takes_games` that are for the graph, and the recording's."""
    of_graph = {name: value for name, value in reading.items() if name in _OF_GRAPHS}
    return of_graph, {name: value for name, value in reading.items() if name not in of_graph}


def check_has_file(reading: dict[str, Any], file: object, option: str) -> None:
    names = ", ".join(f"--{name.replace('_', '-')}" for name in reading)
    require(file or not reading, f"{names} says how to read a file; give one with {option}")
