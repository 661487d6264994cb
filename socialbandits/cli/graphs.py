"""The command that shows what a graph file holds."""

import json
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from socialbandits.options.files import (
    ContactFlags,
    GraphFlags,
    TextFlags,
    network_of,
    reading,
)

_WINDOWS_SHOWN = 16


def graph(
    file: Path,
    /,
    *,
    as_json: Annotated[bool, Parameter("--json")] = False,
    of_graph: GraphFlags | None = None,
    of_contacts: ContactFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Show what is understood of a file of edges or contacts.

    Args:
        file: The file, packed or not.
        as_json: Print it as JSON.
    """
    from socialbandits.cli.graph_summary import facts_of

    facts = facts_of(network_of(file, reading(of_graph, of_contacts, of_text)))
    if as_json:
        print(json.dumps(facts))
        return
    link = " → " if facts["directed"] else " – "
    facts["some_edges"] = [link.join(map(_quoted, ends)) for ends in facts["some_edges"]]
    facts["most_watched"] = [f"{_quoted(x)} ({n:,})" for x, n in facts["most_watched"].items()]
    if counts := facts.pop("contacts_by_window", None):
        facts["by_window"] = _in_brief(counts)
    notices = [("notice", notice) for notice in facts.pop("notices")]
    for name, value in [*facts.items(), *notices]:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        print(f"{name.replace('_', ' '):<14}{value}")


def _in_brief(counts: list[int]) -> str:
    """Return the first windows' contacts, and the range and the mean of all."""
    first = " ".join(map(str, counts[:_WINDOWS_SHOWN])) + " …" * (len(counts) > _WINDOWS_SHOWN)
    spread = f"from {min(counts):,} to {max(counts):,}, mean {sum(counts) / len(counts):,.4g}"
    return f"{first} ({spread}; {counts.count(0):,} empty)"


def _quoted(label: str) -> str:
    """Return a label, in quotes if it could hide a comma or a control code."""
    return label if label.isalnum() else json.dumps(label, ensure_ascii=False)
