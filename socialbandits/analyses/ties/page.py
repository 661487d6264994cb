"""The sentences, the figures and the page of a search for ties."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from socialbandits.errors import counted
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.sentences import Finding, quoted
from socialbandits.results.report.table_layout import Table
from socialbandits.study.measures.base import Picture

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


def verdicts(table: pd.DataFrame, fdr: float) -> list[str]:
    """Says what was found among the pairs with a verdict, and why any others have none."""
    judged, withheld = _judged(table), table[table["q"].isna()]
    texts = [_found(judged, fdr)] if len(judged) else []
    if len(withheld):
        pairs = counted(len(withheld), "ordered pair")
        pairs = f"{pairs} more" if len(judged) else f"the {pairs}"
        texts.append(
            f"There is no verdict on {pairs}. {_why(table)} The test holds only the last round, so "
            "it would take look-alikes for ties. The table has those pairs’ weights, which do not "
            "show who follows whom."
        )
    return texts


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["q"].notna()]


def _why(table: pd.DataFrame) -> str:
    people = table.drop_duplicates(["game", "watcher"])
    alone = int(people["flags"].str.contains("the watcher misfits").sum())
    whom = [f"{alone:,} of the {counted(len(people), 'watcher')} singly"] * bool(alone)
    if people["flags"].str.contains("the recording misfits").any():
        whom.append("the recording as a whole")
    elif games := people["game"][people["flags"].str.contains("the game misfits")].nunique():
        whom.append(f"{counted(games, 'game')} as a whole")
    return f"What others did before the last round predicts choices, for {' and for '.join(whom)}."


def _found(table: pd.DataFrame, fdr: float) -> str:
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
    from socialbandits.analyses.ties.figures import evidence_figure, ties_figure

    judged = set(_judged(table)["game"])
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


def _strongest(judged: pd.DataFrame) -> str:
    """Names the pair, but not its weight: the highest of many overstates the truth."""
    row = judged.loc[judged["z"].idxmax()]
    if not row["z"] > 0:
        return "No pair with a verdict has a weight above 0."
    watcher, watched, game = map(quoted, row[["watcher", "watched", "game"]])
    text = f"The evidence is strongest that {watcher} follows {watched} in game {game}."
    if not row["is_tie"]:
        return f"{text} Among {counted(len(judged), 'pair')}, even that is inconclusive."
    if others := int((~judged["is_tie"]).sum()):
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
    from socialbandits.results.report.page import Section, pictured, tabled, write_page
    from socialbandits.study.report.setup import HEADING

    network, evidence = (pictured(x, place, _MEANINGS) for x in pictures_of(table, fdr, graphs))
    facts = {
        "recording": scope,
        "method": "for each person, a conditional logit on what every other player has just chosen",
    }
    texts = verdicts(table, fdr)
    if len(judged := _judged(table)):
        rate = f"{100 * fdr:g}%, the share of the ties found that may be false"
        facts["false discovery rate"] = rate
        texts.insert(1, _strongest(judged))
    shown, sections = replace(evidence, terms={}), [Section(HEADING, facts=facts)]
    if table["is_tie"].any():
        ties = Table(found_ties(table), keys=3, folds=False)
        text = "ties.csv has every pair, and not only these."
        listed = tabled("The ties", text, _MEANINGS, ties)
        shown, sections = network, [*sections, listed, evidence]
    findings = [Finding([text]) for text in [*texts, ASSUMES]]
    write_page(place("report.html"), title, replace(shown, findings=findings), sections, notices)
