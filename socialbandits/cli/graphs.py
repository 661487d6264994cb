"""The command that shows what a graph file holds."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def graph(
    file: Annotated[Path, Argument(help="A graph file, gzipped or not.")],
    as_json: Annotated[bool, Option("--json", help="Print it as JSON.")] = False,
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="By default the file decides.")
    ] = None,
    reverse: Annotated[bool, Option("--reverse", help="Turn every arc round.")] = False,
    weight: Annotated[
        str | None, Option(metavar="NAME", help="The weight's column or attribute, or true.")
    ] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="The watcher's column.")] = None,
    target: Annotated[str | None, Option(metavar="NAME", help="The watched's column.")] = None,
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None,
    layout: Annotated[str | None, Option(metavar="edges|matrix", help="If in doubt.")] = None,
    largest_component: Annotated[
        bool, Option("--largest-component", help="Drop all other parts.")
    ] = False,
) -> None:
    """Show what is understood of a graph file."""
    from socialbandits.api.graphs import facts_of

    facts = facts_of(
        file,
        directed=directed,
        reverse=reverse,
        weight=True if weight == "true" else weight or False,
        source=source,
        target=target,
        header=header,
        layout=layout,
        largest_component=largest_component,
    )
    if as_json:
        print(json.dumps(facts))
        return
    notices = [("notice", notice) for notice in facts.pop("notices")]
    for name, value in [*facts.items(), *notices]:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        print(f"{name.replace('_', ' '):<14}{value}")
