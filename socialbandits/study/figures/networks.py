"""Draws run 0's network, still or animated."""

from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from socialbandits.results.report import style
from socialbandits.results.report.fonts import lend_fonts, without_glyph_warnings
from socialbandits.study.records import Records

MOST_LABELLED = 40
_GAP = 2  # the places left empty between two sides of a ring


def lay_out(agents: int, arcs: np.ndarray) -> np.ndarray:
    """Return each agent's position in a drawing. Rings, paths and cliques lie on a circle."""
    graph = nx.empty_graph(agents)
    graph.add_edges_from(arcs.tolist())
    on_ring = all((u - v) % agents in (1, agents - 1) for u, v in graph.edges)
    if on_ring or nx.density(graph) == 1:
        return np.array(list(nx.circular_layout(graph).values()))
    return np.array(list(nx.spring_layout(graph, k=1.5 / agents**0.5, seed=0).values()))


def ring_of_sides(sides: np.ndarray) -> np.ndarray:
    """Return each agent's position on a circle, where those of one side sit together."""
    kinds, kind = np.unique(sides, return_inverse=True)
    steps = kind.argsort(kind="stable").argsort() + _GAP * kind + (_GAP + 1) / 2
    angles = np.pi / 2 + 2 * np.pi * steps / (len(sides) + _GAP * len(kinds))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def follower_sizes(agents: int, arcs: np.ndarray) -> np.ndarray:
    """Return each agent's marker area, which grows in proportion to its followers."""
    return (12 + 9 * np.bincount(arcs[:, 1], minlength=agents)) * min(1.0, 60 / agents) ** 0.5


def draw_network(
    ax: Axes, positions: np.ndarray, arcs: np.ndarray, directed: bool, **nodes: Any
) -> PathCollection:
    """Draw arcs and agents at their positions, and return the markers, styled by `nodes`."""
    lines = positions[arcs if directed else arcs[arcs[:, 0] < arcs[:, 1]]]
    alpha = float(np.clip(60 / max(1, len(lines)), 0.12, 0.7))
    ax.add_collection(LineCollection(list(lines), colors="#555555", linewidths=0.6, alpha=alpha))
    if directed and 0 < len(lines) <= 400:
        start, step = lines[:, 0], lines[:, 1] - lines[:, 0]
        arrows: Any = {
            "angles": "xy",
            "scale_units": "xy",
            "scale": 1,
            "width": 0.002,
            "headwidth": 9,
        }
        ax.quiver(*start.T, *(0.7 * step).T, **arrows, headlength=10, color="#555555", alpha=alpha)
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal", xticks=[], yticks=[])
    ax.set_axis_off()
    return ax.scatter(*positions.T, edgecolors="white", linewidths=0.5, zorder=2, **nodes)


def arm_legend(figure: Figure, labels: dict[int, str], arms: int) -> None:
    """Add a legend of these arms' colours below the figure."""
    colours = style.arm_colours(arms)
    dots = [Line2D([], [], color=colours[arm], marker="o", linestyle="") for arm in labels]
    options = {"frameon": False, "fontsize": 8, "ncols": min(5, len(dots)), "columnspacing": 0.8}
    figure.legend(dots, list(labels.values()), loc="outside lower center", **options)


def arcs_at(records: Records, point: int, round_: float) -> np.ndarray:
    """Return run 0's arcs, [arc, end], at round 0, at a snapshot, or at the end (infinity)."""
    arcs, condition = records.rows("example_arcs", point), records.conditions[point]
    stored_round = min(round_, condition["rounds"]) if condition["arcs_move"] else 0
    arcs = arcs[arcs["round"] == stored_round]
    return arcs[["watcher", "watched"]].to_numpy(int)


def most_followed(followers: np.ndarray, most: int) -> list[int]:
    """Return up to `most` agents with the most followers, leaving out any tie at the cut."""
    order = np.argsort(-followers, kind="stable")
    cut = followers[order[most]] if len(order) > most else 0
    return [agent for agent in order[:most].tolist() if followers[agent] > cut]


def square_panels(count: int, side: float) -> tuple[Figure, list[Axes]]:
    """Return a figure with so many square panels of `side` inches, and their axes."""
    return style.panels(count, 4 if count in (4, 7, 8) or count > 9 else 3, (side, side))


def regret_scale(figure: Figure, axes: list[Axes], regret: np.ndarray, label: str) -> Normalize:
    """Add one colour bar of regret for all the panels, and return its scale.

    A scale for each panel would paint noise as if it were a pattern.
    """
    low, high = regret.min(), np.quantile(regret, 0.98, method="higher")
    scale = Normalize(min(low, 0.9 * high), max(high, 1e-9))
    extend = "max" if regret.max() > high else "neither"
    figure.colorbar(ScalarMappable(scale), ax=axes, shrink=0.6, label=label, extend=extend)
    return scale


