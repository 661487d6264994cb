"""Differences, paired run by run: between conditions, and between the groups of one."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import count_pairs, difference_of, mean_of, ratio_of
from socialbandits.measures.outcome import Outcome
from socialbandits.tables.summary import columns_of_groups

Series = dict[str, dict[int, np.ndarray]]  # for a measure and a step, the value in each run


def comparison(runs: pd.DataFrame, baseline_runs: pd.DataFrame) -> dict[str, Any]:
    """The regret of two conditions' learners."""
    pair = [table["compared_regret"].to_numpy() for table in (runs, baseline_runs)]
    return difference_of(*pair).columns("difference") | ratio_of(*pair).columns("ratio")


def paired_measures(runs: pd.DataFrame, other_runs: pd.DataFrame, other: str) -> pd.DataFrame:
    """Each measure beside another condition's. The difference is over the runs that both define."""
    names = runs.columns.intersection(other_runs.columns).drop(["run", "compared_regret"])
    return pd.DataFrame(
        {"measure": name}
        | _pair(runs[name].to_numpy(float), other_runs[name].to_numpy(float), other)
        for name in names
    )


def paired_series(series: Series, other_series: Series) -> pd.DataFrame:
    """The same at each step of a user's series. Steps that the other lacks are left blank."""
    return pd.DataFrame(
        _difference(values, other_series[name][step])
        if step in other_series[name]
        else {"difference": np.nan}
        for name, steps in series.items()
        for step, values in steps.items()
    )


def contrasts(outcome: Outcome) -> pd.DataFrame:
    """Each group against each that comes after it."""
    groups = {
        name: {"regret": outcome.regret(within)} | columns_of_groups(outcome, within)
        for _, name, within in outcome.reported_groups()[1:]
    }
    return pd.DataFrame(
        {"group": name, "against": other, "measure": measure}
        | _pair(groups[name][measure], groups[other][measure], "other")
        for name, other in combinations(groups, 2)
        for measure in ("regret", "best_arm_share", *["mean_followers"] * outcome.arcs_move)
    )


def _pair(values: np.ndarray, others: np.ndarray, other: str) -> dict[str, float]:
    means = {"value": mean_of(values).value, other: mean_of(others).value}
    return means | _difference(values, others)


def _difference(values: np.ndarray, others: np.ndarray) -> dict[str, float]:
    pairs = count_pairs(values, others)
    return difference_of(values, others).columns("difference") | {"pairs": pairs}
