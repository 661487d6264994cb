"""The section that says what was played."""

from collections.abc import Mapping, Sequence

import pandas as pd

from socialbandits.report.columns import Table
from socialbandits.report.page import Section
from socialbandits.scenario.describing import listed, setting_in_words
from socialbandits.scenario.study import NULL_MODEL, Condition

HEADING = "Set-up"
_ORDER = ("arms", "network", "policy", "groups", "rewiring", "sight", "traits", "Mesa class")
_NULLS = "A null model is the condition that it is named after, with the rewiring rule “random”."
_NOT_SET = {"sight": "perfect"}


def setup_section(
    conditions: Sequence[Condition], sizes: Mapping[str, str] | None = None
) -> Section:
    """What all conditions share, then a row for each. `sizes` stand in place of the runs."""
    has_nulls = any(each.name.endswith(NULL_MODEL) for each in conditions)
    conditions = [each for each in conditions if not each.name.endswith(NULL_MODEL)] or conditions
    points = pd.DataFrame(map(_in_words, conditions))
    parts = [name for name in (*_ORDER, "rounds", "runs", "seed") if name in points]
    points = points[parts].fillna(_NOT_SET).fillna("none")
    if sizes:
        points = points.drop(columns="runs").assign(**sizes)
    alike = {name: points[name].iloc[0] for name in points.columns if points[name].nunique() == 1}
    names = pd.Series([each.name for each in conditions], name="condition")
    rows = points.drop(columns=list(alike)).groupby(names, sort=False).agg(_span).reset_index()
    if any(each.swept for each in conditions):
        rows["swept"] = [_swept(conditions, name) for name in rows["condition"]]
    tables = [Table(rows, folds=False)] if len(rows.columns) > 1 else []
    return Section(HEADING, _NULLS if has_nulls else "", facts=alike, tables=tables)


def _in_words(condition: Condition) -> dict[str, str]:
    size, classes = condition.size, filter(None, (condition.model_class, condition.agent_class))
    own = {"Mesa class": ", ".join(each.__name__ for each in classes)} if condition.subclass else {}
    sizes = {"rounds": f"{size.rounds:,}", "runs": f"{size.runs:,}", "seed": str(size.seed)}
    return setting_in_words(condition.setting) | own | sizes


def _span(texts: pd.Series) -> str:
    """What a part is at the points of one condition."""
    first, *others = texts.unique()
    if len(others) > 1:
        return f"{first}; and {len(others):,} others, as swept"
    return "; or ".join([first, *others])


def _swept(conditions: Sequence[Condition], name: str) -> str:
    values: dict[str, dict[str, None]] = {}
    for each in (each for each in conditions if each.name == name):
        for key, value in each.swept.items():
            values.setdefault(key, {})[str(value)] = None
    return "; ".join(f"{key} = {listed(list(each))}" for key, each in values.items())