def _mean_regrets(records: Records, point: int) -> np.ndarray:
    """Return each agent's mean regret over runs; its group's, if its seat differs between runs."""
    nodes = records.rows("example_nodes", point)
    if nodes["over_all_runs"].iloc[0]:
        return nodes["regret"].to_numpy()
    return records.rows("summary", point).set_index("group")["regret"][nodes["group"]].to_numpy()


def networks_figure(records: Records, points: list[int], wanted: int) -> Figure:
    """Return a figure of each point's network, coloured by regret, out of `wanted` conditions."""
    figure, axes = square_panels(len(points), 3.2)
    regrets = [_mean_regrets(records, point) for point in points]
    scale = regret_scale(figure, axes, np.concatenate(regrets), "Mean regret over all runs")
    for ax, point, regret in zip(axes, points, regrets, strict=True):
        nodes, arcs = records.rows("example_nodes", point), arcs_at(records, point, np.inf)
        positions, directed = lay_out(len(nodes), arcs), records.conditions[point]["directed"]
        size = min(90, 3000 / len(nodes))
        draw_network(ax, positions, arcs, directed, c=regret, s=size, norm=scale)
        if len(nodes) <= MOST_LABELLED:
            _name_nodes(ax, positions, nodes["label"].tolist())
        unit = "agent" if nodes["over_all_runs"].iloc[0] else "group"
        which = f"mean {regret.mean():.4g}, coloured by {unit}"
        ax.set_title(f"{style.panel_title(records.in_words(point))}\n{which}", fontsize=9)
    if len(points) < wanted:
        figure.suptitle(f"{len(points)} of {wanted:,} conditions", fontsize=11)
    return figure


def _name_nodes(ax: Axes, positions: np.ndarray, labels: list[str]) -> None:
    """Write each label that is not a number on the emptiest side of its node."""
    turns = np.pi * (0.5 + np.arange(8) / 4)
    sides, taken = np.column_stack([0.24 * np.cos(turns), 0.17 * np.sin(turns)]), list(positions)
    for label, place in zip(labels, positions, strict=True):
        if label.isdigit():
            continue
        others = np.array([each for each in taken if (each != place).any()]).reshape(-1, 2)
        gaps = np.linalg.norm(((place + sides)[:, None] - others) * (0.5, 1), axis=2)
        taken.append(place + sides[gaps.min(axis=1, initial=0.4).argmax()])
        point_at(ax, style.shortened(label, 20), place, taken[-1], size=7)


def point_at(ax: Axes, text: str, node: Any, place: Any, **look: Any) -> None:
    """Write text at `place`, with a line to `node` that lies beneath all nodes and names."""
    line = {"arrowstyle": "-", "linewidth": 0.6, "shrinkA": 0, "color": look.get("color", "black")}
    ax.annotate("", tuple(node), tuple(place), arrowprops=line, zorder=1.5)
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9, "pad": 0.5}
    ax.text(place[0], place[1], style.plain(text), ha="center", va="center", bbox=box, **look)


def save_animation(records: Records, point: int, path: Path) -> None:
    """Write a GIF of run 0, with each agent coloured by the arm that it lately played most."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    condition, frames = records.conditions[point], records.rows("example_frames", point)
    positions = lay_out(condition["agents"], arcs_at(records, point, np.inf))
    colours = style.arm_colours(condition["arms"])
    figure, (ax,) = style.panels(1, size=(5, 5))
    played = np.unique(frames["arm"][frames["arm"] >= 0])[:20]
    arm_legend(figure, {arm: f"arm {arm}" for arm in played}, len(colours))
    colours = [*colours, "white"]  # the last, −1, is for one who has not played
    canvas, images = FigureCanvasAgg(figure), []
    for round_, frame in frames.groupby("round"):
        ax.clear()
        arcs = arcs_at(records, point, round_)
        nodes = {"c": [colours[arm] for arm in frame["arm"]], "s": follower_sizes(len(frame), arcs)}
        draw_network(ax, positions, arcs, condition["directed"], **nodes)
        ax.set_title(style.plain(f"{records.in_words(point)}: round {round_:,}"), fontsize=10)
        lend_fonts(figure)
        with without_glyph_warnings():
            canvas.draw()
        figure.set_layout_engine("none")
        images.append(
            Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB").quantize(64, 2)
        )
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=400, loop=0)
