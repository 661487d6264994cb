"""The figures and the page of a study."""

from collections.abc import Iterator

from socialbandits.analysis.records import Records
from socialbandits.measures import all_measures
from socialbandits.measures.contract import Picture
from socialbandits.plots import networks, regret, sweep
from socialbandits.report.page import Place, Section, save_figure, write_page
from socialbandits.report.tables import labelled
from socialbandits.storage.files import replacing
from socialbandits.world.groups import ALL


def pictures_of(records: Records) -> Iterator[Picture]:
    few = len(records.conditions) <= regret.MOST_CURVES
    if few or not records.swept_keys:
        yield Picture("regret", "Regret", regret.regret_figure(records))
    if records.swept_keys:
        name, heading = ("sweep", "The sweep") if few else ("regret", "Regret")
        yield Picture(name, heading, sweep.line_figure(records))
        if heat_map := sweep.heat_map_figure(records):
            yield Picture("heat-map", "The sweep, as a heat map", heat_map)
    for measure in all_measures():
        yield from measure.pictures(records)


def write_report(records: Records, place: Place) -> None:
    images = [
        Section(heading, image=save_figure(figure, place, _file_name(name)))
        for name, heading, figure in pictures_of(records)
    ]
    sections = [images[0], *_tables(records), *images[1:], *_animation(records, place)]
    write_page(place("report.html"), records.title, records.notices, sections)


def _file_name(figure: str) -> str:
    return figure if figure == "regret" else f"figures/{figure}"


def _tables(records: Records) -> Iterator[Section]:
    summary = records.tables["summary"]
    whole = summary[summary["group"] == ALL]
    yield Section(
        "Summary",
        "Mean regret per agent at the last round. Brackets hold 95% intervals over runs. "
        "“Sees” is what the policy is told beyond its own rewards.",
        table=labelled(
            records, summary, ["group", "policy", "sees", "agents", "runs", "regret", "ci"]
        ),
    )
    if (compared := whole[whole["baseline"] != ""]).size:
        yield Section(
            "Comparison",
            "Paired run by run with the baseline. Scripted agents are left out on both sides.",
            table=labelled(records, compared, ["baseline", "compared", "difference", "ratio"]),
        )
    tails = ["group", "sd", "median", "q90", "q99", "worst", "worst_run", "locked_in"]
    yield Section(
        "Tails",
        "A run is locked in if, over its last tenth, under 1% of the learners’ plays go to arms "
        "within 0.05 of the best. That share has an exact interval.",
        table=labelled(records, summary, tails),
    )
    reported = [measure for measure in all_measures() if measure.is_reported(records)]
    columns = {
        name: c
        for each in reported
        for name, c in each.columns_in(records).items()
        if name in summary
    }
    if columns:
        yield Section(
            "Measures",
            "Each is averaged over the runs in which it is defined.",
            table=labelled(records, whole, list(columns)),
            terms={name.replace("_", " "): column.meaning for name, column in columns.items()},
        )
    if "contrasts" in records.tables:
        yield Section(
            "Between groups",
            "Each group’s value less that of the other group in the same run.",
            table=labelled(records, records.tables["contrasts"]),
        )
    if (paired := records.tables.get("versus_baseline")) is not None:
        yield Section(
            "Measures against the baseline",
            "A difference is over the pairs of runs in which both conditions define the measure. "
            "Where those are not all the runs, it need not be one mean less the other.",
            table=labelled(records, paired[paired["measure"].isin(columns)]),
        )
    if "versus_null" in records.tables:
        yield Section(
            "Against the null model",
            "The null model has the same candidates, moves and draws, but judges blindly: it "
            "swaps at random, or grows by a fixed random liking for each other agent.",
            table=labelled(records, records.tables["versus_null"]),
        )


def _animation(records: Records, place: Place) -> Iterator[Section]:
    points = records.points_in("example_frames")
    moving = [p for p in points if records.rows("example_frames", p)["round"].nunique() > 1]
    if moving:
        point = next((p for p in moving if records.conditions[p]["null"] is not None), moving[0])
        with replacing(path := place("figures/animation.gif")) as draft:
            networks.save_animation(records, point, draft)
        text = "Agents are sized by followers and coloured by the arm they have lately played most."
        yield Section("One run", text, path)
