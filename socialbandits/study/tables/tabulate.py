"""From a study's chunks to its records."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import InputError, located, require, unknown
from socialbandits.running.stores import Store
from socialbandits.scenario.study import Study
from socialbandits.stats.differences import OTHER_ROUNDS
from socialbandits.stats.regret_bound import bound_table
from socialbandits.study.measures import all_columns, all_measures, network_snapshots
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.measures.user_defined import check_same_sort, meanings_of, series_of
from socialbandits.study.records import Records
from socialbandits.study.tables import agents, comparisons, summary
from socialbandits.study.tables.gathering import gather
from socialbandits.study.tables.samples import Samples, samples_of_groups, samples_of_whole
from socialbandits.world.groups import ALL

_LEADING = ("regret", "compared_regret", "locked_in")  # the first columns of the runs


def check_names(study: Study) -> None:
    """Raise `InputError` if a user's measure or trait has a name that clashes with a column."""
    swept = {key for each in study.conditions for key in each.swept}
    traits = {name for each in study.conditions for name in each.setting.differences.names}
    for name in traits & agents.optional_columns(study).keys():
        raise InputError(f'a trait is named "{name}", which is a column of this study; rename it')
    ours = (
        name
        for measure in all_measures()
        for name, column in measure.columns.items()
        if not column.of_agents
        and (column.is_reserved or any(map(measure.applies_to, study.conditions)))
    )
    taken = {*summary.COLUMNS, *ours, *swept, "condition", "point", "run", "ci"}
    taken |= {name + summary.RUNS for name in (*taken, *study.conditions[0].measures)}
    for name in study.conditions[0].measures:
        require(
            name not in taken, f'a measure is named "{name}", which is already a column; rename it'
        )
        require(
            not name.endswith(("_low", "_high")),
            f'a measure is named "{name}", and such endings mark intervals; rename it',
        )


def check_lead(study: Study) -> None:
    """Raise `InputError` if a scenario's `lead` names a measure that it does not have."""
    ours = [name for name, column in all_columns().items() if not column.of_agents]
    known = ["regret", "locked_in", *ours, *study.conditions[0].measures]
    for name in study.lead:
        if name not in known:
            raise unknown("measure in lead:", name, known)


def tabulate(study: Study, store: Store) -> Records:
    """Return a study's tables, with the notices that arise in making them."""
    parts: dict[str, dict[int, pd.DataFrame]] = defaultdict(dict)
    found: list[str] = []
    dimensions: dict[str, int] = {}
    conditions, series, samples, claims = [], [], [], comparisons.claims_in(study)
    for point, condition in enumerate(study.conditions):
        own: list[str] = []
        outcome = gather(condition, store)
        with located(f'condition "{condition.label}"'):
            check_same_sort(dimensions, {k: v.ndim for k, v in outcome.named("own/").items()})
            series.append(series_of(outcome))
        tables, measured = _tables_of(outcome, own, claims)
        samples.append(measured)
        if len(parts["example_nodes"]) == network_snapshots.MOST_DRAWN:
            tables = {
                name: table
                for name, table in tables.items()
                if name not in network_snapshots.TABLES
            }
        if study.style.bound:
            try:
                tables["bound"] = bound_table(condition.setting, condition.size.rounds, own)
            except InputError as reason:
                own.append(f"no bound is drawn: {reason}")
        for name, table in tables.items():
            parts[name][point] = table
        conditions.append(_describe(outcome, study.nulls.get(point)))
        found += [f'condition "{condition.label}": {notice}' for notice in own]
    for point in range(len(study.conditions)):
        _compare(study, point, parts, samples, series, claims)
    tables = {name: _stacked(by_point) for name, by_point in parts.items() if by_point}
    tables["summary"] = _in_fixed_order(
        summary.without_needless_counts(tables["summary"], set().union(*samples))
    )
    for measured, own_series in zip(samples, series, strict=True):
        measured |= {name: steps[max(steps)] for name, steps in own_series.items()}
    style = study.style.to_table() | {"lead": list(study.lead)}
    return Records(study.title, found, tables, conditions, style, samples, claims)


