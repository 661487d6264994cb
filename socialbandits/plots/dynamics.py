"""Followers and adoption over time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.plots import style
from socialbandits.storage.records import Records


def _draw(ax: Axes, records: Records, point: int, rows: pd.DataFrame, name: str) -> None:
    value, low, high = (rows[name + end] for end in ("", "_low", "_high"))
    style.draw_band(
        ax, rows["round"], value, low, high, records.label(point), style.line_style(point)
    )


def emergence_figure(records: Records) -> Figure:
    table = records.tables["emergence"]
    measures = table["measure"].unique()
    figure, axes = style.panels(len(measures), size=(3.8, 3.2))
    for ax, measure in zip(axes, measures, strict=True):
        for point, rows in table[table["measure"] == measure].groupby("point"):
            _draw(ax, records, point, rows, "value")
        style.finish(ax, "Round", measure.replace("_", " ").capitalize())
    figure.suptitle("How a following emerges (bands: 95% intervals)", fontsize=11)
    style.legend(figure, axes[0])
    return figure


def followers_figure(records: Records, points: list[int]) -> Figure:
    figure, axes = style.panels(len(points), 4, size=(3.4, 2.9), sharey=True)
    for ax, point in zip(axes, points, strict=True):
        arcs, labels = (
            records.rows("example_arcs", point),
            records.rows("example_nodes", point)["label"],
        )
        counts = pd.crosstab(arcs["round"], arcs["watched"])
        ax.plot(counts.index, counts.to_numpy(), color="#bbbbbb", linewidth=0.5)
        for look, agent in enumerate(counts.iloc[-1].nlargest(3).index, 1):
            label = style.plain(f"agent {labels.iloc[agent]}")
            ax.plot(counts.index, counts[agent], label=label, **style.line_style(look))
        style.finish(ax, "Round", "Followers in run 0", records.label(point))
        style.legend(ax)
    return figure


def ranks_figure(records: Records) -> Figure:
    figure, (ax,) = style.panels(1, size=(7, 4.2))
    for point, rows in records.tables["ranks"].groupby("point"):
        label = style.plain(records.label(point))
        ax.plot(rows["rank"], rows["followers"], label=label, **style.marker_style(point))
    style.log_axis(ax, "x")
    style.finish(ax, "Rank by followers", "Mean followers at the last round")
    style.legend(figure, ax)
    return figure


def adoption_figure(records: Records) -> Figure:
    predicted = records.points_in("prediction")
    figure, axes = style.panels(2 if predicted else 1, size=(4.8, 4.2))
    for point, rows in records.tables["adoption"].groupby("point"):
        _draw(axes[0], records, point, rows, "adopters")
    axes[0].set_ylim(0, 1.02)
    style.finish(axes[0], "Round", "Share of agents who are adopters", "Adoption (95% intervals)")
    for point in predicted:
        rows = records.rows("prediction", point)
        skill = rows.filter(like="gain") / np.array(rows[["baseline_brier"]])
        _draw(axes[1], records, point, skill.assign(round=rows["round"]), "gain")
    if predicted:
        title = "Foretelling a viral run, on held-out runs"
        style.finish(axes[1], "Adoption known at round", "Brier skill (0: the base rate)", title)
    style.legend(figure, axes[0])
    return figure
