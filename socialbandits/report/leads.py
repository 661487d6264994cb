"""Which measures lead a study's report, and where their numbers are."""

import pandas as pd

from socialbandits.analysis import tails
from socialbandits.analysis.records import Records
from socialbandits.errors import counted
from socialbandits.measures import all_measures

OF_THE_LISTED = "In the scenario’s own conditions, it"  # and not in `added_nulls`


def leading(records: Records) -> list[str]:
    """Those that the scenario names, or else a user's, a new arm's, rewiring's, or regret."""
    implied = (each.leads(records) for each in reversed(all_measures()))
    return records.style.get("lead") or next(filter(None, implied), ["regret"])


def column_for(name: str) -> str:
    """Scripted agents are left out of the regret that is compared."""
    return "compared_regret" if name == "regret" else name


def added_nulls(records: Records) -> set[int]:
    """The null models that the scenario does not list. They are compared with, and no more."""
    return {point for point, each in enumerate(records.conditions) if each["is_added_null"]}


def is_yes_or_no(records: Records, name: str) -> bool:
    """Whether each run, or pair of worlds, gives the measure as 0 or 1."""
    runs = records.tables.get("runs", pd.DataFrame())
    return name == "same_leader" or (name in runs and bool(runs[name].dropna().isin([0, 1]).all()))


def carried(records: Records) -> str:
    """A sentence, if a few bad runs carry any mean of regret."""
    summary = records.tables["summary"]
    count = summary["point"][summary["warning"].str.startswith(tails.CARRIED)].nunique()
    if not count:
        return ""
    return f"Rare runs carry the mean in {counted(count, 'condition')}, so see the tails too."
