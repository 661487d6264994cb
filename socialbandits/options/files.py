"""The options that say how to read a file, for every command that takes such a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from socialbandits.errors import require
from socialbandits.options import Text


@Parameter(name="*", group="Reading the file")
@dataclass(kw_only=True)
class TextFlags:
    """How to read any table.

    Args:
        separator: The character between the file's cells; or tab, or space.
        encoding: That of the file's text, such as cp1250.
    """

    separator: Text | None = None
    encoding: Text | None = None


@Parameter(name="*", group="Reading the graph")
@dataclass(kw_only=True)
class GraphFlags:
    """How to read a graph.

    Args:
        directed: By default the graph file decides.
        reverse: Turn every arc round.
        source: The watcher's column, by its name or its position from 1.
        target: The column of the one who is watched.
        weight: The weight's column or attribute, or true.
        tie: Keep only the edges where this column is above 0.
        header: Whether the first row names the columns.
        layout: What a row of the table is: edges, matrix or lists.
        nodes: A table of node attributes.
        largest_component: Drop all other parts of the graph.
        all_ties: Count every listed edge, even with a value of 0 or below.
        na: What a label such as NA is: name or nobody.
        merge_spellings: Whether Ann and ann are one agent.
        merge_times: Count every edge that ever held.
        relation: The one relation whose edges count, or all.
        part: The sheet to read, or the number of one of several graphs.
    """

    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None
    reverse: bool | None = None
    source: Text | None = None
    target: Text | None = None
    weight: Text | None = None
    tie: Text | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    layout: Text | None = None
    nodes: Path | None = None
    largest_component: bool | None = None
    all_ties: bool | None = None
    na: Text | None = None
    merge_spellings: Annotated[bool | None, Parameter(negative="--no-merge-spellings")] = None
    merge_times: bool | None = None
    relation: Text | None = None
    part: Text | None = None


@Parameter(name="*", group="Reading contacts")
@dataclass(kw_only=True)
class ContactFlags:
    """How to read a file as contacts in time. Any of these options says that it is such.

    Args:
        contacts: Play the file's edges in their order of time.
        step: The length of a round: a number, or for dates such as 15min.
        time: The column of the times; date+time joins two.
        end: The column of the times at which contacts are over.
        day_first: Whether 03/04/2024 is the third of April.
        repeat: Start the windows again after the last.
    """

    contacts: bool | None = None
    step: Text | None = None
    time: Text | None = None
    end: Text | None = None
    day_first: Annotated[bool | None, Parameter(negative="--no-day-first")] = None
    repeat: bool | None = None


@Parameter(name="*", group="Reading the recording")
@dataclass(kw_only=True)
class RecordingFlags:
    """How to read a recording.

    Args:
        columns: ROLE=COLUMN,… for player, game, round, arm and reward; a+b joins two columns.
        missed: CODE,… that stand for no choice, such as timeout or -1.
        arms: The arms as the file writes them, in the order of the means.
    """

    columns: Text | None = None
    missed: Text | None = None
    arms: Text | None = None


@Parameter(name="*", group="Reading the recording")
@dataclass(kw_only=True)
class PlayersFlags(RecordingFlags):
    """How to read a recording, and who saw whom in it.

    Args:
        alone: Nobody saw anybody.
        together: Everybody in a game saw everybody else in it.
    """

    alone: bool | None = None
    together: bool | None = None


def reading(*groups: object) -> dict[str, Any]:
    """Return those options of the groups that were given, as the readers take them."""
    options = (vars(group).items() for group in groups if group)
    given = {name: value for items in options for name, value in items if value is not None}
    if given.get("weight") == "true":
        given["weight"] = True
    if "nodes" in given:
        given["nodes"] = str(given["nodes"].resolve())
    for name in given.keys() & {"arms", "missed"}:
        given[name] = given[name].split(",")
    return given


def network_of(file: object, given: dict[str, Any]) -> dict[str, Any]:
    """Return a scenario's table for the network in a file, given the options for reading it."""
    kind = "contacts" if given.keys() & vars(ContactFlags()) else "file"
    return {"kind": kind, "path": str(file)} | {k: v for k, v in given.items() if k != "contacts"}


def reading_of(file: object, option: str, *groups: object) -> dict[str, Any]:
    """Return the options for reading an optional file, as the readers take them.

    Raise `InputError` if any is given without the file, which `option` would name.
    """
    given = reading(*groups)
    names = ", ".join(f"--{name.replace('_', '-')}" for name in given)
    require(file or not given, f"{names} says how to read a file; give one with {option}")
    return given
