"""Upgrades the tables of a study that an earlier version stored."""

from math import nan

import pandas as pd

from socialbandits.errors import HeavyTailNotice, LockInNotice, Notice
from socialbandits.migrations import Manifest
from socialbandits.migrations.columns import Tables, with_missing_columns

_CARRIED, _MISSED = "the interval may be too narrow", "rare runs could have been missed"
_MOVED_BY_RARE_RUNS = r"^(ci|compared_regret|best_arm_share|reward)_(low|high)$"
_COMPARED = r"^(difference|ratio)_(low|high)$"
_WITHHELD = (
    "the version that made this result did not allow for rare runs, so the intervals that it "
    "warned of are left empty; run its scenario again to get them"
)


def upgraded(tables: Tables, manifest: Manifest) -> tuple[Tables, list[Notice]]:
    """Return a stored study's tables as they are shown today, and why any interval is withheld.

    The manifest's `conditions` and `style` get the keys that they lack, in place. Only the scenario
    could give the right intervals, and loading runs nothing.
    """
    tables, manifest["conditions"] = with_missing_columns(tables, manifest)
    manifest["style"] = {"lead": []} | manifest["style"]
    if manifest["format_version"] >= 3:
        return tables, []
    summary = tables["summary"]
    # The summary warned of missed runs freely, and a notice only where lock-in was a live risk.
    is_live = any(_MISSED in notice for notice in manifest["notices"])
    missed = summary["warning"].str.contains(_MISSED) & is_live
    points = set(summary["point"][missed | summary["warning"].str.contains(_CARRIED)])
    if not points:
        return tables, []
    labels = [manifest["conditions"][point]["label"] for point in points]
    kept = {name: _without_intervals(table, points, labels) for name, table in tables.items()}
    return kept, [(LockInNotice if missed.any() else HeavyTailNotice)(_WITHHELD)]


def _without_intervals(table: pd.DataFrame, points: set[int], labels: list[str]) -> pd.DataFrame:
    """Return the table without the intervals of these points, or of comparisons with them."""
    table, is_own = table.copy(), table["point"].isin(points)
    is_against = table.filter(["baseline", "null_model"]).isin(labels).any(axis=1)
    table.loc[is_own, table.filter(regex=_MOVED_BY_RARE_RUNS).columns] = nan
    table.loc[is_own | is_against, table.filter(regex=_COMPARED).columns] = nan
    return table
