"""Draws regret, or another measure, against swept values."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.scenario.wording import key_name, values_in_words
from socialbandits.study.records import Records

_MOST_PANELS, _MOST_ROWS = 12, 24


class Plotted(NamedTuple):
    """The column of the summary that a sweep's figure shows, and the label of its axis."""

    column: str  # of the summary
    label: str
    is_share: bool = False


REGRET = Plotted("compared_regret", "Mean regret of learners")


def main_key(records: Records) -> str | None:
    """Return the swept key with the most values; None if there is no sweep, or it is a list."""
    if not records.swept_keys or any(each["listed"] for each in records.conditions):
        return None
    points = records.named(records.whole_rows())
    return max(records.swept_keys, key=lambda key: points[key].nunique())


def line_names(records: Records) -> list[str]:
    """Return the name of each condition's line: its own, and any swept values not on the x axis."""
    key, names = main_key(records), []
    for each in records.conditions:
        others = {name: value for name, value in each["swept"].items() if key and name != key}
        names.append(", ".join(filter(None, [each["name"], values_in_words(others)])))
    return names


def line_figure(records: Records, what: Plotted = REGRET) -> Figure:
    """Return a figure of a measure against the main swept key, as lines or, for names, as dots.

    Conditions without that key are level lines.
    """
    points, key = records.named(records.whole_rows()), main_key(records)
    if key is None:
        return _listed_figure(records, points, what)
    series = list(points.groupby(np.array(line_names(records)), sort=False))
    if not pd.api.types.is_numeric_dtype(points[key]):
        return _dot_figure(points, series, key, what)
    figure, (ax,) = style.panels(1, size=(7, 4.6))
    swept = points[what.column][points[key].notna()]
    for look, (label, rows) in enumerate(series):
        rows, shape = rows.sort_values(key), style.marker_style(look)
        x = rows[key].to_numpy()
        if rows[key].isna().all():
            rows, shape = rows.iloc[[0, 0]], style.line_style(look)
            x = np.array([points[key].min(), points[key].max()])
            if what is REGRET and (level := rows[what.column].iloc[0]) > 3 * swept.max():
                ax.plot([], [], label=style.plain(f"{label}: {level:.4g}, off the scale"), **shape)
                continue
        values = (rows[what.column + end] for end in ("", "_low", "_high"))
        style.draw_band(ax, x, *values, label, shape)  # type: ignore[call-arg]
    _mark_values(ax, points[key].dropna().unique())
    if what.is_share:
        style.share_axis(ax)
    elif what is REGRET and style.spans_far(swept):
        style.log_axis(ax, "y")
    title = f"{records.title}\n(bands: 95% intervals)"
    style.finish(ax, style.capitalised(key_name(key)), what.label, title)
    style.legend(figure, ax)
    return figure


def _mark_values(ax: Axes, values: np.ndarray) -> None:
    """Give the x axis a log scale if that spreads far values out, or else any whole ticks."""
    if style.spans_far(values, 20) and _widest_gap(np.log(values)) <= _widest_gap(values):
        style.log_axis(ax, "x")
    elif (values % 1 == 0).all():
        style.whole_ticks(ax.xaxis)


def _widest_gap(values: np.ndarray) -> float:
    """Return the largest share of an axis that lies empty between two of its values."""
    return np.diff(np.sort(values)).max() / np.ptp(values)


def _scale_dots(axes: list[Axes], points: pd.DataFrame, what: Plotted) -> None:
    """Give all panels one kind of x axis: percent for a share, or log if regret spans far."""
    for ax in axes:
        if what.is_share:
            style.in_percent(ax.xaxis)
        elif what is REGRET and style.spans_far(points[what.column], 10):
            style.log_axis(ax, "x")


