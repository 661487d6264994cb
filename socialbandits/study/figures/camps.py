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
    ring_of_sides,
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
        style.draw_estimate(ax, "in the condition", 1, by_point[point], "homophily")
        if (null := conditions[point]["null"]) is not None:
            style.draw_estimate(ax, "in its null model", 2, by_point[null], "homophily")
        style.draw_estimate(ax, "by chance", 0, by_point[point], "homophily_by_chance")
        ax.lines[-1].set(linestyle=":", linewidth=1)
        is_first = ax.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        style.finish(ax, "Round", "Homophily" if is_first else "")
        ax.set_title(style.panel_title(records.in_words(point)), fontsize=9)
    axes[0].set_ylim(0, 1.02)
    part = style.first_of(len(shown), len(moving), "points")
    figure.suptitle(f"How the network sorts itself (bands: 95% intervals{part})", fontsize=11)
    style.legend(figure, *axes)
    return figure


def camps_figure(records: Records, points: list[int]) -> Figure:
    """Return a figure of run 0's last network for each point, with agents coloured by side."""
    nodes = [records.rows("example_nodes", point) for point in points]
    names = sorted(
        {side for each in nodes for side in each["side"]},
        key=lambda x: (x[0] != "c", natural_key(x)),
    )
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
    figure.suptitle(
        "Run 0 after the last round. Agents are sized by followers, and leaders are ringed.",
        fontsize=10,
    )
    return figure


def _draw_camps(ax: Axes, nodes: pd.DataFrame, arcs: np.ndarray, colours: dict[str, str]) -> None:
    """Draw a network on a circle, side by side, with arcs in their side's colour or else black."""
    sides = nodes["side"].to_numpy()
    places, tints = ring_of_sides(sides), [colours[side] for side in sides]
    lines = [tints[one] if sides[one] == sides[other] else "black" for one, other in arcs]
    alpha = np.clip(70 / max(1, len(arcs)), 0.03, 0.6)
    ax.add_collection(LineCollection(list(places[arcs]), colors=lines, linewidths=0.6, alpha=alpha))
    sizes = 0.6 * follower_sizes(len(nodes), arcs).clip(max=300)
    ax.scatter(
        places[:, 0], places[:, 1], sizes, tints, edgecolors="white", linewidths=0.4, zorder=2
    )
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    if "leads_camps" in nodes:
        leads, (x, y) = nodes["leads_camps"].fillna("").to_numpy() != "", places.T
        ax.scatter(x[leads], y[leads], 1.6 * sizes[leads] + 40, "none", edgecolors="black")
        ax.set_xlabel(_leaders_in_words(nodes[leads]), fontsize=8)


def _leaders_in_words(leaders: pd.DataFrame) -> str:
    """Return a line on who leads each of the first few camps."""
    lines = []
    for camps, labels in leaders.groupby("leads_camps")["label"]:
        names = [style.shortened(label, 14) for label in labels]
        who = " and ".join(names) if len(names) < 3 else f"{len(names)} who tie"
        lines.append(style.plain(f"camp {style.shortened(str(camps), 20)} is led by {who}"))
    return "\n".join(lines[:4])
