"""The dashboard's two charts."""

import base64
import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialbandits.dashboard.model import WatchedRun
from socialbandits.results.report import style

_MOST_POINTS = 250


def _canvas() -> tuple[Figure, Axes]:
    """Return an empty chart with fixed margins, since a layout would take longer than drawing."""
    figure = Figure(figsize=(5.2, 2.3))
    return figure, figure.add_axes((0.15, 0.2, 0.81, 0.68))


def _rounds(model: WatchedRun) -> list[int]:
    """Return the rounds to plot: so few that a frame costs the same however long the run."""
    return [*range(0, model.played, 1 + model.played // _MOST_POINTS), model.played]


def as_source(figure: Figure) -> str:
    """Return a figure as a PNG in a data URL."""
    figure.savefig(image := io.BytesIO(), format="png", dpi=120, pil_kwargs={"compress_level": 1})
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"


def regret(model: WatchedRun) -> Figure:
    """Draw the mean regret of the network's learners against that of lone UCB learners."""
    figure, ax = _canvas()
    rounds = _rounds(model)
    social, lone = np.array([model.regret[each] for each in rounds]).T
    whose = (
        "this network" if len(model.learners) == len(model.agents) else "this network’s learners"
    )
    ax.plot(rounds, lone, label=f"lone UCB: {lone[-1]:,.2f}", **style.line_style(0))
    ax.plot(rounds, social, label=f"{whose}: {social[-1]:,.2f}", **style.line_style(1))
    top = 1.05 * max(lone[-1], social[-1]) or 1
    ax.set(xlim=(0, max(10, model.played)), ylim=(-0.02 * top, top))
    style.finish(ax, "Round", "Mean regret", "Regret against a lone learner")
    style.legend(ax, loc="upper left")
    return figure


def shares(model: WatchedRun) -> Figure:
    """Draw the share of agents on each arm, round by round."""
    figure, ax = _canvas()
    if model.played:
        rounds = _rounds(model)
        plays = np.diff([model.plays[each] for each in rounds], axis=0)
        steps = np.vstack([plays, plays[-1]]).T / np.maximum(
            1, [*plays.sum(axis=1), plays[-1].sum()]
        )
        ax.stackplot(rounds, steps, colors=style.arm_colours(len(steps)), step="post")
    ax.set(xlim=(0, max(10, model.played)), ylim=(0, 1))
    style.in_percent(ax.yaxis)
    style.finish(ax, "Round", "Share of agents", "Each arm’s share")
    return figure
