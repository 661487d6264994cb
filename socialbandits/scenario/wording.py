"""Puts a setting and its keys into words, for the report and the dashboard."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from socialbandits.core.components import Component, parameter_values
from socialbandits.core.folder_paths import without_folders
from socialbandits.errors import counted
from socialbandits.world.bandit import Bandit, Change
from socialbandits.world.draws import Draw, as_draw
from socialbandits.world.groups import Group, Selection
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.setting import Setting

GIVEN_KINDS = {
    "": "a given graph",
    "edges": "listed edges",
    "file": "a graph file",
    "contacts": "contacts",
}
_MOST_LISTED = 12
_OF_EVERY_BANDIT = [field.name for field in Bandit.parameters()]
_LISTS_OF_A_GRAPH = ("given", "edges", "nodes", "weights", "attributes")
_KEY_NAMES = {
    "network.agents": "agents",
    "network.step": "length of a window",
    "bandit.arms": "arms",
    "bandit.means": "means",
    "observation.chance": "chance of a look",
    "observation.error": "chance of a mistake",
    "observation.delay": "delay of sight",
    "observation.history": "history counted",
    "bandit.tastes": "tastes",
    "bandit.tastes.sd": "sd of tastes",
    "bandit.tastes.camps": "camps",
    "bandit.tastes.by": "attribute of camps",
    "rewiring.every": "rounds between offers",
}


def key_name(key: str) -> str:
    """Return what a figure calls a swept key: `policy.c` is "c of the policy"."""
    if key in _KEY_NAMES:
        return _KEY_NAMES[key]
    if found := re.fullmatch(r"group\.(.+)\.(arrives|leaves)", key):
        return f"{'arrival' if found[2] == 'arrives' else 'leaving'} of {found[1]}"
    if found := re.fullmatch(r"group\.(.+?)\.(?:policy\.)?(.+)", key.removesuffix(".kind")):
        owner, name = f"group {found[1]}", found[2]
    else:
        part, _, name = key.removesuffix(".kind").replace("bandit.new_", "new ").partition(".")
        if not name:
            return part
        owner = f"the {part}"
    return f"{re.sub('[._]', ' ', name)} of {owner}"


def values_in_words(swept: Mapping[str, Any]) -> str:
    """Return swept keys and their values in words, as in "agents = 20, c of the policy = 2"."""
    return ", ".join(f"{key_name(key)} = {value}" for key, value in swept.items())


def setting_in_words(
    setting: Setting, unit: str = "run", holds_graph: bool = False
) -> dict[str, str]:
    """Return a description of each part that a setting has, such as its arms, by name.

    What is random is drawn for each `unit`. If it `holds_graph`, all play on run 0's last.
    """
    sight, rewiring, tastes = setting.observation, setting.rewiring, setting.bandit.tastes
    parts = {
        "arms": _arms(setting.bandit, unit),
        "network": _network(setting, "once" if holds_graph else f"afresh for each {unit}"),
        "policy": in_words(setting.policy),
        "groups": "; ".join(map(_group, setting.groups)),
        "rewiring": _rewiring(rewiring) if rewiring else "",
        "sight": _parameters(sight, ["history"]) if sight and not sight.is_perfect else "",
        "history": "seen" * setting.counts_seen,
        "tastes": _parameters(tastes) if tastes and tastes.sd else "",
        **{key: _rule(value) for key, value in setting.rules_in_use.items()},
        "traits": "; ".join(f"{name}: {in_words(draw)}" for name, draw in setting.traits.items()),
    }
    if rewiring and holds_graph:
        parts["rewiring"] += ", only to make the graph"
    return {name: text for name, text in parts.items() if text}


def in_words(value: Any) -> str:
    """Return a component, or any value of a parameter, as short text for a reader."""
    if isinstance(value, Draw):
        source = f"{value.draw} draw" if value.draw else "from the graph"
        return _with(source, _parameters(value, ["draw"]))
    if isinstance(value, Component):
        return _with(value.kind, _parameters(value))
    if isinstance(value, tuple):
        return listed([f"({in_words(x)})" if isinstance(x, tuple) else in_words(x) for x in value])
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, Mapping):
        return listed([f"{name}: {in_words(each)}" for name, each in value.items()])
    if isinstance(value, str):
        return without_folders(value)
    # Another object's text could be of any length, or hold its address.
    is_plain = isinstance(value, int)
    return str(value) if is_plain else getattr(value, "__name__", f"a {type(value).__name__}")


def listed(items: list[str]) -> str:
    """Return the items joined by commas, with any past the twelfth only counted."""
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _with(name: str, details: str) -> str:
    """Return the name, followed by the details in brackets if there are any."""
    return f"{name} ({details})" if details else name


def _parameters(component: Component, skipped: Iterable[str] = ()) -> str:
    """Return a component's parameters as "name = value, …", but for those unset or `skipped`."""
    values = parameter_values(component) | component.other_attributes()
    values |= {name: Path(values[name]).name for name in component._input_files}
    unset = {*skipped, *(name for name, x in values.items() if x is None or x is False)}
    return ", ".join(f"{name} = {in_words(x)}" for name, x in values.items() if name not in unset)


