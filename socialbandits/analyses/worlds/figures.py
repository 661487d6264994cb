"""Parallel worlds: whether the same agents win, and what their success goes with."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from socialbandits.analyses.worlds.tables import ARRIVAL_ROUND
from socialbandits.results.report import style
from socialbandits.study.records import Records

_NAMES = {"followers_at_start": "Followers at the start", ARRIVAL_ROUND: "Round of arrival"}


def draw_shares(ax: Axes, rows: pd.DataFrame, trait: str, title: str) -> None:
    """Draw each agent's share of all follows in every world against a trait, for one condition."""
    if trait == "group":
        places, names = pd.factorize(rows["group"])
        members = rows.groupby(["world_number", "group"])["group"]
        x = places + 0.6 * ((members.cumcount() + 0.5) / members.transform("size") - 0.5).to_numpy()
        ax.set_xlim(-0.5, len(names) - 0.5)
        ax.set_xticks(range(len(names)), map(style.plain, names))
    else:
        x = rows[trait].to_numpy()
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=trait in _NAMES, min_n_ticks=1))
    shares = rows["share_of_follows"].to_numpy().reshape(rows["world_number"].nunique(), -1)
    x, colour = x[: shares.shape[1]], style.COLOURS[1]
    ax.vlines(x, shares.min(axis=0), shares.max(axis=0), colour, alpha=0.25, linewidth=0.8)
    worlds: Any = {"color": colour, "markersize": 3, "alpha": 0.55, "markeredgewidth": 0}
    ax.plot(np.tile(x, len(shares)), shares.ravel(), "o", label="in one world", **worlds)
    ax.plot(x, shares.mean(axis=0), "_", color="black", label="the agent’s mean")
    style.in_percent(ax.yaxis)
    name = _NAMES.get(trait, trait)
    style.finish(ax, name, "Share of all follows")
    ax.set_title(style.panel_title(title), fontsize=9)


def shares_figure(records: Records, points: list[int], trait: str) -> Figure:
    """Draw shares of all follows against a trait, with a panel for each condition."""
    figure, axes = style.panels(len(points), 4, size=(3.2, 3.0), sharey=True)
    for place, (ax, point) in enumerate(zip(axes, points, strict=True)):
        draw_shares(ax, records.rows("shares", point), trait, records.in_words(point))
        ax.set_ylabel("" if place % 4 else ax.get_ylabel())
    figure.suptitle("Each agent in every world of start 0", fontsize=11)
    style.legend(figure, axes[0])
    return figure


def worlds_figure(records: Records) -> Figure:
    """Draw how often the same agent leads, and unpredictability, in each condition."""
    table = records.tables["worlds"]
    figure, axes = style.panels(2, size=(4.8, 1.6 + 0.22 * len(table)), sharey=True)
    for ax, name in zip(axes, ("same_leader", "unpredictability"), strict=True):
        style.draw_dots(ax, table["point"], table, name)
        style.finish(ax, name.replace("_", " ").capitalize(), "")
    axes[0].plot(table["chance"], table["point"], "|", color="black", label="chance", markersize=9)
    for ax in axes:
        style.in_percent(ax.xaxis)
        ax.set_xlim(left=min(0, ax.get_xlim()[0]))
    style.name_rows(axes[0], [records.in_words(point) for point in table["point"]])
    figure.suptitle("Would it happen again? (95% intervals over starts)", fontsize=11)
    style.legend(figure, axes[0])
    return figure
