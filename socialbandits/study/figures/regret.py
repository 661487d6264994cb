"""Draws regret over rounds, and by degree."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.study.records import Records
from socialbandits.world.groups import ALL, REST

MOST_CURVES = 8  # beyond that a sweep is clearer as its own figure
_MOST_PANELS = 36  # room for a class; hundreds take minutes to draw, and viewers refuse the image
FEWEST_RUNS = 30  # in which a degree must occur to be drawn; rarer ones are mostly noise
BANDS = {"interval": "bands: 95% intervals over runs", "sd": "bands: one standard deviation above"}


class Curve(NamedTuple):
    """One line of regret to draw: its label, its rows of the curves, and its style's number."""

    label: str
    rows: pd.DataFrame
    look: int

    @property
    def end(self) -> float:
        """Return the mean regret at the last round."""
        return self.rows["regret"].iloc[-1]


def condition_curves(records: Records) -> list[Curve]:
    """Return a curve for each condition; where some are scripted, for each group of learners."""
    curves: list[Curve] = []
    for point, condition in enumerate(records.conditions):
        groups = dict(list(records.rows("curves", point).groupby("group", sort=False)))
        learners = [name for name in groups if name not in (ALL, *condition["scripted"])]
        for name in learners if condition["scripted"] and learners else [ALL]:
            part = "" if name == ALL else f": {'learners' if learners == [REST] else name}"
            label = records.in_words(point) + part
            curves.append(Curve(label, groups[name], len(curves)))
    return curves


def draw_curves(ax: Axes, curves: list[Curve], band: str, log: bool = False) -> None:
    """Draw regret by round, with bands of the 95% "interval" or of one "sd" above."""
    for curve in curves:
        rounds, mean, sd = (curve.rows[name].to_numpy() for name in ("round", "regret", "sd"))
        low, high = curve.rows["ci_low"], curve.rows["ci_high"]
        if band == "sd":
            low, high = mean, mean + sd
        style.draw_band(ax, rounds, mean, low, high, curve.label, style.line_style(curve.look))
    ax.set_xlim(0, max(curve.rows["round"].iloc[-1] for curve in curves))
    if log:
        ends = [curve.end for curve in curves if curve.end > 0] or [1.0]
        ax.set_ylim(min(ends) / 4, max(ends) * 1.4)
        style.log_axis(ax, "y")
    else:
        ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])  # or the frame would hide a curve at 0
    style.finish(ax, "Round", "Mean regret per agent")


def plot_regret(records: Records, ax: Axes | None, band: str, log: bool | None) -> Axes:
    """Draw every condition's regret on the axes, or on new ones, and return them."""
    ax, curves = style.given_or_new(ax), condition_curves(records)
    log = style.spans_far([curve.end for curve in curves]) if log is None else log
    draw_curves(ax, curves, band, log)
    style.legend(ax)
    return ax


def regret_figure(records: Records) -> Figure:
    """Return the report's figure of regret by round.

    If a few curves dwarf the rest, a second panel shows the rest alone.
    """
    if records.style["panels"]:
        return _panel_for_each_condition(records)
    curves = condition_curves(records)
    low = _far_below_the_rest(curves)
    figure, axes = style.panels(2 if low else 1, size=(4.8, 4.1))
    draw_curves(axes[0], curves, records.style["band"])
    for point in records.points_in("bound"):
        draw_bound(axes[0], records.rows("bound", point), f"Theorem 2: {records.label(point)}")
    if low:
        draw_curves(axes[1], low, records.style["band"])
        axes[1].set_ylabel("(linear scale)" if axes[0].get_yscale() == "log" else "")
        axes[0].set_title("All conditions", fontsize=10)
        axes[1].set_title("The lower curves, enlarged", fontsize=10)
    _caption(figure, records)
    style.legend(figure, axes[0])
    return figure


def _far_below_the_rest(curves: list[Curve]) -> list[Curve]:
    """Return the curves below the widest gap in final regret, or none if no gap is wide."""
    ends = np.sort([curve.end for curve in curves])
    steps = ends[2:] / np.maximum(ends[1:-1], 1e-12)
    if not len(steps) or steps.max() < 2.5:
        return []
    return [curve for curve in curves if curve.end <= ends[1 + steps.argmax()]]


def _panel_for_each_condition(records: Records) -> Figure:
    """Return a figure of regret with a panel for each condition, and a curve for each group."""
    count = len(records.conditions)
    figure, axes = style.panels(min(count, _MOST_PANELS))
    looks: dict[str, int] = {}
    for point, ax in enumerate(axes):
        policies = records.rows("summary", point).set_index("group")["policy"]
        groups = dict(list(records.rows("curves", point).groupby("group", sort=False)))
        curves = []
        for name in [name for name in groups if name != ALL] or [ALL]:
            label = policies[name] if name in (ALL, REST) else name
            look = looks.setdefault(label, len(looks))
            curves.append(Curve(label, groups[name], look))
        draw_curves(ax, curves, records.style["band"])
        if point in records.points_in("bound"):
            draw_bound(ax, records.rows("bound", point), "Theorem 2")
        ax.set_title(style.panel_title(records.in_words(point), 48), fontsize=10)
        style.legend(ax)
    _caption(figure, records, style.first_of(len(axes), count, "conditions"))
    return figure


def draw_bound(ax: Axes, rows: pd.DataFrame, label: str) -> None:
    """Draw Theorem 2's bound on regret, and make the scale logarithmic to fit it."""
    if rows["vacuous"].iloc[-1]:
        label += " (vacuous)"
    ax.plot(rows["round"], rows["bound"], color="#777777", linewidth=1, label=style.plain(label))
    ax.set_ylim(0.1, max(ax.get_ylim()[1], 2 * rows["bound"].max()))
    style.log_axis(ax, "y")


def _caption(figure: Figure, records: Records, remark: str = "") -> None:
    """Set the figure's title to the study's, with what the bands mean."""
    band = BANDS[records.style["band"]]
    figure.suptitle(style.plain(f"{records.title}\n({band}{remark})"), fontsize=11, wrap=True)


def degree_figure(records: Records) -> Figure:
    """Return a figure of learners' mean regret against how many agents they watch."""
    figure, (ax,) = style.panels(1, size=(7, 4.2))
    for point in records.points_in("degrees"):
        rows = records.rows("degrees", point)
        rows = rows[rows["runs"] >= min(FEWEST_RUNS, rows["runs"].max())]
        look = style.marker_style(point)
        ends = rows["ci_low"], rows["ci_high"]
        style.draw_band(ax, rows["degree"], rows["regret"], *ends, records.in_words(point), look)
        if len(rows) == 1:  # a band would have no width
            ax.vlines(rows["degree"], *ends, look["color"])
    style.whole_ticks(ax.xaxis)
    if style.spans_far(records.tables["degrees"]["degree"], 50):
        style.log_axis(ax, "x")
    style.finish(
        ax, "Agents watched", "Mean regret of learners", "Regret by degree (95% intervals)"
    )
    style.legend(figure, ax)
    return figure
