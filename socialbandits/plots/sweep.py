"""Regret against swept values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.analysis.records import Records
from socialbandits.plots import style
from socialbandits.world.groups import ALL

_MOST_PANELS, _MOST_ROWS = 12, 24


def _points(records: Records) -> pd.DataFrame:
    summary = records.tables["summary"]
    return records.named(summary[summary["group"] == ALL])


def line_figure(records: Records) -> Figure:
    """Against the key with the most values; conditions without that key are level lines."""
    points, keys = _points(records), records.swept_keys
    if any(each.get("listed") for each in records.conditions):
        return _listed_figure(records, points)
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
        style.draw_dots(ax, y, rows, "compared_regret")
        if style.spans_far(rows["compared_regret"], 10):
            style.log_axis(ax, "x")
        style.name_rows(ax, names)
        style.finish(ax, "Mean regret of learners (95% interval)", "", label)
    return figure


def _listed_figure(records: Records, points: pd.DataFrame) -> Figure:
    """For a list of points: a row for each, and a marker for each condition."""
    points = points.assign(row=[records.swept_text(p) or "not swept" for p in points["point"]])
    names, groups = list(points["row"].unique()), points.groupby("condition", sort=False)
    shown = names[:_MOST_ROWS]
    figure, (ax,) = style.panels(1, size=(9, 2 + len(shown) * (0.2 + 0.06 * min(len(groups), 12))))
    for look, (label, rows) in enumerate(groups):
        rows = rows[rows["row"].isin(shown)]
        y = np.array([shown.index(name) for name in rows["row"]]) + 0.7 * (
            (look + 0.5) / len(groups) - 0.5
        )
        style.draw_dots(ax, y, rows, "compared_regret", look, label)
    if is_log := style.spans_far(points["compared_regret"], 10):
        style.log_axis(ax, "x")
    style.name_rows(ax, [name.replace(", ", "\n") for name in shown])
    part = f"; the first {len(shown)} of {len(names):,} points" if shown != names else ""
    x = f"Mean regret of learners ({'log scale; ' * is_log}95% intervals{part})"
    style.finish(ax, x, "", records.title)
    style.legend(figure, ax)
    return figure


def heat_map_figure(records: Records) -> Figure | None:
    """For conditions swept over exactly two keys, of their points that have both."""
    points = _points(records)
    grids = []
    for name, rows in points.groupby("condition", sort=False):
        swept = [records.conditions[point]["swept"] for point in rows["point"]]
        keys = [key for key in records.swept_keys if any(key in each for each in swept)]
        is_grid = not records.conditions[rows["point"].iloc[0]].get("listed")
        if is_grid and len(keys) == 2 and len(whole := rows[[len(each) == 2 for each in swept]]):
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
