"""Opens folders of `influence`, `worlds`, `fit` and `ties` from before format 5.

They hold their tables only as CSV files, and their manifests say little.
"""

from collections.abc import Callable
from typing import IO, Any

import pandas as pd

from socialbandits.errors import notify
from socialbandits.migrations import Manifest
from socialbandits.readers.formulas import unescaped
from socialbandits.scenario.study import label_of

Read = Callable[[str], IO[bytes]]  # opens a file of the folder, once it is known to be whole

# Users' text stays text, even if it looks like a number.
_TEXT = ("condition", "against", "factor", "label", "group", "game", "player", "policy")
_TEXT_OF_TABLE = {"ties": ("watcher", "watched"), "confusion": ("simulated", "fitted")}
_MENDED_SINCE = {"influence": 3, "worlds": 3, "ties": 3, "fitting": 4}  # by format
_AS_STORED = (
    "these tables are as an earlier version stored them, and the changelog lists faults in its "
    "intervals and verdicts; run the analysis again before you quote them"
)


def has_only_csv(manifest: Manifest) -> bool:
    """Return whether a folder is one of those that this module opens."""
    return manifest["format_version"] < 5 and manifest["analysis"] != "study"


def contents_from_csv(read: Read, manifest: Manifest) -> dict[str, Any]:
    """Return the fields of the `Contents` of such a folder."""
    tables = {name: _table(read, name) for name in manifest["tables"]}
    fields = {"title": manifest["title"], "notices": manifest["notices"], "tables": tables}
    if manifest["format_version"] < _MENDED_SINCE[manifest["analysis"]]:
        notify(_AS_STORED)
        fields["notices"] = [*manifest["notices"], _AS_STORED]
    if manifest["analysis"] == "worlds":
        fields |= _by_point(tables)
    if manifest["analysis"] == "ties":
        tables["players"] = _players(read)
        fields["fdr"] = manifest["fdr"]
    return fields


def _table(read: Read, name: str) -> pd.DataFrame:
    """Return a table from its CSV file, with users' text as text."""
    as_text = dict.fromkeys((*_TEXT, *_TEXT_OF_TABLE.get(name, ())), unescaped)
    file = read(f"{name}.csv")
    return pd.read_csv(
        file, converters=as_text, keep_default_na=False, na_values=[""], lineterminator="\n"
    )


def _by_point(tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """Return the conditions of `worlds`, and its tables without their names and swept values."""
    rows = tables["worlds"]
    keys = list(rows.columns[rows.columns.get_loc("worlds") + 1 : -1])
    conditions = []
    for row in rows.to_dict("records"):
        swept = {
            key: _as_written(row[key]) for key in keys if pd.notna(row[key]) and row[key] != ""
        }
        name = row["condition"]
        conditions.append({"name": name, "label": label_of(name, swept), "swept": swept})
    bare = {name: table.drop(columns=["condition", *keys]) for name, table in tables.items()}
    return {"conditions": conditions, "tables": bare}


def _as_written(value: Any) -> Any:
    """Return a swept value as the scenario had it. A column of 0.5 and 2 is read as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _players(read: Read) -> pd.DataFrame:
    """Return the table of players, from the nodes of the network of ties."""
    import networkx as nx

    nodes = nx.read_graphml(read("ties.graphml")).nodes(data=True)
    has_prefix = len({each["game"] for _, each in nodes}) > 1
    return pd.DataFrame(
        {
            "game": each["game"],
            "player": name.removeprefix(f"{each['game']}: ") if has_prefix else name,
            "is_person": each["is_person"],
        }
        for name, each in nodes
    )