def _picked(selection: Selection) -> str:
    """Return which agents a group or a new arm picks, in words such as "the 3 most followed"."""
    if selection.nodes is not None:
        return f"{'node' if len(selection.nodes) == 1 else 'nodes'} {in_words(selection.nodes)}"
    if selection.where is not None:
        return f"those with {in_words(selection.where)}"
    if selection.top is not None:
        return f"the {selection.top:,} most followed"
    if selection.share is not None:
        return f"{100 * selection.share:g}% of the agents, at random"
    return f"{counted(selection.count or 0, 'agent')} at random"


def _group(group: Group) -> str:
    """Return a group in words: whom it picks, and what it has of its own."""
    parts = [
        f"{group.name}: {_picked(group)}",
        group.policy and in_words(group.policy),
        group.means and f"with means {in_words(group.means)}",
        group.first_round > 1 and f"arriving in round {group.arrives:,}",
        group.leaves and f"gone from round {group.leaves:,}",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _rule(value: Any) -> str:
    """Return the value of a module's key in words. A table stands for a draw."""
    is_draw = isinstance(value, Mapping) and value.keys() & {"draw", "attribute"}
    return in_words(as_draw(value) if is_draw else value)


def _arms(bandit: Bandit, unit: str) -> str:
    """Return a bandit in words: its arms, their means, and how those change."""
    details = _parameters(bandit, [*_OF_EVERY_BANDIT, "rewards"])
    arms = _with(counted(bandit.first_arms, "arm"), ", ".join(filter(None, [bandit.kind, details])))
    means = in_words(bandit.means) if bandit.means else f"drawn from 0 to 1 for each {unit}"
    parts = [f"{arms} with means {means}", *map(_change, bandit.changes[:_MOST_LISTED])]
    if (more := len(bandit.changes) - _MOST_LISTED) > 0:
        parts.append(counted(more, "more change"))
    if new := bandit.new_arm:
        parts.append(
            f"in round {new.round:,} a new arm with mean {in_words(new.mean)}, known to "
            f"{_picked(new)} (window = {new.window})"
        )
    if bandit.order == "given":
        parts.append("first tried as listed")
    moving = {"drift": bandit.drift, "redraw": bandit.redraw}
    return "; ".join([*parts, *(f"{name} = {in_words(x)}" for name, x in moving.items() if x)])


def _change(change: Change) -> str:
    """Return one change of the arms' means in words."""
    if change.means:
        return f"from round {change.round:,} the means are {in_words(change.means)}"
    return f"from round {change.round:,} arm {change.arm} has mean {in_words(change.mean)}"


def _network(setting: Setting, when_drawn: str) -> str:
    """Return a setting's network in words: its kind, size and parameters, and when it is drawn."""
    network, size = setting.network, counted(setting.agents, "agent")
    if network.kind == "alone":
        return f"{size}, alone"
    if schedule := network.schedule:
        size += f" in {counted(schedule.timeline.windows, 'window')}"
    elif network.kind in GIVEN_KINDS and not network.random:
        size += (
            f" and {counted(network.sample.edges, 'arc' if network.sample.directed else 'edge')}"
        )
    lists = _LISTS_OF_A_GRAPH if network.kind in ("", "edges") else ()
    details = _parameters(network, ["agents", *lists])
    text = _with(f"{GIVEN_KINDS.get(network.kind, network.kind)}, {size}", details)
    if network.sample.weight is not None:
        text += ", weighted"
    return f"{text}, drawn {when_drawn}" if network.random else text


def _rewiring(rewiring: Rewiring) -> str:
    """Return a rewiring's rule and parameters in words."""
    return f"{in_words(rewiring.rule)}: {_parameters(rewiring, ['rule'])}"
