"""The ties that were found in each game, and the evidence for every pair."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from scipy.special import ndtri

from socialbandits.results.report import style
from socialbandits.study.figures.networks import lay_out

if TYPE_CHECKING:
    import networkx as nx

_MOST_LABELLED = 60


def draw_ties(ax: Axes, graph: "nx.DiGraph", title: str) -> None:
    """Draw one game's players on a circle, with an arrow to whomever each follows."""
    places = dict(zip(graph, lay_out(len(graph), np.zeros((0, 2), int)), strict=True))
    for watcher, watched, weight in graph.edges(data="weight"):
        look: Any = {
            "shrinkA": 7,
            "shrinkB": 7,
            "linewidth": min(4.0, 0.5 + weight),
            "color": style.COLOURS[1],
            "alpha": 0.8,
        }
        shape: Any = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.12", "mutation_scale": 13}
        ax.add_patch(FancyArrowPatch(places[watcher], places[watched], **look, **shape))
    withheld = {label for label, is_withheld in graph.nodes(data="no_verdict") if is_withheld}
    for label, (x, y) in places.items():
        is_person = graph.nodes[label]["is_person"]
        size, colour = min(9, 60 / len(graph) ** 0.5), "black" if is_person else style.COLOURS[2]
        face = "white" if label in withheld else colour
        ax.plot(x, y, "o" if is_person else "s", color=colour, mfc=face, markersize=size)
        if len(graph) <= _MOST_LABELLED:
            side = "center" if abs(x) < 0.2 else "left" if x > 0 else "right"
            text = style.plain(style.shortened(label, 12))
            ax.annotate(
                text,
                (x, y),
                (9 * x, 12 * y),
                textcoords="offset points",
                ha=side,
                va="center",
                size=8,
            )
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.3, 1.3), aspect="equal")
    title = style.wrapped(title, 36)
    if withheld:
        title += "\nno verdict for ○: older choices matter"
    ax.set_title(title, fontsize=10)
    ax.set_axis_off()


def ties_figure(graphs: "dict[str, nx.DiGraph]") -> Figure:
    """Draw the ties that were found, with a panel for each game."""
    side = (3.4 if len(graphs) <= 4 else 2.5) if max(map(len, graphs.values())) <= 16 else 5.5
    columns = 2 if len(graphs) == 4 else 3 if len(graphs) <= 9 else 4
    figure, axes = style.panels(len(graphs), columns, (side * 1.1, side))
    for ax, (game, graph) in zip(axes, graphs.items(), strict=True):
        draw_ties(ax, graph, f"Game {game}")
    return figure


def evidence_figure(table: pd.DataFrame, fdr: float) -> Figure:
    """Draw every pair's z, from the highest down. Pairs with no verdict get their own panel."""
    ranked = table.sort_values("z", ascending=False)
    parts = [rows for _, rows in ranked.groupby(ranked["q"].isna())]
    figure, axes = style.panels(len(parts), size=(7 if len(parts) == 1 else 4.6, 4.2), sharey=True)
    for ax, rows in zip(axes, parts, strict=True):
        ranks, title = np.arange(1, len(rows) + 1), ""
        if rows["q"].isna().all():
            ax.plot(ranks, rows["z"], "o", color="#777777", markerfacecolor="none", markersize=4)
            title = "no verdict: others’ older choices matter"
        else:
            _draw_verdicts(ax, rows, fdr)
            style.legend(figure, ax)
        style.whole_ticks(ax.xaxis)
        if len(rows) > 100:
            style.log_axis(ax, "x")
        label = "z: the weight over its standard error" if ax is axes[0] else ""
        style.finish(ax, "Ordered pairs, from the strongest", label, title)
    return figure


def _draw_verdicts(ax: Axes, rows: pd.DataFrame, fdr: float) -> None:
    """Draw ranked pairs beside what chance gives and what a tie needs."""
    ranks = np.arange(1, len(rows) + 1)
    for is_tie, look, label in ((True, 4, "a tie"), (False, 1, "inconclusive")):
        if (chosen := rows["is_tie"].to_numpy() == is_tie).any():
            dots: Any = {"color": style.COLOURS[look], "markersize": 4, "label": label}
            ax.plot(ranks[chosen], rows["z"][chosen], "o", **dots)
    by_chance, needed = (-ndtri(share / len(rows)) for share in (ranks - 0.5, fdr * ranks))
    ax.plot(ranks, by_chance, color="#999999", label="what chance would give")
    ax.plot(ranks, needed, "--", color="black", label="the threshold for a tie, by rank")
