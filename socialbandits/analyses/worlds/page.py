"""The page of a study of parallel worlds."""

from collections.abc import Iterator

import pandas as pd

from socialbandits.analyses.worlds.overview import SHARES, explained, pictures_of
from socialbandits.analyses.worlds.tables import POSITION, WHOLE_START
from socialbandits.results.report.formatting import difference_in, estimate_in, number, spoken
from socialbandits.results.report.page import (
    Place,
    Section,
    figure_section,
    table_section,
)
from socialbandits.results.report.sentences import (
    Finding,
    compared,
    not_compared,
    quoted,
    stated,
    values_in,
)
from socialbandits.results.report.table_layout import Table
from socialbandits.scenario.study import Study
from socialbandits.study.measures import all_columns
from socialbandits.study.records import Records
from socialbandits.study.report.glossary import IN_POINTS, INTERVALS, REGRET
from socialbandits.study.report.leading_measures import OF_THE_LISTED, added_nulls
from socialbandits.study.report.sections import differences_table
from socialbandits.study.report.setup import setup_section
from socialbandits.study.report.tables import labelled

_MEANINGS = {
    "same leader": "How often two worlds of one start have the same most followed agent",
    "chance": "How often they would if every agent were as likely to lead",
    "unpredictability": "The mean gap between an agent’s shares of all follows in two worlds of "
    "one start; 0 if every world ends alike",
    "regret": REGRET,
    WHOLE_START: "The share of the variance in followers that repeats from world to world, "
    "whatever its cause. The rest is luck",
}
_FACTORS = {
    "a trait, or a group": "What a curve fitted to it explains, taken alone. One with no effect "
    "gets 0 on average, and so may come out just below 0",
    "arrival round": "The same, for the round in which the agent’s group arrives, if any is late",
    POSITION: "The same, for the agent’s starting position",
    WHOLE_START: _MEANINGS[WHOLE_START],
}


def findings_of(records: Records) -> Iterator[Finding]:
    """Yield the page's three findings.

    They say how often two worlds end with the same most followed agent, how much an agent's share
    of follows differs between worlds, and how much of that share is fixed before round 1.
    """
    table, factors = records.tables["worlds"], records.tables["explained"]

    nulls = added_nulls(records)

    def values(rows: pd.DataFrame, column: str) -> str:
        rows = rows[~rows["point"].isin(nulls)].dropna(subset=column)
        named = {_name(records, row): estimate_in(row, column) for _, row in rows.iterrows()}
        if not named:
            return "It has no value in this study."
        points = dict(zip(named, rows["point"], strict=True))

        def differ(one: str, other: str) -> bool:
            return not records.difference(column, points[one], points[other]).is_inconclusive

        return stated(OF_THE_LISTED if nulls else "It", values_in(named, True, "in", differ))

    chances = dict.fromkeys(number(x, True) for x in (table["chance"].min(), table["chance"].max()))
    text = f"{values(table, 'same_leader')} By chance it would be {' to '.join(chances)}."
    yield Finding([text, *_comparisons(records, "same_leader", nulls)], _meaning("same leader"))
    yield Finding([values(table, "unpredictability")], _meaning("unpredictability"))
    yield Finding([values(factors[factors["kind"] == "total"], "explained")], _meaning(WHOLE_START))


def _meaning(term: str) -> dict[str, str]:
    """Return one term with its meaning."""
    return {term: _MEANINGS[term]}


def _name(records: Records, row: pd.Series) -> str:
    """Return the name of a row's condition, in quotes."""
    return quoted(records.in_words(int(row["point"])))


def _comparisons(records: Records, measure: str, nulls: set[int]) -> Iterator[str]:
    """Yield sentences that compare a measure with each condition's baseline and null model."""
    if "differences" not in records.tables:
        return
    table, starts = records.tables["differences"], records.tables["worlds"]["starts"].iloc[0]
    for role, rows in table[(table["measure"] == measure) & ~table["point"].isin(nulls)].groupby(
        "role"
    ):
        differences = {
            _name(records, row): difference_in(row, starts) for _, row in rows.iterrows()
        }
        first, *others = rows["against"].unique()
        side = f"each one’s {role}" if others else quoted(records.in_words(records.point_of(first)))
        yield compared(side, differences, True)
        yield not_compared(differences)


def sections_of(records: Records, study: Study, place: Place) -> list[Section]:
    """Save the figures of parallel worlds, and return the sections of their page."""
    shown, *images = (figure_section(each, place, _MEANINGS) for each in pictures_of(records))
    table = records.tables["worlds"]
    findings = list(findings_of(records))
    lead = Section(shown.heading, f"{INTERVALS} {IN_POINTS}", shown.image, findings=findings)
    sizes = {
        "starts": f"{table['starts'].iloc[0]:,}, each of which fixes the arms, the graph, the "
        "groups and the traits",
        "worlds": f"{table['worlds'].iloc[0]:,} of each start, which differ in all other luck",
    }
    glossary = {spoken(name): each.meaning for name, each in all_columns().items()} | _MEANINGS
    summary = Table(labelled(records, table.drop(columns=["starts", "worlds"]), None, SHARES))
    sections = [
        lead,
        setup_section(study.conditions, sizes, unit="start"),
        table_section("Summary", "Brackets hold 95% intervals over starts.", glossary, summary),
        Section(
            "What explains who is followed",
            "Shares of the variance in followers at the last round.",
            tables=[Table(explained(records), folds=False)],
            terms=_FACTORS,
        ),
        *images,
    ]
    if "differences" in records.tables:
        names = ["same_leader", "unpredictability"]
        rows = differences_table(
            records, records.tables["differences"], ["role", "against"], names, "", SHARES
        )
        text = (
            "Each condition less its baseline and its null model, paired start by start, in "
            "percentage points. One is inconclusive if chance could give it somewhere among all "
            "the pairs of conditions."
        )
        sections.append(table_section("Differences", text, glossary, rows))
    return sections
