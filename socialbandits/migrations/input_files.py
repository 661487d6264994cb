"""Reads the input files of a stored study as its version read them."""

from collections.abc import Mapping
from typing import Any

from socialbandits.migrations import Manifest, graphs, recordings
from socialbandits.scenario.keys import Table


def as_it_was_read(condition: Table, manifest: Manifest) -> Table:
    """Return a stored condition's table, with options for what its version read unasked."""

    def migrated(name: str, part: Any) -> Any:
        """Return one part of the condition, with the former options if it names a file."""
        if name == "group":
            return [as_it_was_read(group, manifest) for group in part]
        kind = part.get("kind") if isinstance(part, Mapping) and "path" in part else None
        if (name, kind) == ("network", "file"):
            return graphs.as_it_was_read(part, manifest)
        if (name, kind) == ("policy", "replay"):
            return recordings.replay_as_it_was_read(part)
        if (name, kind) == ("bandit", "resampled"):
            return recordings.rewards_as_they_were_read(part)
        return part

    if manifest["format_version"] >= 4:
        return condition
    return {name: migrated(name, part) for name, part in condition.items()}
