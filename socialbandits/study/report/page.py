"""The figures and the page of a study."""

from collections.abc import Iterator

from socialbandits.results.files import replacing
from socialbandits.results.report.formatting import spoken
from socialbandits.results.report.page import Image, Place, Section, figure_section
from socialbandits.results.report.picture import Picture
from socialbandits.results.report.sentences import together
from socialbandits.scenario.study import Study
from socialbandits.study.figures import networks, regret, series, sweep
from socialbandits.study.measures import all_measures
from socialbandits.study.measures.user_defined import UserMeasures
from socialbandits.study.records import Records
from socialbandits.study.report.findings import findings_of
from socialbandits.study.report.glossary import IN_POINTS, INTERVALS, columns_of, glossary
from socialbandits.study.report.leading_measures import column_for, leading
from socialbandits.study.report.sections import table_sections
from socialbandits.study.report.setup import setup_section
from socialbandits.study.report.tables import share_columns

_LEAD = "lead"  # the picture of leading measures that have none of their own


def pictures_of(records: Records) -> Iterator[Picture]:
    """Yield every figure of a study."""
    few, shows = len(records.conditions) <= regret.MOST_CURVES, ("regret",)
    if few or not records.swept_keys:
        yield Picture("regret", "Regret over time", regret.regret_figure(records), shows=shows)
    if records.swept_keys:
        name = "sweep" if few else "regret"
        yield Picture(name, "Regret across the sweep", sweep.line_figure(records), shows=shows)
        if heat_map := sweep.heat_map_figure(records):
            yield Picture("heat-map", "The sweep, as a heat map", heat_map, shows=shows)
    for measure in all_measures():
        yield from measure.pictures(records)
    if _leading_picture(records) == _LEAD:
        yield _picture_of_leads(records)


def _plotted_leads(records: Records) -> list[str]:
    """Return the leading measures that have a value to draw."""
    rows = records.whole_rows().dropna(axis=1, how="all")
    return [name for name in leading(records) if column_for(name) in rows]


def _leading_picture(records: Records) -> str:
    """Return the name of the figure that the page opens on.

    It is the first leading measure's own, or one that is made for the leads, or regret's.
    """
    first, plotted = leading(records)[0], _plotted_leads(records)
    own = columns_of(records)[first].picture
    if own and (
        first in plotted or first in UserMeasures.columns_in(records)
    ):  # or else none is drawn
        return own
    if plotted and plotted[0] != "regret":
        return _LEAD
    is_both = records.swept_keys and len(records.conditions) <= regret.MOST_CURVES
    return "sweep" if is_both and not records.style["panels"] else "regret"


def _picture_of_leads(records: Records) -> Picture:
    """Return a figure of the leading measures, for those that have none of their own."""
    names = _plotted_leads(records)[:3]
    has_one_sweep = len({tuple(each["swept"]) for each in records.conditions} - {()}) == 1
    if has_one_sweep:
        plotted = sweep.Plotted(names[0], spoken(names[0]), names[0] in share_columns(records))
        return Picture(_LEAD, plotted.label, sweep.line_figure(records, plotted))
    rows = records.whole_rows().drop(columns="regret")
    rows = rows.rename(columns=lambda column: column.replace("compared_regret", "regret"))
    figure = series.dots_figure(records, rows, names, share_columns(records))
    return Picture(_LEAD, "The leading measures", figure)


def sections_of(records: Records, study: Study, place: Place) -> list[Section]:
    """Save a study's figures, and return the sections of its page."""
    leads, columns, meanings = leading(records), columns_of(records), glossary(records)
    images = {each.name: figure_section(each, place, meanings) for each in pictures_of(records)}
    shown, findings = images.pop(_leading_picture(records)), list(findings_of(records))
    has_share = any(columns[name].is_share for name in leads)
    defined = {spoken(name) for name in leads}
    terms = {name: meaning for name, meaning in shown.terms.items() if name not in defined}
    text = together(shown.text, INTERVALS, IN_POINTS if has_share else "")
    lead = Section(shown.heading, text, shown.image, terms=terms, findings=findings)
    ahead, others = table_sections(records, leads)
    in_order = sorted(images.values(), key=lambda section: defined.isdisjoint(section.terms))
    setup = setup_section(study.conditions)
    return [lead, setup, *ahead, *in_order, *_animation(records, place), *others]


def _animation(records: Records, place: Place) -> Iterator[Section]:
    """Save an animation of run 0's network, if it moves, and yield its section."""
    points = records.points_in("example_frames")
    moving = [p for p in points if records.rows("example_frames", p)["round"].nunique() > 1]
    if moving:
        point = next((p for p in moving if records.conditions[p]["null"] is not None), moving[0])
        with replacing(path := place("figures/animation.gif")) as temporary:
            networks.save_animation(records, point, temporary)
        text = (
            "Run 0 of one condition. Agents are sized by followers, and coloured by the arm that "
            "they have lately played most."
        )
        yield Section("One run", text, Image(path))
