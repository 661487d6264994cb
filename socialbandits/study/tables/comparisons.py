"""Differences, paired run by run: between conditions, and between the groups of one."""

from itertools import combinations
from math import comb
from typing import Any

import pandas as pd

from socialbandits.scenario.study import Study
from socialbandits.stats.differences import NOT_COMPARED, difference_of, ratio_of
from socialbandits.stats.intervals import Sample
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.tables.samples import Samples

Series = dict[str, dict[int, Sample]]  # for a measure and a step, the value in each run


def claims_in(study: Study) -> int:
    """Return how many pairs a verdict on one measure must allow for: all that it could be of."""
    groups = (sum(map(bool, each.setting.group_sizes)) for each in study.conditions)
    return max(1, comb(len(study.conditions), 2) + sum(comb(count, 2) for count in groups))


def comparison(own: Samples, baseline: Samples, claims: int) -> dict[str, Any]:
    """Compare the regret of two conditions' learners."""
    pair = own["compared_regret"], baseline["compared_regret"]
    difference = difference_of(*pair, claims)
    columns = difference.estimate.columns("difference") | ratio_of(*pair).columns("ratio")
    return columns | {"verdict": difference.verdict}


def paired_measures(
    own: Samples, others: Samples, other: str, claims: int, is_comparable: bool
) -> pd.DataFrame:
    """Set each measure beside another condition's, over the runs in which both have a value."""
    return pd.DataFrame(
        {"measure": name} | _pair(own[name], others[name], other, claims, is_comparable)
        for name in own
        if name in others and name != "compared_regret"
    )


def paired_series(series: Series, others: Series, is_comparable: bool) -> pd.DataFrame:
    """Do the same at each step of a user's series. Steps that the other lacks are left blank."""
    differences = (
        difference_of(sample, others[name][step])
        if is_comparable and step in others[name]
        else NOT_COMPARED
        for name, steps in series.items()
        for step, sample in steps.items()
    )
    return pd.DataFrame(x.estimate.columns("difference") | {"pairs": x.pairs} for x in differences)


def contrasts(groups: dict[str, Samples], outcome: Outcome, claims: int) -> pd.DataFrame:
    """Set each group against each that comes after it."""
    measures = ["regret", *["regret_per_play"] * outcome.has_rests, "best_arm_share"]
    measures += ["mean_followers", "leads"] * outcome.arcs_move
    return pd.DataFrame(
        {"group": name, "against": other, "measure": measure}
        | _pair(groups[name][measure], groups[other][measure], "other", claims)
        for name, other in combinations(groups, 2)
        for measure in measures
    )


def _pair(
    own: Sample, others: Sample, other: str, claims: int, is_comparable: bool = True
) -> dict[str, Any]:
    """Return two samples' means and their paired difference, as columns."""
    difference = difference_of(own, others, claims) if is_comparable else NOT_COMPARED
    return {"value": own.mean, other: others.mean} | difference.columns()
