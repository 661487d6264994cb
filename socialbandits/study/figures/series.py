"""Draws any measure with its interval for every condition: against rounds, or as dots."""

from collections.abc import Container, Sequence
from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.study.figures.regret import MOST_CURVES
from socialbandits.study.records import Records

_MOST_PANELS = 9
_MOST_DOTS = 48


def series_figure(
    records: Records,
    table: pd.DataFrame,
    name: str,
    y: str,
    x: str = "Round",
    is_share: bool = False,
) -> Figure:
    """Return a figure of the column `name` by round, with axes labelled `x` and `y`.

    Each point is a line. Many points are drawn in a panel for each condition.
    """
    rows = dict(list(table.groupby("point")))
    panels = _in_panels(records, list(rows))[:_MOST_PANELS]
    size = (7, 4.2) if len(panels) == 1 else (4.0, 3.0)
    figure, axes = style.panels(len(panels), 2 if len(panels) == 4 else 3, size, sharey=True)
    looks: dict[str, int] = {}
    for ax, (title, labels) in zip(axes, panels, strict=True):
        for point, label in labels.items():
            style.draw_estimate(ax, label, looks.setdefault(label, len(looks)), rows[point], name)
        style.finish(ax, x, y if ax.get_subplotspec().is_first_col() else "", title)  # type: ignore[union-attr]
        style.whole_ticks(ax.xaxis)
        if is_share:
            style.share_axis(ax)
    part = style.first_of(sum(len(labels) for _, labels in panels), len(rows), "points")
    figure.suptitle(style.plain(f"{y} (bands: 95% intervals{part})"), fontsize=11)
    if len(looks) <= MOST_CURVES:
        style.legend(figure, *axes)
    else:
        figure.set_figheight(figure.get_figheight() + 1.1 * ceil(len(axes) / 3))
        for ax in axes:
            style.legend(ax, fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.22))
    return figure


def _in_panels(records: Records, points: list[int]) -> list[tuple[str, dict[int, str]]]:
    """Return each panel's title, and the label of each of the points that it shows."""
    by_name: dict[str, dict[int, str]] = {}
    is_swept = len(points) > MOST_CURVES and records.swept_keys
    for point in points:
        name = records.conditions[point]["name"] if is_swept else ""
        label = (records.swept_text(point) or "not swept") if is_swept else records.in_words(point)
        by_name.setdefault(name, {})[point] = label
    return [
        (name, dict(list(labels.items())[part * MOST_CURVES :][:MOST_CURVES]))
        for name, labels in by_name.items()
        for part in range(ceil(len(labels) / MOST_CURVES))
    ]


def dots_figure(
    records: Records, table: pd.DataFrame, names: Sequence[str], shares: Container[str] = ()
) -> Figure:
    """Return a figure with a panel for each named column, and a dot and interval for each point."""
    rows = table.head(_MOST_DOTS)
    labels = [records.in_words(point) for point in rows["point"]]
    width = max(3.2, (2.6 * len(names) + min(70, max(map(len, labels))) / 14) / len(names))
    figure, axes = style.panels(
        len(names), len(names), (width, 1.6 + 0.22 * len(rows)), sharey=True
    )
    for ax, name in zip(axes, names, strict=True):
        style.draw_dots(ax, range(len(rows)), rows, name)
        style.finish(ax, name.replace("_", " "), "")
        if name in shares:
            style.in_percent(ax.xaxis)
    style.name_rows(axes[0], labels)
    part = style.first_of(len(rows), len(table), "points")
    figure.suptitle(f"Means, with 95% intervals{part}", fontsize=11)
    return figure
