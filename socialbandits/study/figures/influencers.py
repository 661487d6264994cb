"""Draws the figures of rewiring: who ends up followed, and how that came about."""

from collections import defaultdict
from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.study.figures.networks import (
    arcs_at,
    lay_out,
    most_followed,
    point_at,
    regret_scale,
    square_panels,
)
from socialbandits.study.records import Records

_NAMED = 3
_FEWEST_SHOWN = 0.05  # mean followers; a log axis has no 0


def ring_for(agents: int, arcs: np.ndarray) -> np.ndarray:
    """Return each agent's place on a circle, with those who are close in the graph side by side."""
    x, y = (lay_out(agents, arcs) if len(arcs) else np.zeros((agents, 2))).T
    angles = 2 * np.pi * np.arctan2(y, x).argsort(kind="stable").argsort() / agents
    return np.column_stack([np.cos(angles), np.sin(angles)])


def draw_ring(ax: Axes, ring: np.ndarray, arcs: np.ndarray, labels: Any, **colour: Any) -> None:
    """Draw a network on a circle, naming the most followed few and colouring the arcs to them."""
    followers = np.bincount(arcs[:, 1], minlength=len(ring))
    leaders = most_followed(followers, _NAMED)
    others = ring[arcs[~np.isin(arcs[:, 1], leaders)]]
    alpha = float(np.clip(25 / max(1, len(others)), 0.03, 0.5))
    ax.add_collection(LineCollection(list(others), colors="#555555", linewidths=0.5, alpha=alpha))
    taken: list[np.ndarray] = []
    for agent, tint in zip(leaders, (4, 1, 3), strict=False):
        fan = list(ring[arcs[arcs[:, 1] == agent]])
        look: Any = {"color": style.COLOURS[tint], "linewidth": 0.7}
        ax.add_collection(LineCollection(fan, alpha=min(0.7, 25 / len(fan)), **look))
        place = ring[agent] * (1.42, 1.26)
        while any((abs(place - other) < (0.6, 0.15)).all() for other in taken):
            place = place + np.array([0, np.copysign(0.16, place[1])])
        taken.append(place)
        text = f"{style.shortened(labels.iloc[agent], 12)} ({followers[agent]})"
        point_at(ax, text, ring[agent], place, color=look["color"], size=8)
    sizes = (10 + 240 * followers / len(ring)) * min(1.0, 80 / len(ring))
    ax.scatter(
        ring[:, 0], ring[:, 1], s=sizes, edgecolors="white", linewidths=0.4, zorder=2, **colour
    )
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    ax.set_axis_off()


def before_and_after_figure(records: Records, points: list[int]) -> Figure:
    """Return a figure of run 0's network before and after rewiring, for each of the points.

    Conditions that start alike share one panel of the start, and its places.
    """
    by_start = defaultdict(list)
    for point in points:
        labels = tuple(records.rows("example_nodes", point)["label"])
        by_start[labels, arcs_at(records, point, 0).tobytes()].append(point)
    count = len(points) + len(by_start)
    figure, axes = square_panels(count, 3.3)
    regrets = np.concatenate([records.rows("example_nodes", point)["regret"] for point in points])
    scale, panels = regret_scale(figure, axes, regrets, "Regret in run 0"), iter(axes)
    for number, sharing in enumerate(by_start.values(), 1):
        labels = records.rows("example_nodes", sharing[0])["label"]
        before = arcs_at(records, sharing[0], 0)
        ring = ring_for(len(labels), before)
        start = f"start {number}" if len(by_start) > 1 else "the start"
        draw_ring(ax := next(panels), ring, before, labels, c="#777777")
        ax.set_title(f"Before: {start}", fontsize=9, fontweight="bold")
        for point in sharing:
            regret = records.rows("example_nodes", point)["regret"]
            after = arcs_at(records, point, np.inf)
            draw_ring(ax := next(panels), ring, after, labels, c=regret, norm=scale)
            stage = f"After {start}" if len(by_start) > 1 else "After"
            ax.set_title(style.panel_title(f"{stage}: {records.in_words(point)}"), fontsize=9)
    figure.suptitle(
        "Run 0. Agents keep their places, and are sized by followers.\n"
        "Coloured lines lead to the most followed, who are named with their counts.",
        fontsize=10,
    )
    return figure


def followers_figure(records: Records, points: list[int]) -> Figure:
    """Return a figure of every agent's followers by round in run 0, with a panel for each point."""
    figure, axes = style.panels(
        len(points), 3 if len(points) in (5, 6) else 4, size=(3.4, 2.9), sharey=True
    )
    for ax, point in zip(axes, points, strict=True):
        arcs, nodes = records.rows("example_arcs", point), records.rows("example_nodes", point)
        style.finish(ax, "Round", "Followers in run 0")
        style.whole_ticks(ax.yaxis)
        ax.set_title(style.panel_title(records.in_words(point)), fontsize=9)
        if arcs.empty:
            ax.text(0.5, 0.5, "Nobody watches anyone", ha="center", transform=ax.transAxes)
            continue
        rounds = [0, *records.rows("example_frames", point)["round"].unique()]
        counts = pd.crosstab(arcs["round"], arcs["watched"]).reindex(rounds, fill_value=0)
        ax.plot(counts.index, counts.to_numpy(), color="#bbbbbb", linewidth=0.5)
        leaders = counts.columns[most_followed(counts.iloc[-1].to_numpy(), _NAMED)]
        for look, agent in enumerate(leaders, 1):
            label = style.plain(f"agent {nodes['label'].iloc[agent]}")
            ax.plot(counts.index, counts[agent], label=label, **style.line_style(look))
        if len(leaders):
            style.legend(ax)
    return figure


def emergence_figure(records: Records, shares: Container[str]) -> Figure:
    """Return a figure of each measure of followers by round. Those in `shares` are in percent."""
    table = records.tables["emergence"]
    measures = table["measure"].unique()
    figure, axes = style.panels(len(measures), size=(3.8, 3.2))
    for ax, measure in zip(axes, measures, strict=True):
        for point, rows in table[table["measure"] == measure].groupby("point"):
            style.draw_estimate(ax, records.in_words(point), point, rows, "value")
        style.finish(ax, "Round", measure.replace("_", " ").capitalize())
        if measure in shares:
            style.in_percent(ax.yaxis)
    figure.suptitle("How a following emerges (bands: 95% intervals)", fontsize=11)
    style.legend(figure, axes[0])
    return figure


def ranks_figure(records: Records) -> Figure:
    """Return a log–log figure of mean final followers against rank, beside Zipf's law."""
    table = records.tables["ranks"]
    figure, (ax,) = style.panels(1, size=(7.5, 4.6))
    for point, rows in table.groupby("point"):
        shown = rows[rows["followers"] > 0]
        look: Any = style.marker_style(point) | {"markevery": 0.08}
        ax.plot(
            shown["rank"], shown["followers"], label=style.plain(records.in_words(point)), **look
        )
    for agents in table.groupby("point")["rank"].max().unique():
        law: Any = {"color": "#999999", "linewidth": 5, "alpha": 0.4, "zorder": 1}
        ax.plot([1, agents], [agents, 1], label="Zipf’s law: agents ÷ rank", **law)
    ax.set(xscale="log", yscale="log")
    ax.set_ylim(max(_FEWEST_SHOWN, ax.get_ylim()[0]), 1.3 * table["rank"].max())
    style.log_axis(ax, "x")
    style.log_axis(ax, "y")
    style.finish(ax, "Rank by followers", "Mean final followers")
    style.legend(figure, ax)
    return figure
