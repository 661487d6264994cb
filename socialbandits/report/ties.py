"""The sentences, the figure and the page of a search for ties."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from socialbandits.errors import counted
from socialbandits.report.tables import readable

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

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


def figure_of(graphs: "dict[str, nx.DiGraph]") -> "Figure":
    from socialbandits.plots.ties import ties_figure

    most = sorted(graphs, key=lambda game: -len(graphs[game].edges))[:_MOST_PANELS]
    return ties_figure({game: graph for game, graph in graphs.items() if game in most})


def write_report(
    title: str,
    notices: list[str],
    table: pd.DataFrame,
    fdr: float,
    graphs: "dict[str, nx.DiGraph]",
    place: Callable[[str], Path],
) -> None:
    from socialbandits.report.page import Section, save_figure, write_page

    text = f"{verdict(table, fdr)} An arrow points at whom a player follows; a square is a policy."
    if len(graphs) > _MOST_PANELS:
        text += f" Of the {len(graphs)} games, the {_MOST_PANELS} with the most ties are drawn."
    image = save_figure(figure_of(graphs), place, "figures/ties")
    sections = [Section("Who follows whom?", text, image), Section("What this assumes", ASSUMES)]
    if table["is_tie"].any():
        text = "ties.csv has every pair, and not only these."
        sections.append(Section("The ties", text, table=found_ties(table), terms=_MEANINGS))
    write_page(place("report.html"), title, notices, sections)
