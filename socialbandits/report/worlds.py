"""The figures and the page of a study of parallel worlds."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from socialbandits.analysis.records import Records
from socialbandits.measures import all_columns
from socialbandits.measures.contract import Picture
from socialbandits.report.tables import labelled
from socialbandits.tables.worlds import POSITION, WHOLE_START

MOST_PANELS = 24
_SHARES = ("unpredictability", "same_leader", "chance", "explained", "difference")
_MEANINGS = {
    "unpredictability": "The mean gap between an agent’s shares of all follows in two worlds of "
    "one start; 0 if every world ends alike",
    "same leader": "How often two worlds of one start have the same most followed agent",
    "chance": "How often they would if every agent were as likely to lead",
    "regret": "The mean regret of all agents",
}
_FACTORS = {
    "a trait, or a group": "What a curve fitted to it explains, taken alone. One with no effect "
    "gets 0 on average, and so may come out just below 0",
    POSITION: "The same, for the agent’s starting position",
    WHOLE_START: "All that repeats from world to world, whatever its cause. The rest is luck",
}


def headline(records: Records) -> pd.DataFrame:
    names = ["unpredictability", "same_leader", "chance", "merit"]
    return labelled(records, records.tables["worlds"], names, _SHARES)


def explained(records: Records) -> pd.DataFrame:
    """A column for each factor."""
    table = records.tables["explained"]
    rounded = (table.filter(like="explained").round(3) + 0.0).assign(point=table["point"])
    names = table["factor"].where(table["kind"] != "group", "group " + table["factor"])
    cells = labelled(records, rounded, None, _SHARES).reindex(columns=["condition", "explained"])
    wide = cells.assign(factor=names.to_numpy()).pivot(index="condition", columns="factor")
    factors = sorted(names.unique(), key=lambda name: (name == WHOLE_START, name == POSITION))
    wide = wide["explained"].reindex(cells["condition"].unique(), columns=factors).fillna("")
    return wide.reset_index()


def traits_in(records: Records, point: int) -> list[str]:
    """What a condition's shares can be drawn against, the most telling first."""
    factors, shares = records.rows("explained", point), records.rows("shares", point)
    traits = factors["factor"][factors["kind"] == "trait"].tolist()
    groups = ["group"] if shares["group"].nunique() > 1 else []
    return [*traits, *groups, "followers_at_start"]


def pictures_of(records: Records) -> Iterator[Picture]:
    from socialbandits.plots.worlds import shares_figure, worlds_figure

    yield Picture("worlds", "Would it happen again?", worlds_figure(records))
    having = {point: traits_in(records, point) for point in range(len(records.conditions))}
    traits = dict.fromkeys(trait for each in having.values() for trait in each)
    for trait in sorted(traits, key=lambda trait: trait == "followers_at_start"):
        points = [point for point, each in having.items() if trait in each]
        heading = f"Shares against {POSITION if trait == 'followers_at_start' else trait}"
        if len(points) > MOST_PANELS:
            heading += f", in the first {MOST_PANELS} of {len(points)} conditions"
        figure = shares_figure(records, points[:MOST_PANELS], trait)
        yield Picture(f"shares-by-{trait}", heading, figure)


def write_report(records: Records, place: Callable[[str], Path]) -> None:
    from socialbandits.report.page import Section, save_figure, write_page

    images = [
        Section(heading, image=save_figure(figure, place, f"figures/{name}"))
        for name, heading, figure in pictures_of(records)
    ]
    table, columns = records.tables["worlds"], all_columns()
    of_runs = {name.replace("_", " "): columns[name].meaning for name in table if name in columns}
    sections = [
        images[0],
        Section(
            "Summary",
            f"Each of {table['starts'].iloc[0]:,} starts fixes the arms, the graph, the groups and "
            f"the traits, and is played in {table['worlds'].iloc[0]:,} worlds that differ in all "
            "other luck. Brackets hold 95% intervals over starts.",
            table=labelled(records, table.drop(columns=["starts", "worlds"]), None, _SHARES),
            terms=_MEANINGS | of_runs,
        ),
        Section(
            "What explains who is followed",
            "Shares of the variance in followers at the last round.",
            table=explained(records),
            terms=_FACTORS,
        ),
        *images[1:],
    ]
    if (differences := records.tables.get("differences")) is not None:
        shown = differences[differences["measure"].isin(["unpredictability", "same_leader"])]
        text = "Each condition less its baseline and its null model, paired start by start."
        sections.append(Section("Differences", text, table=labelled(records, shown, None, _SHARES)))
    write_page(place("report.html"), records.title, records.notices, sections)
