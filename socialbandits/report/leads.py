"""Which measures lead a study's report, and where their numbers are."""

import pandas as pd

from socialbandits.analysis import tails
from socialbandits.analysis.records import Records
from socialbandits.errors import counted
from socialbandits.measures import all_measures
from socialbandits.scenario.study import NULL_MODEL
from socialbandits.world.groups import ALL


def leading(records: Records) -> list[str]:
    """Those that the scenario names, or else a user's, a new arm's, rewiring's, or regret."""
    implied = (each.leads(records) for each in reversed(all_measures()))
    return records.style.get("lead") or next(filter(None, implied), ["regret"])


def column_for(name: str) -> str:
    """Scripted agents are left out of the regret that is compared."""
    return "compared_regret" if name == "regret" else name


def whole_rows(records: Records) -> pd.DataFrame:
    summary = records.tables["summary"]
    return summary[summary["group"] == ALL]


def added_nulls(records: Records) -> set[int]:
    """The null models that the scenario does not list. They are compared with, and no more."""
    names = enumerate(each["name"] for each in records.conditions)
    return {point for point, name in names if name.endswith(NULL_MODEL)}


def carried(records: Records) -> str:
    """A sentence, if a few bad runs carry any mean of regret."""
    summary = records.tables["summary"]
    count = summary["point"][summary["warning"].str.startswith(tails.CARRIED)].nunique()
    if not count:
        return ""
    return f"Rare runs carry the mean in {counted(count, 'condition')}, so see the tails too."
