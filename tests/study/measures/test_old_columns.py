"""A study from an earlier release gets the columns and keys that its figures read."""

import pandas as pd

import socialbandits as sb
from socialbandits.migrations.columns import with_missing_columns
from tests.helpers import ROOT


def test_what_was_never_measured_is_empty_and_is_not_drawn():
    result = sb.load(ROOT / "tests/fixtures/result-1")
    assert result.curves()[["best_arm_share", "reward_high"]].isna().all(axis=None)
    figures = result.figures()
    assert "before-and-after" in figures
    assert "best-arm-share" not in figures


def test_what_follows_from_the_stored_numbers_is_worked_out():
    tables = {
        "curves": pd.DataFrame({"point": [0], "regret": [5.0], "sd": [2.0]}),
        "prediction": pd.DataFrame({"gain": [0.05], "baseline_brier": [0.2]}),
        "emergence": pd.DataFrame({"point": [0, 1]}),
    }
    stored = [
        {"name": "a", "null": 1, "runs": 4},
        {"name": "a, null model", "null": None, "runs": 4},
        {"name": "b", "null": None, "runs": 4, "listed": True},
    ]
    tables, conditions = with_missing_columns(tables, {"conditions": stored})
    assert round(tables["curves"]["ci_high"][0], 3) == 8.182  # Student's 3.182, on 3 degrees
    assert tables["prediction"]["skill"][0] == 0.25
    keys = [(each["arcs_move"], each["is_added_null"], each["listed"]) for each in conditions]
    assert keys == [(True, False, False), (True, True, False), (False, False, True)]
