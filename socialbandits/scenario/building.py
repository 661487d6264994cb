"""Builds the components that a scenario's tables describe, and turns them back into tables."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import Field
from typing import Any, NamedTuple

from socialbandits.core.components import Component
from socialbandits.core.input_files import InputFile
from socialbandits.errors import located, require
from socialbandits.networks import Network
from socialbandits.networks.given import without_other_attributes
from socialbandits.policies import Policy
from socialbandits.scenario.python_objects import PythonObject
from socialbandits.scenario.user_code import load_class, load_function, split_reference
from socialbandits.world import bandit_kinds  # noqa: F401  # makes the kinds of bandit known
from socialbandits.world.bandit import Bandit, NewArm
from socialbandits.world.groups import Group, Selection
from socialbandits.world.modules import module_keys
from socialbandits.world.observation import Observation
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.rewiring_rules import Rule
from socialbandits.world.setting import Setting
from socialbandits.world.tastes import Tastes


class Saving(NamedTuple):
    """How a scenario is written into a result folder."""

    place: Callable[[InputFile], str]  # gives the path by which it names a file
    attributes: Container[str]  # those that are listed with a graph
    only: Any = None  # the one condition to keep, with no sweep or measure; by default all are


PARTS = ("policy", "network", "bandit", "rewiring", "observation")

# Elsewhere, and in a list that is not swept, `nodes` holds labels.
_TABLE_OF_NODES = re.compile(r"\.network(\[\])?\.nodes$|\.sweep\.network\.nodes\[\]$")
_FAMILIES: dict[str, type[Component]] = {
    "policy": Policy,
    "network": Network,
    "bandit": Bandit,
    "rule": Rule,
}
_PLAIN: dict[str, type[Component]] = {
    "rewiring": Rewiring,
    "group": Group,
    "new_arm": NewArm,
    "observation": Observation,
    "tastes": Tastes,
}


def as_table(role: str, value: Any) -> dict[str, Any]:
    """Return a part of a scenario as a table. A name alone is short for a table of that kind."""
    if role == "observation":
        require(isinstance(value, Mapping), f"observation is {value!r}; write {{ error = 0.02 }}")
    if role == "tastes":
        require(isinstance(value, Mapping), f"bandit.tastes is {value!r}; write {{ sd = 0.1 }}")
    if isinstance(value, str):
        return {"rule" if role == "rewiring" else "kind": value}
    require(isinstance(value, Mapping), f"{role} is {value!r}; it should be a name or a table")
    return ({"kind": "bernoulli"} if role == "bandit" else {}) | dict(value)


def class_of(role: str, table: Mapping[str, Any]) -> type[Component]:
    """Return the class that a part's table names: built in, from a user's file, or from Python."""
    if role in _PLAIN:
        return _PLAIN[role]
    family = _FAMILIES[role]
    require("kind" in table, f"{role}.kind is missing; choose from {', '.join(family.kinds())}")
    kind = table["kind"]
    if isinstance(kind, PythonObject):
        require(isinstance(kind.part, family), f"the {role} is a {kind.part.role}, {kind}")
        return type(kind.part)
    _check_not_from_python(role, kind)
    reference = split_reference(kind)
    return load_class(*reference, family) if reference else family.of_kind(kind)


def is_component(role: str) -> bool:
    """Return whether a scenario's key, such as "policy", holds a component."""
    return role in _FAMILIES or role in _PLAIN


def parameters_of(role: str, table: Mapping[str, Any]) -> dict[str, Field]:
    """Return the field of every key that a part's table may have, by name."""
    if role == "network" and isinstance(table.get("kind"), PythonObject):
        return {}
    return {field.name: field for field in class_of(role, table).parameters()}


def with_defaults(role: str, value: Any, swept: Container[str], prefix: str = "") -> dict[str, Any]:
    """Return a part's table with its plain defaults written out.

    A part whose kind is swept gets none, or one kind's defaults would pass to the next.
    """
    table = as_table(role, value)
    if isinstance(table.get("kind"), PythonObject):
        return table
    prefix += f"group.{table.get('name')}." if role == "group" else f"{role}."
    for name, field in parameters_of(role, table).items():
        if isinstance(field.default, bool | int | float | str) and f"{prefix}kind" not in swept:
            table.setdefault(name, field.default)
    if role == "group" and "policy" in table:
        table["policy"] = with_defaults("policy", table["policy"], swept, prefix)
    return table


