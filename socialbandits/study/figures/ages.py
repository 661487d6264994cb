"""Draws regret by age, for founders beside newcomers."""

import numpy as np
from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.study.records import Records

_MOST_PANELS = 12


def ages_figure(records: Records) -> Figure:
    """Return a figure with a panel for each point with newcomers, and a line for each cohort."""
    points = records.points_in("ages")
    shown = points[:_MOST_PANELS]
    size = (7, 4.2) if len(shown) == 1 else (4.0, 3.0)
    figure, axes = style.panels(len(shown), 2 if len(shown) == 4 else 3, size, sharey=True)
    for ax, point in zip(axes, shown, strict=True):
        for cohort, rows in records.rows("ages", point).groupby("cohort"):
            rows = rows.assign(round=np.sqrt(1.0 * rows["age_from"] * rows["age_to"]))
            style.draw_estimate(ax, str(cohort), int(cohort != "founders"), rows, "regret_per_play")
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        is_first = ax.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        y = "Regret for each play" if is_first else ""
        style.finish(ax, "Age, in rounds", y)
        ax.set_title(style.panel_title(records.in_words(point)), fontsize=10)
    axes[0].set_ylim(bottom=0)
    part = style.first_of(len(shown), len(points), "points")
    figure.suptitle(f"Regret by age (bands: 95% intervals{part})", fontsize=11)
    style.legend(figure, *axes)
    return figure
