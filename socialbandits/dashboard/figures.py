"""The dashboard's four pictures."""

import io
from math import sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from socialbandits.dashboard.model import Watched
from socialbandits.model.agent import BanditAgent
from socialbandits.plots import style
from socialbandits.plots.networks import draw_network, follower_sizes
from socialbandits.policies.ucb import TargetUCB, estimation_optimism, target_optimism

_MOST_POINTS = 400


def _canvas(right: float = 0.97) -> tuple[Figure, Axes]:
    """Fixed margins: working out a layout would take longer than drawing the frame."""
    figure = Figure(figsize=(5.6, 3.5))
    return figure, figure.add_axes((0.12, 0.15, right - 0.12, 0.76))


def as_png(figure: Figure) -> bytes:
    figure.savefig(image := io.BytesIO(), format="png", dpi=100, pil_kwargs={"compress_level": 1})
    return image.getvalue()


def network(model: Watched, chosen: BanditAgent) -> Figure:
    figure = Figure(figsize=(5.6, 3.5))
    ax, arcs, means = figure.add_axes((0, 0, 0.7, 0.92)), model.arcs(), model.social.means
    colours = [*style.arm_colours(len(means)), "#cccccc"]  # the last is for before round 1
    sizes = 1.5 * follower_sizes(len(model.positions), arcs)
    now = [colours[agent.action] for agent in model.social.agents]
    draw_network(ax, model.positions, arcs, model.directed, c=now, s=sizes)
    ring = {"s": 2 * sizes[chosen.number] + 60, "facecolors": "none", "edgecolors": "black"}
    ax.scatter(*model.positions[chosen.number], zorder=3, **ring)
    ax.set_title(f"Round {model.social.round:,}: size shows followers", fontsize=10)
    best = sorted(np.argsort(means)[-12:])
    keys = [Patch(color=colours[arm], label=f"arm {arm}: {means[arm]:.2f}") for arm in best]
    figure.legend(handles=keys, loc="center right", frameon=False, fontsize=9, title="True means")
    return figure


def regret(model: Watched) -> Figure:
    figure, ax = _canvas()
    curves = np.array([(0, 0), *model.regret])
    ax.plot(curves[:, 1], label="lone UCB", **style.line_style(0))
    ax.plot(curves[:, 0], label="this network", **style.line_style(1))
    ax.set(xlim=(0, max(10, len(curves) - 1)), ylim=(0, max(1, 1.05 * curves.max())))
    style.finish(ax, "Round", "Mean regret", "Regret against a lone learner")
    style.legend(ax, loc="upper left")
    return figure


def shares(model: Watched) -> Figure:
    figure, ax = _canvas()
    if rounds := len(model.shares):
        starts = np.arange(0, rounds, -(-rounds // _MOST_POINTS))
        means = np.add.reduceat(model.shares, starts) / np.diff(starts, append=rounds)[:, None]
        steps = np.vstack([means, means[-1]]).T
        ax.stackplot([*starts, rounds], steps, colors=style.arm_colours(len(steps)), step="post")
    ax.set(xlim=(0, max(10, rounds)), ylim=(0, 1))
    style.finish(ax, "Round", "Share of agents", "Each arm’s share")
    return figure


def reasons(agent: BanditAgent) -> Figure:
    """What the agent weighs in the coming round."""
    figure, ax = _canvas(right=0.72)
    mind, arms = agent.mind.preview(), np.arange(agent.mind.arms)
    bars = {"own mean": mind.mean[: mind.arms]}
    trying = agent.policy.opening and 0 in mind.plays[: mind.arms]
    if isinstance(agent.policy, TargetUCB) and not trying:
        known = list(zip(mind.plays[: mind.arms], mind.watched, strict=False))
        c = agent.policy.c
        bars["estimation\noptimism"] = [
            sqrt(estimation_optimism(c, mind.log_t, n)) for n, _ in known
        ]
        bars["target\noptimism"] = [sqrt(target_optimism(n, w, mind.degree)) for n, w in known]
    for place, (name, values) in enumerate(bars.items()):
        x = arms + 0.26 * (place - (len(bars) - 1) / 2)
        ax.bar(x, values, 0.26, label=name, color=["#444444", "#aaaaaa", "#CC79A7"][place])
    title = f"Agent {agent.label} is trying each arm once"
    if not trying and not agent.policy.scripted:
        label = "index: mean +\ntheir product" if len(bars) > 1 else "score"
        ax.plot(arms, mind.scores(), "D", color="#D55E00", label=label)
        title = f"Why agent {agent.label} will play arm {agent.mind.preview().choose()}"
    elif agent.policy.scripted:
        title = f"Agent {agent.label} follows a script"
    ax.set_xticks(arms)
    style.finish(ax, "Arm", "", title)
    figure.legend(loc="center right", frameon=False, fontsize=9)
    return figure
