"""Draws how a new arm spreads, and how early the outcome can be told."""

from matplotlib.figure import Figure

from socialbandits.results.report import style
from socialbandits.study.records import Records


def adoption_figure(records: Records) -> Figure:
    """Return a figure of the share of adopters by round, and of the skill in foretelling it."""
    predicted = records.points_in("prediction")
    figure, axes = style.panels(2 if predicted else 1, size=(4.6, 4.4))
    for point, rows in records.tables["adoption"].groupby("point"):
        style.draw_estimate(axes[0], records.in_words(point), point, rows, "adopters")
    style.share_axis(axes[0])
    style.finish(axes[0], "Round", "Share of agents who are adopters", "Adoption (95% intervals)")
    for point in predicted:
        rows = records.rows("prediction", point)
        style.draw_estimate(axes[1], records.in_words(point), point, rows, "skill")
    if predicted:
        title = "Foretelling a viral run, on held-out runs"
        style.finish(axes[1], "Adoption known at round", "Brier skill (0: the base rate)", title)
        style.whole_ticks(axes[1].xaxis)
    style.legend(figure, axes[0])
    return figure
