"""A fit: which policy suits people, whether it plays like them, and whether it can be recovered."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.results.report import style

_CRITERIA = {"best_by_bic": "BIC", "best_by_aic": "AIC", "best_by_held_out": "held-out choices"}


def comparison_figure(table: pd.DataFrame) -> Figure:
    """Draw each policy's gap in BIC, and how many players it fits best."""
    size = (4.6, 1.3 + 0.45 * len(table))
    figure, (gaps, counts) = style.panels(2, size=size, sharey=True)
    ends = ["bic_gap", "bic_gap_low", "bic_gap_high"]
    rows = table.reindex(columns=ends).replace(np.inf, np.nan)
    style.draw_dots(gaps, rows.index, rows, "bic_gap")
    for place in rows.index[rows["bic_gap"].isna()]:
        gaps.annotate(
            "rules out a choice", (0, place), (6, 0), textcoords="offset points", va="center"
        )
    gaps.axvline(0, color="black", linewidth=0.8)
    style.finish(gaps, "BIC above the best policy’s, for a player (95% interval)", "")
    for place, (name, label) in enumerate(_CRITERIA.items()):
        objective, colour = table.index + 0.25 * (place - 1), style.COLOURS[place + 1]
        counts.barh(objective, table[name], 0.25, color=colour, label=f"by {label}")
    style.whole_ticks(counts.xaxis)
    style.finish(counts, "Players whom it fits best", "")
    style.name_rows(gaps, table["policy"].tolist())
    figure.legend(loc="outside lower right", ncols=3, frameon=False, fontsize=9)
    return figure


def draw_best_arm(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw people's share of the best arm over a band for one policy's fitted players."""
    rounds = (rows["first_round"] + rows["last_round"]) / 2
    style.draw_estimate(ax, "the fitted players", 1, rows.assign(round=rounds), "fitted")
    ax.plot(rounds, rows["people"], "o", color="black", markersize=4, label="the people")
    style.share_axis(ax)
    style.finish(ax, "Round", "Choices of the best arm", rows["policy"].iloc[0])


def best_arm_figure(table: pd.DataFrame, labels: list[str]) -> Figure:
    """Draw people's share of the best arm beside the fitted players', for each policy."""
    figure, axes = style.panels(len(labels), 4, size=(3.1, 2.9), sharey=True)
    for place, (ax, label) in enumerate(zip(axes, labels, strict=True)):
        draw_best_arm(ax, table[table["policy"] == label])
        ax.set_ylabel("" if place % 4 else ax.get_ylabel())
    style.legend(figure, axes[0])
    return figure


def estimates_figure(rows: pd.DataFrame, columns: dict[str, str]) -> Figure:
    """Draw every player's estimates under one policy, with a panel for each parameter."""
    across = len(columns) if len(columns) <= 4 else 3
    figure, axes = style.panels(len(columns), across, size=(11 / across, 2.7))
    for ax, (name, column) in zip(axes, columns.items(), strict=True):
        has_effect = [f"{name} has no effect" not in flags.split("; ") for flags in rows["flags"]]
        own = rows[has_effect].sort_values(column)
        places, colour = np.arange(1, len(own) + 1), style.COLOURS[1]
        ax.hlines(places, own[f"{column}_low"], own[f"{column}_high"], colour, alpha=0.35, lw=1)
        ax.plot(own[column], places, "o", color=colour, markersize=3.5 if len(own) < 60 else 1.5)
        style.whole_ticks(ax.yaxis)
        style.finish(ax, name, "Players, in order")
    figure.suptitle(style.plain(f"{rows['policy'].iloc[0]}: estimates and 95% intervals"), size=11)
    return figure


def recovery_figure(pairs: pd.DataFrame) -> Figure:
    """Draw recovered values against simulated ones, with a panel for each parameter."""
    groups = pairs.groupby(["policy", "parameter"], sort=False)
    figure, axes = style.panels(len(groups), 4, size=(2.9, 2.7))
    for ax, ((policy, name), own) in zip(axes, groups, strict=True):
        ax.plot(own["true"], own["estimate"], "o", color=style.COLOURS[1], markersize=3, alpha=0.5)
        ends = (
            own[["true", "estimate"]].to_numpy().min(),
            own[["true", "estimate"]].to_numpy().max(),
        )
        ax.plot(ends, ends, color="black", linewidth=0.8)
        style.finish(ax, "Simulated with", "Recovered", f"{policy}: {name}")
    return figure
