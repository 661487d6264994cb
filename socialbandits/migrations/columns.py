"""Adds the columns, and the keys of conditions, that an earlier release's study lacks."""

from math import nan
from typing import Any

import pandas as pd

from socialbandits.migrations import Manifest
from socialbandits.stats.intervals import Estimate, margin

Tables = dict[str, pd.DataFrame]
Conditions = list[dict[str, Any]]

_UNKNOWN = Estimate(nan, nan, nan)


def with_missing_columns(tables: Tables, manifest: Manifest) -> tuple[Tables, Conditions]:
    """Return a study's tables and conditions with all that its figures read.

    What follows from the stored numbers is worked out. What was never measured is NaN.
    """
    curves, prediction = tables["curves"], tables.get("prediction")
    if "ci_low" not in curves:
        runs = curves["point"].map(lambda point: manifest["conditions"][point]["runs"])
        mean, half = curves["regret"], margin(curves["sd"], runs)
        curves = curves.assign(ci_low=mean - half, ci_high=mean + half)
    if "best_arm_share" not in curves:
        curves = curves.assign(**_UNKNOWN.columns("best_arm_share"), **_UNKNOWN.columns("reward"))
    added = {"curves": curves}
    if prediction is not None and "skill" not in prediction:
        skill = prediction["gain"] / prediction["baseline_brier"]
        added["prediction"] = prediction.assign(skill=skill, skill_low=nan, skill_high=nan)
    return tables | added, _with_missing_keys(manifest["conditions"], tables)


def _with_missing_keys(conditions: Conditions, tables: Tables) -> Conditions:
    """Return the conditions with the keys that later releases added."""
    rewired = set(tables["emergence"]["point"]) if "emergence" in tables else set()
    added_nulls = {
        each["null"]
        for each in conditions
        if each["null"] is not None
        and conditions[each["null"]]["name"] == f"{each['name']}, null model"
    }
    return [
        {
            "arcs_move": point in rewired,
            "is_added_null": point in added_nulls,
            "listed": False,
            "measures": {},
            **condition,
        }
        for point, condition in enumerate(conditions)
    ]
