"""The summary, and the other tables of regret."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import difference_of, margin, mean_of, ratio_of, sd_of
from socialbandits.analysis.outcome import Outcome
from socialbandits.analysis.tails import tail_warning
from socialbandits.experiment.moments import mean_and_sd
from socialbandits.experiment.regret import curve_rounds
from socialbandits.groups import ALL

_ENDS = ("", "_low", "_high")
COLUMNS = [
    *("group", "agents", "runs", "regret", "sd", "ci_low", "ci_high"),
    *("median", "q90", "q99", "worst", "worst_run", "locked_in", "locked_in_low", "locked_in_high"),
    *("policy", "sees", "watch_nobody", "warning", "baseline", "compared"),
    *(f"{name}{end}" for name in ("compared_regret", "difference", "ratio") for end in _ENDS),
]
TEXT = ("warning", "baseline", "compared")
_NOT_MEASURES = ("cost_of_lock_in", "watch_nobody")


def groups_of(outcome: Outcome) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each reported group: its column in the curve, its name, and which groups it covers."""
    sizes, setting = outcome.sizes, outcome.condition.setting
    yield 0, ALL, sizes > 0
    for index, name in enumerate(setting.group_names if setting.groups else ()):
        if sizes[index]:
            yield index + 1, name, np.arange(len(sizes)) == index


def measures_of(outcome: Outcome) -> dict[str, np.ndarray]:
    return {k: v for k, v in outcome.named("run/").items() if k not in _NOT_MEASURES}


def summary_table(outcome: Outcome) -> pd.DataFrame:
    rows = [_row(outcome, name, groups) for _, name, groups in groups_of(outcome)]
    compared = outcome.compared_regret()
    whole = rows[0]
    whole["watch_nobody"] = outcome.arrays["run/watch_nobody"].mean()
    whole["compared"] = (
        "learners" if 0 < outcome.learning.sum() < (outcome.sizes > 0).sum() else ALL
    )
    whole |= mean_of(compared).columns("compared_regret")
    for name, values in measures_of(outcome).items():
        whole |= mean_of(values).columns(name)
    return pd.DataFrame(rows)


def comparison(runs: pd.DataFrame, baseline_runs: pd.DataFrame) -> dict[str, Any]:
    """Two conditions' learners, paired run by run."""
    pair = [table["compared_regret"].to_numpy() for table in (runs, baseline_runs)]
    return difference_of(*pair).columns("difference") | ratio_of(*pair).columns("ratio")


def _row(outcome: Outcome, name: str, groups: np.ndarray) -> dict[str, Any]:
    setting, regret = outcome.condition.setting, outcome.regret(groups)
    policies = [policy for policy, within in zip(setting.policies, groups, strict=True) if within]
    deciders: list[Any] = [*policies, *([setting.rewiring.rule] if setting.rewiring else [])]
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
        "policy": " + ".join(dict.fromkeys(policy.kind for policy in policies)),
        "sees": ", ".join(dict.fromkeys(s for each in deciders for s in each.sees())) or "nothing",
        "warning": "",
    }
    if (learners := groups & outcome.learning).any():
        locked = outcome.locked(learners)
        row |= mean_of(locked).columns("locked_in")
        # Lock-in is a risk of copying: it needs agents who are led by actions alone.
        copying = setting.agents > 1 and any(policy.sees() == ["actions"] for policy in policies)
        cost = outcome.arrays["run/cost_of_lock_in"].mean() * copying
        row["warning"] = tail_warning(outcome.regret(learners), locked, cost)
    return row


def curves_table(outcome: Outcome) -> pd.DataFrame:
    size = outcome.condition.size
    mean, sd = mean_and_sd(outcome.curve_sums, size.runs, size.rounds)
    rounds = curve_rounds(size.rounds)
    return pd.concat(
        pd.DataFrame({"group": name, "round": rounds, "regret": mean[:, i], "sd": sd[:, i]})
        for i, name, _ in groups_of(outcome)
    )


def runs_table(outcome: Outcome) -> pd.DataFrame:
    table = {
        "run": np.arange(outcome.condition.size.runs),
        "regret": outcome.regret(outcome.sizes > 0),
        "compared_regret": outcome.compared_regret(),
    }
    if outcome.learning.any():
        table["locked_in"] = outcome.locked(outcome.learning)
    measures = {name: values.astype(float) for name, values in measures_of(outcome).items()}
    return pd.DataFrame(table | measures)


def degrees_table(outcome: Outcome) -> pd.DataFrame:
    """Learners' regret by how many they watch, over the runs that have that degree."""
    sums = outcome.by_degree
    runs, mean = sums["runs"].astype(int), sums["sum"] / sums["runs"]
    variance = (sums["squares"] - runs * mean**2).clip(lower=0) / (runs - 1).where(runs > 1)
    half = margin(np.sqrt(variance), runs)
    table = {"runs": runs, "regret": mean, "ci_low": mean - half, "ci_high": mean + half}
    return pd.DataFrame(table).rename_axis("degree").reset_index()
