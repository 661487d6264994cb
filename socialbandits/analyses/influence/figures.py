"""Causal influence against centrality."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.analyses.influence.centrality import CENTRALITIES
from socialbandits.results.report import style

_RINGS = (("o", 4), ("s", 3), ("D", 0))  # for the most influential


def draw_influence(ax: Axes, table: pd.DataFrame, centrality: str, correlation: float) -> None:
    """Draw each agent's effect against one centrality, and ring the three that rank first."""
    x, colour = table[centrality], style.COLOURS[1]
    ax.axhline(0, color="#999999", linewidth=0.8)
    ax.vlines(x, table["effect_low"], table["effect_high"], colour, alpha=0.3, linewidth=1)
    ax.plot(x, table["effect"], "o", color=colour, markersize=4)
    # A name beside a point could be read as its neighbour's, so the legend holds the names.
    for (marker, tint), (_, row) in zip(_RINGS, table.iterrows(), strict=False):
        look: Any = {"color": style.COLOURS[tint], "markerfacecolor": "none", "markersize": 11}
        label = f"agent {style.shortened(row['label'], 30)} (rank {row['rank']})"
        ax.plot(row[centrality], row["effect"], marker, label=style.plain(label), **look)
    if centrality == "followers":
        style.whole_ticks(ax.xaxis)
    else:
        ax.locator_params("x", nbins=5)
    title = "" if pd.isna(correlation) else f"Rank correlation {correlation:.2f}"
    style.finish(
        ax,
        centrality.capitalize().replace("Pager", "PageR"),
        "Change in the others’ mean regret",
        title,
    )


def influence_figure(table: pd.DataFrame, predictors: pd.DataFrame, title: str) -> Figure:
    """Draw influence against centrality, with a panel for each kind."""
    figure, axes = style.panels(len(CENTRALITIES), size=(3.8, 3.6), sharey=True)
    for ax, name, correlation in zip(axes, CENTRALITIES, predictors["correlation"], strict=True):
        draw_influence(ax, table, name, correlation)
        ax.label_outer()
    figure.suptitle(style.plain(f"{title} (simultaneous 95% intervals)"), fontsize=11)
    style.legend(figure, axes[0])
    return figure
