"""The sentences and the page of a ranking by causal influence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from socialbandits.analyses.influence.result import Influence
from socialbandits.errors import counted
from socialbandits.results.report.formatting import estimate_in, readable, with_interval
from socialbandits.results.report.page import (
    Place,
    Section,
    figure_section,
    table_section,
)
from socialbandits.results.report.sentences import (
    Finding,
    cell_of,
    joined,
    quoted,
    signed,
    together,
)
from socialbandits.results.report.table_layout import Table
from socialbandits.scenario.study import Condition
from socialbandits.stats.differences import (
    HIGHER,
    INCONCLUSIVE,
    LOWER,
    SAME,
    TOO_FEW,
    Difference,
)
from socialbandits.stats.intervals import FEWEST_RUNS, Estimate
from socialbandits.study.report.setup import setup_section

_ONE_GRAPH = (
    "Each agent is forced in turn, with the same draws. A network that is random or rewired is "
    "held fixed in all runs, as run 0 leaves it."
)
_SIGNS = {HIGHER: "above 0", LOWER: "below 0", SAME: "exactly 0"}
_MEANINGS = {
    "effect": "The change in the other agents’ mean regret, which is the expected reward that they "
    "lose, when this agent is forced onto the arm",
    "rank": "1 for the agent who does most harm on the worst arm, or most good on the best",
    "followers": "How many watch the agent",
    "pagerank": "How often a walk from watcher to watched visits the agent",
    "betweenness": "The share of shortest paths between others that pass through the agent",
    "correlation": "Spearman’s, of a centrality with influence: 1 if it ranks the agents alike",
}


def _meanings(*names: str) -> dict[str, str]:
    """Return the meanings of some columns, by name."""
    return {name: _MEANINGS[name] for name in names}


def _effects(table: pd.DataFrame, runs: int) -> list[Difference]:
    """Return each agent's effect, with its verdict."""
    return [
        Difference(estimate_in(row, "effect"), row["verdict"], runs, runs)
        for _, row in table.iterrows()
    ]


def findings_of(table: pd.DataFrame, predictors: pd.DataFrame, runs: int) -> Iterator[Finding]:
    """Yield the sentences on who has most influence, and how well centrality predicts it."""
    top, effects = table.iloc[0], _effects(table, runs)
    rivals = int((table["rank_low"] == 1).sum()) - 1
    effect = signed(effects[0].estimate)
    first = f"Agent {quoted(top['label'])} ranks first, with an effect of {effect}."
    signs = Counter(_SIGNS.get(each.verdict, INCONCLUSIVE) for each in effects)
    counts = [f"{sign} for {'all' if len(signs) == 1 else count}" for sign, count in signs.items()]
    text = together(
        first,
        _lead(rivals, runs),
        f"Of the {len(table):,} agents tried, the effect is {joined(counts)}.",
    )
    yield Finding([text], _meanings("effect"))
    each = [
        _predicts(row["centrality"], estimate_in(row, "correlation"))
        for _, row in predictors.iterrows()
    ]
    yield Finding([f"It is {joined(each)}."], _meanings("correlation"))


def _lead(rivals: int, runs: int) -> str:
    """Return a sentence on whether the first agent is clearly ahead."""
    if runs < FEWEST_RUNS:
        return f"Its lead is {TOO_FEW}."
    if rivals:
        return f"Its lead is inconclusive: {counted(rivals, 'other')} could rank first."
    return "It is clearly ahead of all the others that were tried."


def _predicts(centrality: str, correlation: Estimate) -> str:
    """Return one centrality's correlation with influence, in words."""
    if pd.isna(correlation.value):
        return f"undefined for {centrality} (all agents tie in that, or in effect)"
    is_clear = correlation.low > 0 or correlation.high < 0
    return f"{with_interval(correlation)} for {centrality}{'' if is_clear else ' (inconclusive)'}"


def sections_of(result: Influence, condition: Condition, place: Place) -> list[Section]:
    """Save the figure of a ranking, and return the sections of its page."""
    table, predictors, runs = result.summary(), result.predictors(), condition.size.runs
    shown = figure_section(next(result._pictures()), place, _MEANINGS)
    effects = list(map(cell_of, _effects(table, runs)))
    agents = Table(readable(table.drop(columns="verdict")).assign(effect=effects), folds=False)
    return [
        replace(shown, findings=list(findings_of(table, predictors, runs))),
        replace(setup_section([condition], holds_graph=True), text=_ONE_GRAPH),
        table_section(
            "Agents",
            "Brackets hold 95% intervals, which hold for all the agents at once.",
            _MEANINGS,
            agents,
        ),
        Section(
            "How well centrality predicts influence",
            "Each interval takes in every order of the agents that the runs leave in doubt. It "
            "holds for this graph alone.",
            tables=[Table(readable(predictors), folds=False)],
            terms={**_meanings("correlation"), **shown.terms},
        ),
    ]
