"""The command that shows what a graph file holds."""

import json
from pathlib import Path
from typing import Annotated, Any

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
    options: Any = {
        name: item for name, item in locals().items() if name not in ("file", "as_json")
    }
    options["weight"] = weight == "true" or weight or False

    from socialbandits.readers.graphs import read
    from socialbandits.readers.graphs.found import Reading

    found, form = read(Reading(str(file), **options))
    facts = {
        "format": form,
        "nodes": found.agents,
        "edges": found.edges,
        "directed": found.directed,
        "weighted": found.weight is not None,
        "watch_nobody": int((found.degrees() == 0).sum()),
        "attributes": list(found.attributes),
    }
    if as_json:
        print(json.dumps(facts | {"notices": found.notices}))
        return
    for name, value in [*facts.items(), *(("notice", notice) for notice in found.notices)]:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        print(f"{name.replace('_', ' '):<14}{value}")
