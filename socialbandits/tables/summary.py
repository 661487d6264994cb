"""The summary, and the table of runs."""

from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import mean_of, sd_of
from socialbandits.measures import all_measures
from socialbandits.measures.outcome import Outcome
from socialbandits.measures.regret import locked_in
from socialbandits.scenario.study import Condition
from socialbandits.world.groups import ALL
from socialbandits.world.policy import Policy

_ENDS = ("", "_low", "_high")
COLUMNS = [
    *("group", "agents", "runs", "regret", "sd", "ci_low", "ci_high"),
    *("median", "q90", "q99", "worst", "worst_run", "locked_in", "locked_in_low", "locked_in_high"),
    *("policy", "sees", "watch_nobody", "warning", "baseline", "compared"),
    *(f"{name}{end}" for name in ("compared_regret", "difference", "ratio") for end in _ENDS),
]
TEXT = ("warning", "baseline", "compared")


def summary_table(outcome: Outcome) -> pd.DataFrame:
    rows = [_row(outcome, name, groups) for _, name, groups in outcome.reported_groups()]
    compared = outcome.compared_regret()
    whole = rows[0]
    whole["watch_nobody"] = outcome.arrays["regret/watch_nobody"].mean()
    whole["compared"] = (
        "learners" if 0 < outcome.learning.sum() < (outcome.sizes > 0).sum() else ALL
    )
    whole |= mean_of(compared).columns("compared_regret")
    for name, values in outcome.run_columns().items():
        whole |= mean_of(values).columns(name)
    return pd.DataFrame(rows)


def columns_of_groups(outcome: Outcome, groups: np.ndarray) -> dict[str, np.ndarray]:
    measures = (each for each in all_measures() if each.applies_to(outcome.condition))
    return {k: v for each in measures for k, v in each.of_groups(outcome, groups).items()}


def _row(outcome: Outcome, name: str, groups: np.ndarray) -> dict[str, Any]:
    setting, regret = outcome.condition.setting, outcome.regret(groups)
    policies = [policy for policy, within in zip(setting.policies, groups, strict=True) if within]
    mean = mean_of(regret)
    median, q90, q99 = np.quantile(regret, [0.5, 0.9, 0.99])
    row = {
        "group": name,
        "agents": int(outcome.sizes[groups].sum()),
        "runs": len(regret),
        "regret": mean.value,
        "sd": sd_of(regret),
        "ci_low": mean.low,
        "ci_high": mean.high,
        "median": median,
        "q90": q90,
        "q99": q99,
        "worst": regret.max(),
        "worst_run": int(regret.argmax()),
        "policy": " + ".join(_kinds_played(outcome, groups)),
        "sees": _sees(outcome.condition, policies),
    }
    if (learners := groups & outcome.learning).any() and not outcome.stopped_early:
        row |= mean_of(locked_in(outcome, learners)).columns("locked_in")
    for column, values in columns_of_groups(outcome, groups).items():
        row |= mean_of(values).columns(column)
    return row


def _kinds_played(outcome: Outcome, groups: np.ndarray) -> list[str]:
    """A subclass may have changed its agents' policies."""
    indices = np.flatnonzero(groups)
    played = [
        kind for each in outcome.remarks for index in indices for kind in each.policies[index]
    ]
    given = [outcome.condition.setting.policies[index].kind for index in indices]
    return list(dict.fromkeys(played or given))


def _sees(condition: Condition, policies: list[Policy]) -> str:
    if condition.has_own_code:
        return "unknown: a subclass can see anything"
    sights = [sight for policy in policies for sight in policy.sees()]
    if condition.setting.rewiring:
        sights += [sight for part in condition.setting.rewiring.hooked for sight in part.sees()]
    return ", ".join(dict.fromkeys(sights)) or "nothing"


def runs_table(outcome: Outcome) -> pd.DataFrame:
    table = {
        "run": np.arange(outcome.condition.size.runs),
        "regret": outcome.regret(outcome.sizes > 0),
        "compared_regret": outcome.compared_regret(),
    }
    if outcome.learning.any() and not outcome.stopped_early:
        table["locked_in"] = locked_in(outcome, outcome.learning)
    measures = outcome.run_columns() | columns_of_groups(outcome, outcome.sizes > 0)
    return pd.DataFrame(table | {name: values.astype(float) for name, values in measures.items()})
