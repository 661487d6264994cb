"""The summary, and the table of runs."""

from typing import Any

import numpy as np
import pandas as pd

from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import Sample, margin, mean_of, sd_of
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.tables.samples import Samples
from socialbandits.world.groups import ALL
from socialbandits.world.policy import Policy

_ENDS = ("", "_low", "_high")
COLUMNS = [
    *("group", "agents", "runs", "regret", "sd", "ci_low", "ci_high"),
    *("median", "q90", "q99", "worst", "worst_run", "locked_in", "locked_in_low", "locked_in_high"),
    *("policy", "sees", "watch_nobody", "warning", "baseline", "compared"),
    *(f"{name}{end}" for name in ("compared_regret", "difference", "ratio") for end in _ENDS),
    "verdict",
]
TEXT = ("warning", "baseline", "compared", "verdict")
ALLOWS_FOR = "the interval allows for a rare run"
RUNS = "_runs"  # after a measure's name: in how many runs it has a value, if ever not in all


def summary_table(
    outcome: Outcome, of_groups: dict[str, Samples], of_whole: Samples
) -> pd.DataFrame:
    """Return one condition's rows of the summary: all its agents, and then each group."""
    rows = [
        _row(outcome, name, groups, of_groups[name])
        for _, name, groups in outcome.reported_groups()
    ]
    whole = rows[0]
    whole["watch_nobody"] = outcome.arrays["regret/watch_nobody"].mean()
    whole["compared"] = (
        "learners" if 0 < outcome.learning.sum() < (outcome.sizes > 0).sum() else ALL
    )
    whole |= _means(of_whole)
    return pd.DataFrame(rows)


def _row(outcome: Outcome, name: str, groups: np.ndarray, samples: Samples) -> dict[str, Any]:
    """Return the summary's row for some groups."""
    setting, regret = outcome.condition.setting, samples["regret"].values
    policies = [policy for policy, within in zip(setting.policies, groups, strict=True) if within]
    mean = mean_of(samples["regret"])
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
        "warning": _why_wide(samples["regret"]),
    }
    return row | _means({name: each for name, each in samples.items() if name != "regret"})


def _means(samples: Samples) -> dict[str, float]:
    """Return each sample's mean, interval and count of runs, as columns."""
    columns: dict[str, float] = {}
    for name, sample in samples.items():
        columns |= mean_of(sample).columns(name) | {name + RUNS: len(sample.defined)}
    return columns


def without_needless_counts(summary: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    """Drop the counts of runs of those measures that have a value in every run."""
    counts = (name + RUNS for name in names)
    return summary.drop(
        columns=[x for x in counts if x in summary and not (summary[x] < summary["runs"]).any()]
    )


def _why_wide(regret: Sample) -> str:
    """Return why its interval reaches much higher than the spread of its runs would suggest."""
    mean, _, high = mean_of(regret)
    usual = margin(sd_of(regret.values), len(regret.values))
    if not high - mean > max(2 * usual, 0.1 * mean):
        return ""
    return f"{ALLOWS_FOR} that loses {regret.extremes()[1]:,.4g}, and more runs would narrow it"


def _kinds_played(outcome: Outcome, groups: np.ndarray) -> list[str]:
    """Return the kinds of policy that some groups played, which a subclass may have changed."""
    indices = np.flatnonzero(groups)
    played = [
        kind for each in outcome.remarks for index in indices for kind in each.policies[index]
    ]
    given = [outcome.condition.setting.policies[index].kind for index in indices]
    return list(dict.fromkeys(played or given))


def _sees(condition: Condition, policies: list[Policy]) -> str:
    """Return what some policies, and any rewiring, are told beyond an agent's own rewards."""
    if condition.has_own_code:
        return "unknown: a subclass can see anything"
    sights = [sight for policy in policies for sight in policy.sees()]
    parts = (part for module in condition.setting.modules for part in module.hooked())
    sights += [sight for part in parts for sight in part.sees()]
    return ", ".join(dict.fromkeys(sights)) or "nothing"


def runs_table(samples: Samples) -> pd.DataFrame:
    """Return one condition's table with a row for each run."""
    table = pd.DataFrame({name: sample.values for name, sample in samples.items()})
    table.insert(0, "run", table.index)
    if "locked_in" not in table:
        return table
    return table.astype({"locked_in": "boolean" if table["locked_in"].isna().any() else bool})
