"""From a study's chunks to its records."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analysis.records import Records
from socialbandits.analysis.theory import bound_table
from socialbandits.errors import InputError
from socialbandits.measures import all_measures, portrait
from socialbandits.measures.outcome import Outcome
from socialbandits.running.plan import Store
from socialbandits.scenario.study import Study
from socialbandits.tables import summary
from socialbandits.tables.agents import agent_rows
from socialbandits.tables.gathering import gather
from socialbandits.world.groups import ALL

_MOST_SAID = 3
_MOST_DRAWN = 12  # conditions whose networks are kept for drawing


def tabulate(study: Study, store: Store, notices: list[str]) -> Records:
    parts: dict[str, dict[int, pd.DataFrame]] = defaultdict(dict)
    notices, conditions = list(notices), []
    for point, condition in enumerate(study.conditions):
        outcome = gather(condition, store)
        own: list[str] = []
        tables = _tables_of(outcome, own)
        if len(parts["example_nodes"]) == _MOST_DRAWN:
            tables = {name: table for name, table in tables.items() if name not in portrait.TABLES}
        if study.style.bound:
            try:
                tables["bound"] = bound_table(condition.setting, condition.size.rounds, own)
            except InputError as reason:
                own.append(f"no bound is drawn: {reason}")
        for name, table in tables.items():
            parts[name][point] = table
        conditions.append(_describe(outcome, study.nulls.get(point)))
        notices += [f'condition "{condition.label}": {notice}' for notice in own]
    for point in range(len(study.conditions)):
        _compare(study, point, parts)
    tables = {name: _stacked(by_point) for name, by_point in parts.items() if by_point}
    tables["summary"] = _in_fixed_order(tables["summary"])
    notices += _tail_notices(study, tables["summary"])

    def agents() -> Iterator[pd.DataFrame]:
        return map(records.named, agent_rows(study, store))

    records = Records(study.title, study.style.to_table(), conditions, notices, tables, agents)
    return records


def _tables_of(outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
    tables = {"summary": summary.summary_table(outcome), "runs": summary.runs_table(outcome)}
    for measure in all_measures():
        if measure.applies_to(outcome.condition):
            tables |= measure.tables(outcome, notices)
    return tables


def _compare(study: Study, point: int, parts: dict[str, dict[int, pd.DataFrame]]) -> None:
    runs = parts["runs"]
    if (baseline := study.baseline_of(point)) is not None:
        label = study.conditions[baseline].label
        columns = summary.comparison(runs[point], runs[baseline]) | {"baseline": label}
        parts["summary"][point] = parts["summary"][point].join(pd.DataFrame([columns]))
    if (null := study.nulls.get(point)) is not None:
        label = study.conditions[null].label
        parts["versus_null"][point] = summary.null_table(runs[point], runs[null], label)


def _tail_notices(study: Study, summary: pd.DataFrame) -> list[str]:
    """The summary holds every warning; a few of each kind are also said aloud."""
    warned = summary[summary["warning"] != ""].drop_duplicates(["point", "warning"])
    notices = []
    for kind, rows in warned.groupby([text.partition(":")[0] for text in warned["warning"]]):
        for point, group, warning in rows[["point", "group", "warning"]].to_numpy()[:_MOST_SAID]:
            within = "" if group == ALL else f', group "{group}"'
            notices.append(f'condition "{study.conditions[point].label}"{within}: {warning}')
        if len(rows) > _MOST_SAID:
            notices.append(f"{kind} in {len(rows) - _MOST_SAID} more; see the summary's warnings")
    return notices


def _stacked(by_point: dict[int, pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(by_point.values(), ignore_index=True)
    return table.assign(point=np.repeat(list(by_point), [len(part) for part in by_point.values()]))


def _in_fixed_order(table: pd.DataFrame) -> pd.DataFrame:
    """The same leading columns in every summary, whether or not anything was compared."""
    columns = [*summary.COLUMNS, *(name for name in table if name not in summary.COLUMNS)]
    table = table.reindex(columns=columns)
    return table.assign(
        **{
            name: [text if isinstance(text, str) else "" for text in table[name]]
            for name in summary.TEXT
        }
    )


def _describe(outcome: Outcome, null: int | None) -> dict[str, Any]:
    condition = outcome.condition
    setting = condition.setting
    policies = zip(setting.group_names, setting.policies, strict=True)
    return {
        "name": condition.name,
        "label": condition.label,
        "swept": condition.swept,
        "identity": condition.identity,
        "agents": setting.agents,
        "arms": setting.bandit.all_arms,
        "directed": outcome.arcs_move or setting.network.sample.directed,
        "arcs_move": outcome.arcs_move,
        "scripted": [name for name, policy in policies if policy.scripted],
        "null": null,
        **condition.size.to_table(),
    }
