"""The ties that were found in each game, as a network."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from socialbandits.plots import style
from socialbandits.plots.networks import lay_out

if TYPE_CHECKING:
    import networkx as nx

_MOST_LABELLED = 60


def draw_ties(ax: Axes, graph: "nx.DiGraph", title: str) -> None:
    """Players lie on a circle, and an arrow points at whom they follow."""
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
    for label, (x, y) in places.items():
        is_person = graph.nodes[label]["is_person"]
        size, colour = min(9, 60 / len(graph) ** 0.5), "black" if is_person else style.COLOURS[2]
        ax.plot(x, y, "o" if is_person else "s", color=colour, markersize=size)
        if len(graph) <= _MOST_LABELLED:
            side = "center" if abs(x) < 0.2 else "left" if x > 0 else "right"
            text = style.plain(label if len(label) <= 12 else f"{label[:5]}…{label[-6:]}")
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
    ax.set_title(style.wrapped(title, 36), fontsize=10)
    ax.set_axis_off()


def ties_figure(graphs: "dict[str, nx.DiGraph]") -> Figure:
    side = 3.4 if max(map(len, graphs.values())) <= 16 else 5.5
    figure, axes = style.panels(len(graphs), size=(side * 1.1, side))
    for ax, (game, graph) in zip(axes, graphs.items(), strict=True):
        draw_ties(ax, graph, f"Game {game}")
    return figure
