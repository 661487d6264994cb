"""The network as plain data for the page's SVG, in which every agent can be told and picked."""

from typing import Any

import numpy as np

from socialbandits.dashboard.model import WatchedRun
from socialbandits.errors import counted
from socialbandits.results.report import style
from socialbandits.scenario.wording import listed
from socialbandits.study.figures.networks import MOST_LABELLED, most_followed
from socialbandits.study.measures.network_snapshots import MOST_EDGES
from socialbandits.world.groups import REST

_REACH = np.array([215, -155])  # of the layout, in the SVG's units from its centre
_MOST_FOLLOWED, _MOST_TIED, _MOST_ARROWS = 5, 10, 400
_NOT_YET = "#dddddd"
# Pale, so that they are not taken for arms' colours (Paul Tol's light scheme).
_CAMP_COLOURS = ["#77AADD", "#EE8866", "#BBCC33", "#FFAABB", "#99DDFF", "#44BB99", "#EEDD88"]
# About the origin, of about one size. The first is for agents in no group.
_SHAPES = [
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "M-1-1h2v2h-2z",
    "M0-1.4L1.4 0L0 1.4L-1.4 0z",
    "M0-1.5L1.4 1H-1.4z",
    "M0 1.5L1.4-1H-1.4z",
    "M-.6-1.3h1.2v.7h.7v1.2h-.7v.7h-1.2v-.7h-.7v-1.2h.7z",
    "M0-1.7L.6-.6L1.7 0L.6.6L0 1.7L-.6.6L-1.7 0L-.6-.6z",
]


def network(model: WatchedRun, chosen: int) -> dict[str, Any]:
    """Return the nodes, legends and captions to draw, with the `chosen` agent's arcs picked out."""
    arcs, places = model.arcs(), _places(model)
    degrees, followers = (np.bincount(end, minlength=len(places)) for end in arcs.T)
    leaders, shapes = [] if model.setting.has("lists_arcs") else _leaders(followers), _shapes(model)
    colours = [*style.arm_colours(model.setting.bandit.all_arms), _NOT_YET]  # action −1 is the last
    standing = (followers - followers.min()) / max(10, np.ptp(followers))
    sizes = 7 * min(1, 30 / len(places)) ** 0.35 * np.sqrt(1 + 5 * standing)
    names_all = len(places) <= MOST_LABELLED
    nodes, camps = [], _camps(model)
    for agent, (x, y) in zip(model.agents, places.round(1).tolist(), strict=True):
        number, name = agent.number, style.shortened(str(agent.label), 18)
        label = name if names_all or number == chosen else ""
        nodes.append(
            {
                "x": x,
                "y": y,
                "size": round(float(sizes[number]), 1),
                "shape": shapes[agent.group],
                "colour": colours[model.latest[number][0]],
                "arm": model.latest[number][0],
                "camp": camps[model.camps[number]]["colour"] if camps else "",
                "absent": not model.there[number],
                "label": f"{name} ({followers[number]})" if number in leaders else label,
                "leads": number in leaders,
                "about": _about(model, number, int(followers[number]), int(degrees[number])),
            }
        )
    groups = [{"name": name, "shape": shape} for name, shape in shapes.items()]
    return {
        "nodes": nodes,
        "sight": _path(places[arcs[arcs[:, 0] == chosen]], model.directed),
        "followed": _met(model, arcs) or _followed(model, followers, leaders),
        "told": _told(model),
        "camps": camps,
        "homophily": _homophily(model, arcs),
        "has_absent": not model.there.all(),
        "has_tastes": model.setting.has("gives_own_means"),
        "has_rests": model.setting.has("changes_players"),
        "numbers_arms": model.setting.bandit.all_arms > len(style.ARM_PALETTE),
        "groups": groups if model.setting.groups else [],
        "arms": [
            {"colour": colour, "mean": _mean(model, arm)} for arm, colour in enumerate(colours[:-1])
        ],
    }


def edges(model: WatchedRun) -> dict[str, Any]:
    """Return the SVG path of all the edges. It is sent apart, and only when it changes."""
    arcs = model.arcs()
    arcs = arcs if model.directed else arcs[arcs[:, 0] < arcs[:, 1]]
    if len(arcs) > MOST_EDGES:
        return {
            "path": "",
            "opacity": 0,
            "remark": f"Its {len(arcs):,} edges are too many to draw.",
        }
    has_arrows = model.directed and len(arcs) <= _MOST_ARROWS
    return {
        "path": _path(_places(model)[arcs], has_arrows),
        "opacity": float(np.clip(40 / max(1, len(arcs)), 0.08, 0.5)),
        "remark": "An arrow points at whom an agent watches." if has_arrows and len(arcs) else "",
    }


