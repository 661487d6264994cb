"""Opens folders of `influence`, `worlds`, `fit` and `ties` from before format 5.

They hold their tables only as CSV files, and their manifests say little.
"""

from collections.abc import Callable
from math import nan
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
_RUN_AGAIN = (
    "an earlier version made this result, with faults that the changelog lists. Any intervals that "
    "it made too narrow are left empty; run the analysis again before you quote it"
)
# Before format 3, by table. The second are those of a fit with a prior.
_TOO_NARROW = {
    "predictors": "^correlation_(low|high)$",
    "explained": "^explained_(low|high)$",
    "comparison": "^bic_gap_(low|high)$",
    "best_arm": "^fitted_(low|high)$",
}
_TOO_NARROW_UNDER_A_PRIOR = dict.fromkeys(("fits", "parameters", "recovered"), "_(low|high)$") | {
    "recovery": "^coverage$"
}


def has_only_csv(manifest: Manifest) -> bool:
    """Return whether a folder is one of those that this module opens."""
    return manifest["format_version"] < 5 and manifest["analysis"] != "study"


def contents_from_csv(read: Read, manifest: Manifest) -> dict[str, Any]:
    """Return the fields of the `Contents` of such a folder."""
    tables = {name: _table(read, name) for name in manifest["tables"]}
    fields = {"title": manifest["title"], "notices": manifest["notices"], "tables": tables}
    if manifest["format_version"] < _MENDED_SINCE[manifest["analysis"]]:
        notify(_RUN_AGAIN)
        fields["notices"] = [*manifest["notices"], _RUN_AGAIN]
    if manifest["format_version"] < 3:
        _empty_narrow_intervals(tables, manifest)
    if manifest["analysis"] == "worlds":
        fields |= _by_point(tables)
    if manifest["analysis"] == "ties":
        tables["players"] = _players(read)
        fields |= {"fdr": manifest["fdr"], "is_fit_checked": manifest["format_version"] >= 3}
    return fields


def _empty_narrow_intervals(tables: dict[str, pd.DataFrame], manifest: Manifest) -> None:
    """Empty the intervals that are known to be too narrow. Only running again could mend them."""
    has_prior = manifest.get("method", {}).get("with_prior")
    patterns = _TOO_NARROW | (_TOO_NARROW_UNDER_A_PRIOR if has_prior else {})
    for name in patterns.keys() & tables.keys():
        columns = tables[name].filter(regex=patterns[name]).columns
        tables[name] = tables[name].assign(**dict.fromkeys(columns, nan))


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
