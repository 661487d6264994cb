"""The command that shows what a graph file holds."""

import json
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from socialbandits.options.files import (
    GraphFlags,
    TextFlags,
    reading,
)


def graph(
    file: Path,
    /,
    *,
    as_json: Annotated[bool, Parameter("--json")] = False,
    of_graph: GraphFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Show what is understood of a graph file.

    Args:
        file: A graph file, packed or not.
        as_json: Print it as JSON.
    """
    from socialbandits.cli.graph_summary import facts_of

    facts = facts_of(file, **reading(of_graph, of_text))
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
    """Return a label, in quotes if it could hide a comma or a control code."""
    return label if label.isalnum() else json.dumps(label, ensure_ascii=False)