def build(role: str, value: Any) -> Any:
    """Return the component of a role, such as "policy", that a name or a table describes."""
    table = as_table(role, value)
    owner = class_of(role, table)
    kind = table.pop("kind") if role in _FAMILIES else None
    if isinstance(kind, PythonObject):
        return kind.built(table)
    for inner in ("policy", "rule"):
        if role in _PLAIN and inner in table:
            table[inner] = build(inner, table[inner])
    if role == "rewiring" and "candidates" in table:
        table["candidates"] = _candidates(table["candidates"])
    return owner.from_table(table)


def _candidates(given: Any) -> Any:
    """Return a user's recommender as its function, and a built-in one's name as it is."""
    if isinstance(given, PythonObject):
        return given.part
    _check_not_from_python("recommender", given)
    reference = split_reference(given)
    return load_function(*reference) if reference else given


def _check_not_from_python(role: str, name: Any) -> None:
    """Raise `InputError` if a name stands for a Python object, which no file can rebuild."""
    require(
        not str(name).startswith("python:"),
        f"the {role} {str(name).removeprefix('python:')} was defined in Python, so a scenario "
        "file cannot rebuild it; run it from Python again",
    )


def build_setting(table: Mapping[str, Any], network: Network) -> Setting:
    """Return the `Setting` that a condition's table describes, on a network already built."""
    require("policy" in table, 'policy is missing; add one such as policy = "target-ucb"')
    require(
        "bandit" in table, "there is no bandit; add [bandit] with means = [0.6, 0.4] or arms = 10"
    )
    groups: list[Group] = []
    for group in table.get("group", ()):
        with located(f'group "{group.get("name", len(groups) + 1)}"'):
            groups.append(build("group", group))
    rewiring = build("rewiring", table["rewiring"]) if "rewiring" in table else None
    bandit, policy = build("bandit", table["bandit"]), build("policy", table["policy"])
    options = {key: table[key] for key in ("traits", "observation") if key in table}
    rules = {key: table[key] for key in module_keys() if key in table}
    return Setting(network, bandit, policy, tuple(groups), rewiring, rules=rules, **options)


def table_of(setting: Setting, saving: Saving) -> dict[str, Any]:
    """Return the condition's table from which `build_setting` would build this setting."""
    parts = {role: getattr(setting, role) for role in PARTS}
    parts["network"] = without_other_attributes(setting.network, saving.attributes)
    table: dict[str, Any] = {role: _table(part, saving) for role, part in parts.items() if part}
    if setting.traits:
        table["traits"] = {name: draw.to_table() for name, draw in setting.traits.items()}
    for key, value in setting.rules.items():
        table[key] = value.to_table() if isinstance(value, Component) else value
    # Listed edges carry only plain attributes, so agents picked by them are written out.
    if setting.groups:
        table["group"] = [_by_labels(group, setting, saving) for group in setting.groups]
    if setting.bandit.new_arm:
        table["bandit"]["new_arm"] = _by_labels(setting.bandit.new_arm, setting, saving)
    return table


def _table(part: Component, saving: Saving) -> dict[str, Any]:
    """Return a component's table, with its files named as the result folder holds them."""
    table = part.to_table() | {name: saving.place(file) for name, file in part._input_files.items()}
    for name in table.keys() & {field.name for field in part.parameters()}:
        if isinstance(inner := getattr(part, name), Component):
            table[name] = _table(inner, saving)
    return table


def _by_labels(selection: Selection, setting: Setting, saving: Saving) -> dict[str, Any]:
    """Return a group's or a new arm's table, listing by label any agents that it picks by name."""
    table, graph = _table(selection, saving), setting.network.sample
    if (named := selection.named(graph)) is not None:
        table.pop("where", None)
        table["nodes"] = [str(label) for label in graph.labels[named]]
    return table


def with_paths(value: Any, change: Callable[[str], str], place: str = "") -> Any:
    """Return a copy of a scenario's data with `change` applied to each file that it names."""
    if place.endswith(".attributes"):  # the user's own names and values
        return value
    if isinstance(value, Mapping):
        return {name: with_paths(item, change, f"{place}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [with_paths(item, change, f"{place}[]") for item in value]
    key = place.rpartition(".")[2].rstrip("[]")
    is_measure = place.startswith(".measures")
    is_path = key == "path" or _TABLE_OF_NODES.search(place)
    if isinstance(value, str) and is_path and not is_measure:
        return change(value)
    names_code = is_measure or key in ("kind", "policy", "rule", "rewiring", "candidates")
    if names_code and (reference := split_reference(value)):
        return f"{change(reference[0])}:{reference[1]}"
    return value
