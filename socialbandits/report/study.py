"""The figures and the page of a study."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from socialbandits.analysis.summary import COLUMNS
from socialbandits.groups import ALL
from socialbandits.plots import dynamics, networks, regret, sweep
from socialbandits.report.page import Place, Section, save_figure, write_page
from socialbandits.report.tables import labelled
from socialbandits.storage.files import replacing
from socialbandits.storage.records import Records

_MOST_CURVES = 8  # beyond that a sweep is clearer as its own figure
_HEADINGS = {
    "regret": "Regret",
    "sweep": "The sweep",
    "heat-map": "The sweep, as a heat map",
    "networks": "Networks",
    "degree": "Regret by degree",
    "before-and-after": "Attention before and after",
    "emergence": "Emergence over time",
    "followers": "Followers over time",
    "ranks": "Rank against followers",
    "adoption": "Adoption of the new arm",
}


def figures_of(records: Records) -> Iterator[tuple[str, Figure]]:
    few = len(records.conditions) <= _MOST_CURVES
    if few or not records.swept_keys:
        yield "regret", regret.regret_figure(records)
    if records.swept_keys:
        yield "sweep" if few else "regret", sweep.line_figure(records)
        if heat_map := sweep.heat_map_figure(records):
            yield "heat-map", heat_map
    drawn, rewired = records.points_in("example_nodes"), records.points_in("emergence")
    if fixed := [point for point in drawn if point not in rewired]:
        yield "networks", networks.networks_figure(records, fixed)
    if few and "degrees" in records.tables and records.tables["degrees"]["degree"].nunique() > 1:
        yield "degree", regret.degree_figure(records)
    if moving := [point for point in drawn if point in rewired]:
        yield "before-and-after", networks.before_and_after_figure(records, moving)
        yield "followers", dynamics.followers_figure(records, moving)
    if rewired:
        yield "emergence", dynamics.emergence_figure(records)
        yield "ranks", dynamics.ranks_figure(records)
    if "adoption" in records.tables:
        yield "adoption", dynamics.adoption_figure(records)


def write_report(records: Records, place: Place) -> None:
    images = [
        Section(_HEADINGS[name], image=save_figure(figure, place, _file_name(name)))
        for name, figure in figures_of(records)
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
    if {"emergence", "adoption"} & set(records.tables):
        measures = [n for n in summary if n not in COLUMNS and not n.endswith(("_low", "_high"))]
        yield Section(
            "Measures",
            "Each is averaged over the runs in which it is defined.",
            table=labelled(records, whole, [name for name in measures if name != "point"]),
        )
    if "versus_null" in records.tables:
        yield Section(
            "Against the null model",
            "The null model swaps blindly, with the same candidates and the same draws.",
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
