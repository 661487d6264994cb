"""A study's tables as people read them: rounded, with each row's condition named."""

from collections.abc import Sequence

import pandas as pd

from socialbandits.results.report.formatting import of_runs, readable, spoken
from socialbandits.study.measures import all_columns, all_measures
from socialbandits.study.records import Records
from socialbandits.study.tables.summary import RUNS
from socialbandits.world.groups import ALL


def share_columns(records: Records) -> list[str]:
    """Return the columns that are shown as percentages."""
    shares = (name for name, column in all_columns().items() if column.is_share)
    return ["locked_in", *(name for name in shares if name not in records.users_measures)]


def labelled(
    records: Records,
    table: pd.DataFrame,
    names: list[str] | None = None,
    shares: Sequence[str] = (),
) -> pd.DataFrame:
    """Return the readable form of some columns of a table, led by each row's condition."""
    whole = table
    if names is not None:
        ends = [name + end for name in names for end in ("", "_low", "_high")]
        table = table[[name for name in [*ends, "point"] if name in table]]
    shown = readable(table, [*shares, *share_columns(records)])
    for name in (x for x in table if x + RUNS in whole and spoken(x) in shown):
        counts = map(of_runs, whole[name + RUNS], whole["runs"])
        shown[spoken(name)] += list(counts)
    shown.insert(0, "condition", [records.label(point) for point in table["point"]])
    if "group" in shown and (shown["group"] == ALL).all():
        return shown.drop(columns="group")
    return shown


def headline(records: Records) -> pd.DataFrame:
    """Return the short table that is printed for a study, with any `lead` of its own first."""
    names = ["group", *records.style["lead"], "regret", "ci", "median", "locked_in", "ratio"]
    summary = records.tables["summary"]
    if summary["sees"].str.contains("rewards").any():
        names.append("sees")
    for measure in all_measures():
        names += measure.headlines(records)
    whose = "learners’ " if (summary["compared"] == "learners").any() else ""
    if len(set(rounds := [each["rounds"] for each in records.conditions])) > 1:
        summary, names = (
            summary.assign(rounds=[rounds[x] for x in summary["point"]]),
            ["rounds", *names],
        )
    shown = labelled(records, summary, list(dict.fromkeys(names)))
    return shown.rename(columns={"ratio": f"{whose}ratio to baseline"})