def _path(lines: np.ndarray, has_arrows: bool) -> str:
    """Return an SVG path for `lines` of [line, end, (x, y)], with arrowheads if asked."""
    if has_arrows:
        step = lines[:, 1] - lines[:, 0]
        tip = lines[:, 0] + 0.65 * step
        back = -6 * step / np.linalg.norm(step, axis=1, keepdims=True).clip(1e-9)
        side = 0.4 * back[:, ::-1] * (1, -1)
        barbs = (np.stack([tip, tip + back + way], axis=1) for way in (side, -side))
        lines = np.concatenate([lines, *barbs])
    return "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*x) for x in lines.reshape(-1, 4).tolist())


def _shapes(model: WatchedRun) -> dict[str, str]:
    """Return the SVG path of each group's marker, by the group's name."""
    present = {agent.group for agent in model.agents}
    groups = [group.name for group in model.setting.groups if group.name in present]
    shapes = {name: _SHAPES[1 + at % (len(_SHAPES) - 1)] for at, name in enumerate(groups)}
    return shapes | ({REST: _SHAPES[0]} if REST in present else {})


def _about(model: WatchedRun, number: int, followers: int, watches: int) -> str:
    """Return a sentence or two on an agent's followers, neighbours and latest play."""
    agent = model.agents[number]
    group = f", of the group {agent.group}," if agent.group != REST else ""
    if model.camps:
        camp = model.setting.camps[model.camps[number]]
        group = f"{group or ','} in camp {camp},"
    if not model.there[number]:
        return f"Agent {agent.label}{group} is not there."
    text = f"Agent {agent.label}{group} has {counted(followers, 'follower')}"
    text += f" and watches {watches}."
    action, reward = model.latest[number]
    if model.played:
        did = "did not play" if action < 0 else f"played arm {action} and got {reward:.4g}"
        text += f" In round {model.played:,} it {did}."
    return text


def _places(model: WatchedRun) -> np.ndarray:
    """Return each agent's position, stretched to fill the drawing."""
    low, high = model.positions.min(axis=0), model.positions.max(axis=0)
    return (2 * model.positions - low - high) / (high - low).clip(1) * _REACH


def _leaders(followers: np.ndarray) -> list[int]:
    """Return the few most followed agents; failing that, those who tie at the top, if few."""
    if not np.ptp(followers):
        return []
    tied = np.flatnonzero(followers == followers.max()).tolist()
    return most_followed(followers, _MOST_FOLLOWED) or (tied if len(tied) <= _MOST_TIED else [])


def _followed(model: WatchedRun, followers: np.ndarray, leaders: list[int]) -> str:
    """Return a sentence that names the most followed agents, or says that they tie."""
    if leaders:
        named = (f"{model.agents[number].label} ({followers[number]})" for number in leaders)
        return f"Most followed, with their counts: {', '.join(named)}."
    followers = followers[model.there]
    if not len(followers):
        return "Nobody is there."
    count, most = int((followers == followers.max()).sum()), counted(followers.max(), "follower")
    if count == len(followers):
        return f"Every agent has {most}."
    return f"{count} agents tie at the top, with {most}."


def _met(model: WatchedRun, arcs: np.ndarray) -> str:
    """Return a sentence on whose contacts are drawn, or "" if the network is not of contacts."""
    if not model.setting.has("lists_arcs"):
        return ""
    contacts = counted(len(arcs) if model.directed else len(arcs) // 2, "contact")
    return f"The lines are those of round {max(1, model.played):,}, which has {contacts}."


def _camps(model: WatchedRun) -> list[dict[str, str]]:
    """Return each camp's name and colour, or none if the agents are not in a few camps."""
    names = model.setting.camps
    if not 1 < len(names) <= len(_CAMP_COLOURS):
        return []
    return [{"name": x, "colour": y} for x, y in zip(names, _CAMP_COLOURS, strict=False)]


def _homophily(model: WatchedRun, arcs: np.ndarray) -> str:
    """Return a sentence on the share of arcs that stay within a camp, if there are any."""
    if len(model.setting.camps) < 2 or not len(arcs):
        return ""
    own, other = np.array(model.camps)[arcs].T
    return f"{(own == other).mean():.0%} of the arcs stay within a camp."


def _told(model: WatchedRun) -> str:
    """Return a sentence that names the agents told of the new arm, if there are any."""
    names = [str(model.agents[number].label) for number in model.knowers]
    return f"Agents told of the new arm at its launch: {listed(names)}." if names else ""


def _mean(model: WatchedRun, arm: int) -> str:
    """Return an arm's true mean as text, or when it will be launched."""
    if (new_arm := model.setting.bandit.new_arm) and arm >= len(model.means):
        return f"to be launched in round {new_arm.round:,}"
    return f"{model.means[arm]:.4g}"
