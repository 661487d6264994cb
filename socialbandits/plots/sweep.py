"""Regret against swept values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.analysis.records import Records
from socialbandits.plots import style
from socialbandits.world.groups import ALL

_MOST_PANELS = 12


def _points(records: Records) -> pd.DataFrame:
    summary = records.tables["summary"]
    return records.named(summary[summary["group"] == ALL])


def line_figure(records: Records) -> Figure:
    """Against the key with the most values; conditions without that key are level lines."""
    points, keys = _points(records), records.swept_keys
    key = max(keys, key=lambda key: points[key].nunique())
    if not pd.api.types.is_numeric_dtype(points[key]):
        return _dot_figure(points, key, keys)
    figure, (ax,) = style.panels(1, size=(7, 4.6))
    swept = points["compared_regret"][points[key].notna()]
    for look, (label, rows) in enumerate(points.groupby(_series(points, key, keys), sort=False)):
        rows, shape = rows.sort_values(key), style.marker_style(look)
        x = rows[key].to_numpy()
        if rows[key].isna().all():
            rows, shape = rows.iloc[[0, 0]], style.line_style(look)
            x = np.array([points[key].min(), points[key].max()])
            if (level := rows["compared_regret"].iloc[0]) > 3 * swept.max():
                ax.plot([], [], label=style.plain(f"{label}: {level:.3g}, off the scale"), **shape)
                continue
        values = (rows[f"compared_regret{end}"] for end in ("", "_low", "_high"))
        style.draw_band(ax, x, *values, label, shape)  # type: ignore[call-arg]
    if style.spans_far(points[key].dropna(), 20):
        style.log_axis(ax, "x")
    if style.spans_far(swept):
        style.log_axis(ax, "y")
    style.finish(ax, key, "Mean regret of learners", f"{records.title}\n(bands: 95% intervals)")
    style.legend(figure, ax)
    return figure


def _series(points: pd.DataFrame, key: str, keys: list[str]) -> list[str]:
    others = [other for other in keys if other != key]
    return [
        ", ".join(
            [row["condition"], *(f"{k} = {_text(row[k])}" for k in others if pd.notna(row[k]))]
        )
        for _, row in points.iterrows()
    ]


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _dot_figure(points: pd.DataFrame, key: str, keys: list[str]) -> Figure:
    """For values that are names: a panel for each condition and a row for each name."""
    groups = list(points.groupby(_series(points, key, keys), sort=False))[:_MOST_PANELS]
    names = list(points[key].fillna("(not swept)").unique())
    figure, axes = style.panels(
        len(groups), 2 if len(groups) == 4 else 3, size=(3.8, 1.2 + 0.25 * len(names)), sharey=True
    )
    for ax, (label, rows) in zip(axes, groups, strict=True):
        y = [names.index(name) for name in rows[key].fillna("(not swept)")]
        ax.hlines(y, rows["compared_regret_low"], rows["compared_regret_high"], style.COLOURS[1])
        ax.plot(rows["compared_regret"], y, "o", color=style.COLOURS[1], markersize=4)
        if style.spans_far(rows["compared_regret"], 10):
            style.log_axis(ax, "x")
        ax.set_yticks(range(len(names)), map(style.plain, names))
        ax.set_ylim(len(names) - 0.5, -0.5)
        style.finish(ax, "Mean regret of learners (95% interval)", "", label)
    return figure


def heat_map_figure(records: Records) -> Figure | None:
    """For conditions swept over exactly two keys, of their points that have both."""
    points = _points(records)
    grids = []
    for name, rows in points.groupby("condition", sort=False):
        swept = [records.conditions[point]["swept"] for point in rows["point"]]
        keys = [key for key in records.swept_keys if any(key in each for each in swept)]
        if len(keys) == 2 and len(whole := rows[[len(each) == 2 for each in swept]]):
            grids.append(
                (name, whole.pivot(index=keys[0], columns=keys[1], values="compared_regret"))
            )
    if not grids:
        return None
    figure, axes = style.panels(len(grids[:_MOST_PANELS]), size=(4.8, 3.8))
    for ax, (name, grid) in zip(axes, grids, strict=False):
        _draw_grid(ax, grid, name)
        figure.colorbar(ax.images[0], ax=ax, label="Mean regret of learners")
    return figure


def _draw_grid(ax: Axes, grid: pd.DataFrame, title: str) -> None:
    image = ax.imshow(grid, cmap="viridis", origin="lower", aspect="auto")
    for axis, values in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        shown = range(0, len(values), -(-len(values) // 10))
        axis.set_ticks(shown, [style.plain(_text(values[index])) for index in shown])
    for (row, column), value in np.ndenumerate(grid) if grid.size <= 64 else ():
        colour = "white" if float(np.asarray(image.norm(value))) < 0.6 else "black"
        ax.text(column, row, f"{value:.3g}", ha="center", va="center", color=colour, fontsize=8)
    style.finish(ax, grid.columns.name, grid.index.name, title)
    ax.grid(False)
