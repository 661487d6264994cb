"""The tables and the figures of a study of parallel worlds."""

from collections.abc import Iterator

import pandas as pd

from socialbandits.analyses.worlds.tables import ARRIVAL_ROUND, POSITION, WHOLE_START
from socialbandits.results.report.formatting import spoken
from socialbandits.results.report.picture import Picture
from socialbandits.study.records import Records
from socialbandits.study.report.tables import labelled

MOST_PANELS = 24
_NAMES = {"followers_at_start": POSITION, ARRIVAL_ROUND: "the round of arrival"}
SHARES = ("unpredictability", "same_leader", "chance", "explained", "difference")


def headline(records: Records) -> pd.DataFrame:
    """Return the short table that is printed for parallel worlds."""
    names = ["unpredictability", "same_leader", "chance", "merit"]
    return labelled(records, records.tables["worlds"], names, SHARES)


def explained(records: Records) -> pd.DataFrame:
    """Return the explained shares of variance for reading, with a column for each factor."""
    table = records.tables["explained"]
    rounded = (table.filter(like="explained").round(3) + 0.0).assign(point=table["point"])
    names = table["factor"].where(table["kind"] != "group", "group " + table["factor"])
    names = names.where(table["kind"] != "arrival", spoken(ARRIVAL_ROUND))
    cells = labelled(records, rounded, None, SHARES).reindex(columns=["condition", "explained"])
    wide = cells.assign(factor=names.to_numpy()).pivot(index="condition", columns="factor")
    factors = sorted(names.unique(), key=lambda name: (name == WHOLE_START, name == POSITION))
    wide = wide["explained"].reindex(cells["condition"].unique(), columns=factors)
    return wide.astype(object).fillna("").reset_index()


def traits_in(records: Records, point: int) -> list[str]:
    """Return what a condition's shares can be drawn against, the most telling first."""
    factors, shares = records.rows("explained", point), records.rows("shares", point)
    traits = factors["factor"][factors["kind"] == "trait"].tolist()
    groups = ["group"] if shares["group"].nunique() > 1 else []
    arrival = [ARRIVAL_ROUND] if (factors["kind"] == "arrival").any() else []
    return [*traits, *arrival, *groups, "followers_at_start"]


def pictures_of(records: Records) -> Iterator[Picture]:
    """Yield the figures of parallel worlds."""
    from socialbandits.analyses.worlds.figures import shares_figure, worlds_figure

    yield Picture("worlds", "Would it happen again?", worlds_figure(records))
    having = {point: traits_in(records, point) for point in range(len(records.conditions))}
    traits = dict.fromkeys(trait for each in having.values() for trait in each)
    for trait in sorted(traits, key=lambda trait: trait == "followers_at_start"):
        points = [point for point, each in having.items() if trait in each]
        heading = f"Shares against {_NAMES.get(trait, trait)}"
        if len(points) > MOST_PANELS:
            heading += f", in the first {MOST_PANELS} of {len(points)} conditions"
        figure = shares_figure(records, points[:MOST_PANELS], trait)
        text = "An agent’s share is its followers over all follows, after the last round."
        yield Picture(f"shares-by-{trait}", heading, figure, text)