def _tables_of(
    outcome: Outcome, notices: list[str], claims: int
) -> tuple[dict[str, pd.DataFrame], Samples]:
    """Return one condition's tables, and its value of each measure in each run."""
    of_groups = {name: samples_of_groups(outcome, x) for _, name, x in outcome.reported_groups()}
    of_whole = samples_of_whole(outcome)
    tables = {"summary": summary.summary_table(outcome, of_groups, of_whole)}
    of_all = of_groups.pop(ALL)
    leading = [name for name in _LEADING if name in of_all | of_whole]
    samples = {name: (of_all | of_whole)[name] for name in [*leading, *of_whole, *of_all]}
    tables["runs"] = summary.runs_table(samples)
    for measure in all_measures():
        if measure.applies_to(outcome.condition):
            for name, table in measure.tables(outcome, notices).items():
                tables[name] = _beside(tables[name], table) if name in tables else table
    if len(contrasts := comparisons.contrasts(of_groups, outcome, claims)):
        tables["contrasts"] = contrasts
    return tables, samples


def _beside(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """Return a table with further columns, row for row."""
    return table.reset_index(drop=True).join(more)


def _compare(
    study: Study,
    point: int,
    parts: dict[str, dict[int, pd.DataFrame]],
    samples: list[Samples],
    series: list[comparisons.Series],
    claims: int,
) -> None:
    """Add one point's differences from its baseline and its null model to the tables in `parts`."""
    own = samples[point]
    if (baseline := study.baseline_of(point)) is not None:
        label = {"baseline": study.conditions[baseline].label}
        is_fair, columns = study.are_comparable(point, baseline), {"verdict": OTHER_ROUNDS}
        if is_fair:
            columns = comparisons.comparison(own, samples[baseline], claims)
        parts["summary"][point] = _beside(parts["summary"][point], pd.DataFrame([columns | label]))
        paired = comparisons.paired_measures(
            own, samples[baseline], "baseline_value", claims, is_fair
        )
        parts["versus_baseline"][point] = paired.assign(**label)
        if series[point]:
            paired = comparisons.paired_series(series[point], series[baseline], is_fair)
            parts["series"][point] = _beside(parts["series"][point], paired.assign(**label))
    if (null := study.nulls.get(point)) is not None:
        paired = comparisons.paired_measures(own, samples[null], "null", claims, True)
        parts["versus_null"][point] = paired.assign(null_model=study.conditions[null].label)
        if series[point]:
            paired = comparisons.paired_series(series[point], series[null], True)
            parts["series"][point] = _beside(parts["series"][point], paired.add_prefix("null_"))


def _stacked(by_point: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """Return the points' tables as one, with a column `point`."""
    table = pd.concat(by_point.values(), ignore_index=True)
    return table.assign(point=np.repeat(list(by_point), [len(part) for part in by_point.values()]))


def _in_fixed_order(table: pd.DataFrame) -> pd.DataFrame:
    """Return the summary with the same leading columns, whether or not anything was compared."""
    columns = [*summary.COLUMNS, *(name for name in table if name not in summary.COLUMNS)]
    table = table.reindex(columns=columns)
    return table.assign(
        **{
            name: [text if isinstance(text, str) else "" for text in table[name]]
            for name in summary.TEXT
        }
    )


def _describe(outcome: Outcome, null: int | None) -> dict[str, Any]:
    """Return what the manifest records of a condition."""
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
        "has_rests": outcome.has_rests and not outcome.stopped_early,
        "scripted": [name for name, policy in policies if policy.scripted],
        "null": null,
        "is_added_null": condition.is_added_null,
        "listed": bool(condition.listed),
        "measures": meanings_of(condition),
        **condition.size.to_table(),
    }
