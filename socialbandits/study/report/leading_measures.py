"""Which measures lead a study's report, and where their numbers are."""

from socialbandits.results.report.sentences import quoted
from socialbandits.study.measures import all_measures
from socialbandits.study.records import Records
from socialbandits.study.tables.summary import ALLOWS_FOR

OF_THE_LISTED = "In the scenario’s own conditions, it"  # and not in `added_nulls`


def leading(records: Records) -> list[str]:
    """Return the measures that a report opens on.

    They are those that the scenario names, or else a user's, a new arm's, rewiring's, or regret.
    """
    implied = (each.leads(records) for each in reversed(all_measures()))
    return records.style["lead"] or next(filter(None, implied), ["regret"])


def column_for(name: str) -> str:
    """Return the summary's column for a leading measure. Regret's leaves scripted agents out."""
    return "compared_regret" if name == "regret" else name


def added_nulls(records: Records) -> set[int]:
    """Return the points of the null models that the scenario does not list itself."""
    return {point for point, each in enumerate(records.conditions) if each["is_added_null"]}


def why_wide(records: Records) -> str:
    """Return a sentence, if rare runs make any interval of regret much wider."""
    summary = records.tables["summary"]
    points = summary["point"][summary["warning"].str.startswith(ALLOWS_FOR)].unique()
    if not len(points):
        return ""
    where = (
        quoted(records.in_words(points[0])) if len(points) == 1 else f"{len(points):,} conditions"
    )
    return (
        f"In {where} the interval reaches high, to allow for rare and costly runs, such as those "
        "that lock in. More runs would narrow it."
    )
