"""The figures and the page of a search for ties."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from socialbandits.analyses.ties.figures import evidence_figure, ties_figure
from socialbandits.analyses.ties.findings import (
    ASSUMES,
    found_ties,
    strongest,
    verdicts,
    with_verdict,
)
from socialbandits.analyses.ties.result import Ties
from socialbandits.results.report.page import Place, Section, figure_section, table_section
from socialbandits.results.report.picture import Picture
from socialbandits.results.report.sentences import Finding
from socialbandits.results.report.table_layout import Table
from socialbandits.study.report.setup import HEADING

if TYPE_CHECKING:
    import networkx as nx

Graphs = dict[str, "nx.DiGraph"]  # by game

_MOST_PANELS = 12
_MEANINGS = {
    "weight": "The log-odds that the watched player’s last choice adds to that arm",
    "z": "The weight over its standard error",
    "p": "The chance of so high a z with no tie: one-sided, and not adjusted",
    "q": "The least false discovery rate at which the pair counts as a tie",
    "choices": "The watcher’s choices that came just after one by the watched",
    "could see": "Whether the recording or its graph lets the watcher see the watched",
    "flags": "What makes the pair’s test doubtful, if anything",
}


def pictures_of(table: pd.DataFrame, fdr: float, graphs: Graphs) -> Iterator[Picture]:
    """Yield the network of ties in each game, and the evidence for every pair."""
    judged = set(with_verdict(table)["game"])
    tied = [game for game, graph in graphs.items() if graph.edges] or list(graphs)
    most = sorted(tied, key=lambda game: (-len(graphs[game].edges), game not in judged))
    most = most[:_MOST_PANELS]
    text = "An arrow points at whom a player follows; a square is a policy."
    if table["q"].isna().any():
        text += " There is no verdict on whom a hollow circle follows."
    if len(most) < len(graphs):
        which = f"the {len(most)} with the most ties" if judged else f"the first {len(most)}"
        text += f" Of the {len(graphs):,} games, {which} are drawn."
    figure = ties_figure({game: graph for game, graph in graphs.items() if game in most})
    yield Picture("ties", "Who follows whom?", figure, text)
    figure = evidence_figure(table, fdr)
    yield Picture("evidence", "The evidence for every pair", figure, shows=("weight", "z"))


def sections_of(result: Ties, scope: str, place: Place) -> list[Section]:
    """Save the figures of a search for ties, and return the sections of its page."""
    table, fdr = result.summary(), result._contents.fdr
    network, evidence = (figure_section(each, place, _MEANINGS) for each in result._pictures())
    facts = {
        "recording": scope,
        "method": "for each person, a conditional logit on what every other player has just chosen",
    }
    texts = verdicts(table, fdr)
    if len(judged := with_verdict(table)):
        rate = f"{100 * fdr:g}%, the share of the ties found that may be false"
        facts["false discovery rate"] = rate
        texts.insert(1, strongest(judged))
    shown, sections = replace(evidence, terms={}), [Section(HEADING, facts=facts)]
    if table["is_tie"].any():
        ties = Table(found_ties(table), keys=3, folds=False)
        text = "ties.csv has every pair, and not only these."
        listed = table_section("The ties", text, _MEANINGS, ties)
        shown, sections = network, [*sections, listed, evidence]
    findings = [Finding([text]) for text in [*texts, ASSUMES]]
    return [replace(shown, findings=findings), *sections]