def _text(value: object) -> str:
    """Return a swept value as the label of a tick."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _dot_figure(points: pd.DataFrame, series: list, key: str, what: Plotted) -> Figure:
    """Return a figure for swept names: a panel for each condition, and a row for each name."""
    shown, names = series[:_MOST_PANELS], list(points[key].fillna("(not swept)").unique())
    size = (4.2 if len(shown) == 4 else 3.8, 1.2 + 0.2 * len(names))
    figure, axes = style.panels(
        len(shown), 2 if len(shown) == 4 else 3, size, sharex=True, sharey=True
    )
    for ax, (label, rows) in zip(axes, shown, strict=True):
        y = [names.index(name) for name in rows[key].fillna("(not swept)")]
        style.draw_dots(ax, y, rows, what.column)
        style.name_rows(ax, names)
        style.finish(ax, what.label, "")
        ax.set_title(style.wrapped(label, 42), fontsize=10)
        ax.tick_params(labelbottom=True)
    _scale_dots(axes, points, what)
    part = style.first_of(len(shown), len(series), "panels")
    figure.suptitle(style.plain(f"By {key_name(key)} (lines: 95% intervals{part})"), fontsize=11)
    return figure


def _listed_figure(records: Records, points: pd.DataFrame, what: Plotted) -> Figure:
    """Return a figure for a listed sweep: a row for each point, and a marker for each condition."""
    points = points.assign(row=[records.swept_text(p) or "not swept" for p in points["point"]])
    names, groups = list(points["row"].unique()), points.groupby("condition", sort=False)
    shown = names[:_MOST_ROWS]
    figure, (ax,) = style.panels(1, size=(9, 2 + len(shown) * (0.2 + 0.06 * min(len(groups), 12))))
    for look, (label, rows) in enumerate(groups):
        rows = rows[rows["row"].isin(shown)]
        offset = 0.7 * ((look + 0.5) / len(groups) - 0.5)
        y = np.array([shown.index(name) for name in rows["row"]]) + offset
        style.draw_dots(ax, y, rows, what.column, look, label)
    _scale_dots([ax], points, what)
    style.name_rows(ax, [name.replace(", ", "\n") for name in shown])
    part = style.first_of(len(shown), len(names), "points")
    style.finish(ax, what.label, "", f"{records.title}\n(lines: 95% intervals{part})")
    style.legend(figure, ax)
    return figure


def heat_map_figure(records: Records) -> Figure | None:
    """Return a heat map of regret for each condition swept over exactly two keys, or None."""
    points = records.named(records.whole_rows())
    grids = []
    for name, rows in points.groupby("condition", sort=False):
        swept = [records.conditions[point]["swept"] for point in rows["point"]]
        keys = [key for key in records.swept_keys if any(key in each for each in swept)]
        is_grid = not records.conditions[rows["point"].iloc[0]]["listed"]
        if is_grid and len(keys) == 2 and len(whole := rows[[len(each) == 2 for each in swept]]):
            grids.append((name, whole.pivot(index=keys[0], columns=keys[1], values=REGRET.column)))
    if not grids:
        return None
    figure, axes = style.panels(len(grids[:_MOST_PANELS]), size=(4.8, 3.8))
    for ax, (name, grid) in zip(axes, grids, strict=False):
        _draw_grid(ax, grid, name)
        figure.colorbar(ax.images[0], ax=ax, label=REGRET.label)
    if part := style.first_of(len(axes), len(grids), "conditions"):
        figure.suptitle(f"{REGRET.label}{part}", fontsize=11)
    return figure


def _draw_grid(ax: Axes, grid: pd.DataFrame, title: str) -> None:
    """Draw a table of regret as a heat map, with the numbers in the cells if they are few."""
    image = ax.imshow(grid, cmap="viridis", origin="lower", aspect="auto")
    for axis, values in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        shown = range(0, len(values), -(-len(values) // 10))
        axis.set_ticks(shown, [style.plain(_text(values[index])) for index in shown])
    if grid.size <= 64:
        for (row, column), value in np.ndenumerate(grid):
            colour = "white" if float(np.asarray(image.norm(value))) < 0.6 else "black"
            ax.text(column, row, f"{value:.3g}", ha="center", va="center", color=colour, fontsize=8)
    x, y = (style.capitalised(key_name(each.name)) for each in (grid.columns, grid.index))
    style.finish(ax, x, y, title)
    ax.grid(False)
