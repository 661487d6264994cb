"""The sentences, the figures and the page of a search for ties."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from scipy.special import ndtri

from socialbandits.analysis.intervals import LEVEL, Estimate
from socialbandits.errors import counted
from socialbandits.measures.contract import Picture
from socialbandits.report.columns import Table
from socialbandits.report.sentences import Finding, quoted
from socialbandits.report.tables import readable, with_interval

if TYPE_CHECKING:
    import networkx as nx

Graphs = dict[str, "nx.DiGraph"]  # by game

ASSUMES = (
    "A tie means that one player’s last choice predicts another’s next, beyond the other’s own "
    "rewards and habits. A cue that both get from outside, such as a hint on the screen, looks "
    "just the same."
)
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


def verdict(table: pd.DataFrame, fdr: float) -> str:
    found = int(table["is_tie"].sum())
    text = (
        f"Found {counted(found, 'tie')} among {counted(len(table), 'ordered pair')}, at a false "
        f"discovery rate of {100 * fdr:g}%."
    )
    if "could_see" in table:
        seen = table["is_tie"][table["could_see"]]
        text += f" The watcher could see the watched in {len(seen):,} pairs, and {seen.sum():,} of "
        text += "those are ties."
    return text + " That does not show that there are none: short games hide them." * (not found)


def found_ties(table: pd.DataFrame) -> pd.DataFrame:
    ties = table[table["is_tie"]].drop(columns="is_tie")
    return readable(ties.assign(**{name: ties[name].map("{:.2g}".format) for name in "pq"}))


def pictures_of(table: pd.DataFrame, fdr: float, graphs: Graphs) -> Iterator[Picture]:
    from socialbandits.plots.ties import evidence_figure, ties_figure

    tied = [game for game, graph in graphs.items() if graph.edges] or list(graphs)
    most = sorted(tied, key=lambda game: -len(graphs[game].edges))[:_MOST_PANELS]
    text = "An arrow points at whom a player follows; a square is a policy."
    if len(most) < len(graphs):
        text += f" Of the {len(graphs):,} games, the {len(most)} with the most ties are drawn."
    figure = ties_figure({game: graph for game, graph in graphs.items() if game in most})
    yield Picture("ties", "Who follows whom?", figure, text)
    figure = evidence_figure(table, fdr)
    yield Picture("evidence", "The evidence for every pair", figure, shows=("weight", "z"))


def _strongest(table: pd.DataFrame) -> str:
    row = table.loc[table["z"].idxmax()]
    if not row["z"] > 0:
        return "No pair has a weight above 0."
    half = ndtri((1 + LEVEL) / 2) * row["weight"] / row["z"]
    weight = with_interval(Estimate(row["weight"], row["weight"] - half, row["weight"] + half))
    watcher, watched, game = map(quoted, row[["watcher", "watched", "game"]])
    text = (
        f"The evidence is strongest that {watcher} follows {watched} in game {game}, with a weight "
        f"of {weight}. That 95% interval makes no allowance for picking the strongest pair."
    )
    if not row["is_tie"]:
        return f"{text} With that allowance, every pair is inconclusive."
    if others := int((~table["is_tie"]).sum()):
        text += f" The evidence for {counted(others, 'other pair')} is inconclusive."
    return text


def write_report(
    title: str,
    scope: str,
    notices: list[str],
    table: pd.DataFrame,
    fdr: float,
    graphs: Graphs,
    place: Callable[[str], Path],
) -> None:
    from socialbandits.report.page import Section, pictured, tabled, write_page
    from socialbandits.report.setup import HEADING

    network, evidence = (pictured(x, place, _MEANINGS) for x in pictures_of(table, fdr, graphs))
    facts = {
        "recording": scope,
        "method": "for each person, a conditional logit on what every other player has just chosen",
        "false discovery rate": f"{100 * fdr:g}%, the share of the ties found that may be false",
    }
    shown, sections = replace(evidence, terms={}), [Section(HEADING, facts=facts)]
    if table["is_tie"].any():
        ties = Table(found_ties(table), keys=3, folds=False)
        text = "ties.csv has every pair, and not only these."
        listed = tabled("The ties", text, _MEANINGS, ties)
        shown, sections = network, [*sections, listed, evidence]
    findings = [
        Finding([verdict(table, fdr)]),
        Finding([_strongest(table)], {"weight": _MEANINGS["weight"]}),
        Finding([ASSUMES]),
    ]
    write_page(place("report.html"), title, replace(shown, findings=findings), sections, notices)
