"""The section that says what was played."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from socialbandits.results.report.page import Section
from socialbandits.results.report.sentences import quoted
from socialbandits.results.report.table_layout import Table, in_common
from socialbandits.scenario.study import Condition
from socialbandits.scenario.wording import GIVEN_KINDS, listed, setting_in_words
from socialbandits.world.modules import module_keys

HEADING = "Set-up"
_ORDER = ("arms", "network", "policy", "groups", "rewiring", "sight", "history", "tastes")
_LAST = ("traits", "Mesa class", "rounds", "runs", "seed")
_NULLS = {"rewiring": "with the rewiring rule “random”", "network": "with its windows shuffled"}
_NOT_SET = {"sight": "perfect", "history": "whole", "activity": "1", "turnover": "0"}


def setup_section(
    conditions: Sequence[Condition], sizes: Mapping[str, str] | None = None, **how: Any
) -> Section:
    """Return the section that says what was played: what all conditions share, then a row for each.

    `sizes` stand in place of the runs, and `how` goes to `setting_in_words`.
    """
    nulls = _nulls_in_words(conditions)
    conditions = [each for each in conditions if not each.is_added_null] or conditions
    points = pd.DataFrame(_in_words(each, how) for each in conditions)
    points["network"] = _told_apart(points["network"], conditions)
    parts = [name for name in (*_ORDER, *module_keys(), *_LAST) if name in points]
    points = points[parts].fillna(_NOT_SET).fillna("none")
    if sizes:
        points = points.drop(columns="runs").assign(**sizes)
    alike = in_common(points)
    names = pd.Series([each.name for each in conditions], name="condition")
    rows = points.drop(columns=list(alike)).groupby(names, sort=False).agg(_span).reset_index()
    if any(each.swept for each in conditions):
        rows["swept"] = [_swept(conditions, name) for name in rows["condition"]]
    tables = [Table(rows, folds=False)] if rows.size > 1 else []
    return Section(HEADING, nulls, facts=alike, tables=tables)


def _nulls_in_words(conditions: Sequence[Condition]) -> str:
    """Return a sentence on the null models that were added, if any were."""
    added = (each.setting for each in conditions if each.is_added_null)
    ways = dict.fromkeys(_NULLS["rewiring" if each.rewiring else "network"] for each in added)
    if not ways:
        return ""
    return f"A null model is the condition that it is named after, {', or '.join(ways)}."


def _in_words(condition: Condition, how: dict[str, Any]) -> dict[str, str]:
    """Return each part of a condition in words."""
    size, classes = condition.size, filter(None, (condition.model_class, condition.agent_class))
    own = {"Mesa class": ", ".join(each.__name__ for each in classes)} if condition.subclass else {}
    sizes = {"rounds": f"{size.rounds:,}", "runs": f"{size.runs:,}", "seed": str(size.seed)}
    if condition.subclass:
        sizes["rounds"] += ", unless the Mesa class stops sooner"
    return setting_in_words(condition.setting, **how) | own | sizes


def _told_apart(texts: pd.Series, conditions: Sequence[Condition]) -> pd.Series:
    """Return the networks' descriptions, with different graphs that read alike named apart."""
    networks = (each.setting.network for each in conditions)
    graphs = pd.Series([id(each) if each.kind in GIVEN_KINDS else 0 for each in networks])
    owners = pd.Series([quoted(each.label) for each in conditions]).groupby(graphs)
    is_alone = graphs.groupby(texts).transform("nunique") == 1
    return texts.where(is_alone, texts + ", the graph of " + owners.transform("first"))


def _span(texts: pd.Series) -> str:
    """Return the values that a part takes at the points of one condition, in words."""
    first, *others = texts.unique()
    if len(others) > 1:
        return f"{first}; and {len(others):,} others, as swept"
    return "; or ".join([first, *others])


def _swept(conditions: Sequence[Condition], name: str) -> str:
    """Return the keys that a condition sweeps, with their values, in words."""
    values: dict[str, dict[str, None]] = {}
    for each in (each for each in conditions if each.name == name):
        for key, value in each.swept.items():
            values.setdefault(key, {})[str(value)] = None
    return "; ".join(f"{key} = {listed(list(each))}" for key, each in values.items())
