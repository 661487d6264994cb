"""Draws how a network sorts itself by taste."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from socialbandits.core.graph import natural_key
from socialbandits.results.report import style
from socialbandits.study.figures.networks import (
    arcs_at,
    follower_sizes,
    lay_out,
    point_at,
    square_panels,
)
from socialbandits.study.figures.series import dots_figure
from socialbandits.study.records import Records

_MOST_PANELS, _MOST_NAMED = 12, 20


def homophily_figure(records: Records) -> Figure:
    """Return a figure of homophily by round, beside the null model's; or as dots if none moves."""
    table, conditions = records.tables["homophily"], records.conditions
    by_point = dict(list(table.groupby("point")))
    nulls = {each["null"] for each in conditions}
    moving = [x for x, rows in by_point.items() if len(rows) > 1 and x not in nulls]
    if not moving:
        return dots_figure(
            records,
            table.drop_duplicates("point", keep="last"),
            ["homophily", "homophily_by_chance"],
        )
    shown = moving[:_MOST_PANELS]
    size = (7, 4.2) if len(shown) == 1 else (3.4, 2.6)
    figure, axes = style.panels(len(shown), 2 if len(shown) == 4 else 3, size, sharey=True)
    for ax, point in zip(axes, shown, strict=True):
        style.draw_estimate(ax, "homophily", 1, by_point[point], "homophily")
        if (null := conditions[point]["null"]) is not None:
            style.draw_estimate(ax, "in its null model", 2, by_point[null], "homophily")
        style.draw_estimate(ax, "by chance", 0, by_point[point], "homophily_by_chance")
        ax.lines[-1].set(linestyle=":", linewidth=1)
        is_first = ax.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        style.finish(ax, "Round", "Share of arcs between the like" if is_first else "")
        ax.set_title(style.panel_title(records.in_words(point)), fontsize=9)
    axes[0].set_ylim(0, 1.02)
    part = style.first_of(len(shown), len(moving), "points")
    figure.suptitle(f"How the network sorts itself (bands: 95% intervals{part})", fontsize=11)
    style.legend(figure, *axes)
    return figure


def camps_figure(records: Records, points: list[int]) -> Figure:
    """Return a figure of run 0's last network for each point, with agents coloured by side."""
    nodes = [records.rows("example_nodes", point) for point in points]
    names = sorted({side for each in nodes for side in each["side"]}, key=natural_key)
    colours = dict(zip(names, style.arm_colours(len(names)), strict=True))
    figure, axes = square_panels(len(points), 3.3)
    for ax, point, own in zip(axes, points, nodes, strict=True):
        _draw_camps(ax, own, arcs_at(records, point, np.inf), colours)
        ax.set_title(style.panel_title(records.in_words(point)), fontsize=9)
    keys = [Line2D([], [], color=colours[name], marker="o", linestyle="") for name in names]
    keys, labels = keys[:_MOST_NAMED], list(map(style.plain, names[:_MOST_NAMED]))
    options: Any = {"frameon": False, "fontsize": 8, "ncols": min(6, len(keys) + 1)}
    across = Line2D([], [], color="black", linewidth=0.8)
    figure.legend(
        [*keys, across], [*labels, "an arc across"], loc="outside lower center", **options
    )
    figure.suptitle("Run 0 after the last round. Agents are sized by followers.", fontsize=10)
    return figure


def _draw_camps(ax: Axes, nodes: pd.DataFrame, arcs: np.ndarray, colours: dict[str, str]) -> None:
    """Draw a network with arcs in the colour of their side, or black across, and name leaders."""
    sides, places = nodes["side"].to_numpy(), lay_out(len(nodes), arcs)
    tints, alpha = [colours[side] for side in sides], np.clip(60 / max(1, len(arcs)), 0.05, 0.6)
    lines = [tints[one] if sides[one] == sides[other] else "black" for one, other in arcs]
    ax.add_collection(LineCollection(list(places[arcs]), colors=lines, linewidths=0.6, alpha=alpha))
    sizes = follower_sizes(len(nodes), arcs).clip(max=250)
    ax.scatter(
        places[:, 0], places[:, 1], c=tints, s=sizes, edgecolors="white", linewidths=0.5, zorder=2
    )
    led = nodes[nodes["side_leader"] >= 0].drop_duplicates("side")
    leaders = led["side_leader"].to_numpy(int)
    for rank, place in enumerate(np.argsort(places[leaders, 0])[:4]):
        leader, side = leaders[place], led["side"].iloc[place]
        text = (
            f"{style.shortened(nodes['label'].iloc[leader], 12)} leads {style.shortened(side, 16)}"
        )
        corner = np.array([(-0.65, 1.2), (0.65, -1.2), (0.65, 1.2), (-0.65, -1.2)][rank])
        point_at(ax, text, places[leader], corner, color=colours[side], size=8)
    ax.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal")
    ax.set_axis_off()
