"""The command that shows what a graph file holds."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits.options.files import takes_a_graph


@takes_a_graph
def graph(
    file: Annotated[Path, Argument(help="A graph file, packed or not.")],
    as_json: Annotated[bool, Option("--json", help="Print it as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Show what is understood of a graph file."""
    from socialbandits.cli.graph_summary import facts_of

    facts = facts_of(file, **reading)
    if as_json:
        print(json.dumps(facts))
        return
    link = " → " if facts["directed"] else " – "
    facts["some_edges"] = [link.join(map(_quoted, ends)) for ends in facts["some_edges"]]
    facts["most_watched"] = [f"{_quoted(x)} ({n:,})" for x, n in facts["most_watched"].items()]
    notices = [("notice", notice) for notice in facts.pop("notices")]
    for name, value in [*facts.items(), *notices]:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        print(f"{name.replace('_', ' '):<14}{value}")


def _quoted(label: str) -> str:
    """So that a comma or a control code in a label is seen for what it is."""
    return label if label.isalnum() else json.dumps(label, ensure_ascii=False)
