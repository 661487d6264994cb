"""Python objects in a scenario's dict. Each becomes a table, so that its keys can be swept."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from inspect import isfunction
from itertools import count
from pathlib import Path
from typing import Any, Self

from socialbandits.core.components import Component, parameter_values
from socialbandits.core.introspection import is_ours
from socialbandits.errors import InputError, require
from socialbandits.networks import Network, as_network
from socialbandits.networks.contacts import as_step
from socialbandits.networks.given import without_other_attributes
from socialbandits.readers.frames import file_options, is_frame
from socialbandits.world.bandit import Bandit
from socialbandits.world.policy import Policy
from socialbandits.world.rewiring_rules import Rule

_AS_GIVEN = ("measures", "where", "attributes")


class PythonObject(str):
    """The `kind` of a part that no name could rebuild. It holds the object, and reads as text."""

    part: Any
    table: dict[str, Any]  # its parameters, as they stand in the scenario

    def __deepcopy__(self, _: dict) -> Self:
        return self

    def __repr__(self) -> str:
        return f"{self!s} at {id(self.part)}"  # two graphs may have one name

    def built(self, table: Mapping[str, Any]) -> Any:
        """Return the object, or a copy with those of its parameters that a sweep has changed."""
        changed = {k: v for k, v in table.items() if k not in self.table or v != self.table[k]}
        if changed:
            type(self.part).check_keys(changed)
        return replace(self.part, **changed) if changed else self.part


def as_data(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """Return a scenario's dict as a file would give it, with Python objects turned into tables.

    Measures stay as they are, and an object that no name could rebuild becomes a `PythonObject`.
    """
    graphs: dict[int, tuple[Any, dict]] = {}
    functions: dict[Callable, PythonObject] = {}
    numbers = count(1)

    def convert(value: Any, key: str) -> Any:
        """Return the value of a key as plain data."""
        if key == "network" and _is_network(value):
            if id(value) not in graphs:
                graphs[id(value)] = value, _network_table(value, next(numbers))
            return dict(graphs[id(value)][1])
        if isinstance(value, Component):
            return _table(value, convert, numbers)
        if key.endswith("candidates") and isfunction(value):
            if value not in functions:
                is_taken = any(each.__name__ == value.__name__ for each in functions)
                name = f"{value.__name__} {next(numbers)}" if is_taken else value.__name__
                functions[value] = _python_object(name, value, {})
            return functions[value]
        if key.endswith("path") and is_frame(value):
            return file_options({"path": value})["path"]
        if isinstance(value, Mapping):
            value = {**value, **file_options(value)} if is_frame(value.get("path")) else value
            return {k: v if k in _AS_GIVEN else convert(v, str(k)) for k, v in value.items()}
        if isinstance(value, type) and issubclass(value, Component):
            raise InputError(f"{key} is the class {value.__name__}; write {value.__name__}()")
        if isinstance(value, timedelta):
            return as_step(value)
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, list | tuple | range):
            return [convert(each, key) for each in value]
        return str(value) if isinstance(value, Path) else value

    return convert(scenario, "")


def _is_network(value: Any) -> bool:
    """Return whether a `network` holds a Python object, and not a name, table or list of them."""
    if isinstance(value, Mapping) and not hasattr(value, "tocsr"):
        return "graph" in value
    return not isinstance(value, str | int | float | list | tuple)


def _network_table(value: Any, number: int) -> dict[str, Any]:
    """Return the table of a network object, called "graph NUMBER" unless it has a name.

    `{"graph": …, "weight": …}` asks for weights, and may give the graph a `name`.
    """
    is_table = isinstance(value, dict) and not hasattr(value, "tocsr")
    given = dict(value) if is_table else {"graph": value}
    graph, weight, name = given.pop("graph"), given.pop("weight", None), given.pop("name", None)
    require(not given, f"a network with a graph takes only weight and name, not {', '.join(given)}")
    network = as_network(graph, weight)
    if network.kind:
        return network.to_table()
    return {"kind": _python_object(name or f"graph {number}", network, {})}


def _table(
    part: Component, convert: Callable[[Any, str], Any], numbers: Iterator[int]
) -> dict[str, Any]:
    """Return a component's table. A user's own is kept in the `kind`, with plain keys listed."""
    values = parameter_values(part)
    if is_ours(type(part)):
        table = convert({k: v for k, v in values.items() if v is not None and v != ()}, "")
        return ({"kind": part.kind} if part.kind else {}) | table
    require(
        isinstance(part, Policy | Bandit | Rule),
        f"a scenario cannot hold a {type(part).__name__}; give a table in its place",
    )
    # Only what a file could hold is listed. The rest stays on the object.
    listed = [k for k, v in values.items() if isinstance(v, int | float | str | Component)]
    listed += ["changes"] if isinstance(part, Bandit) and part.changes else []
    table = {k: convert(values[k], k) for k in listed}
    is_all_listed = (
        all(k in table or v in (None, ()) for k, v in values.items())
        and not part.other_attributes()
    )
    name = part.kind if is_all_listed else f"{part.kind} {next(numbers)}"
    return {"kind": _python_object(name, part, {k: convert(values[k], k) for k in table})} | table


def _python_object(name: str, part: Any, table: dict[str, Any]) -> PythonObject:
    """Return a `kind` that reads as `name`, and holds the object and its listed parameters."""
    given = PythonObject(name)
    given.part, given.table = part, table
    return given


def as_saved(value: Any, attributes: Container[str]) -> Any:
    """Return a scenario's data as a file can hold it: graphs listed, and user code only named.

    Graphs keep only these node `attributes`.
    """
    if isinstance(value, PythonObject) and isfunction(value.part):
        return f"python:{value}"
    if isinstance(value, list):
        return [as_saved(each, attributes) for each in value]
    if not isinstance(value, Mapping):
        return value
    if isinstance(kind := value.get("kind"), PythonObject) and isinstance(kind.part, Network):
        table = without_other_attributes(kind.part, attributes).to_table()
        return table | {"name": str(kind)} if table["kind"] == "edges" else table
    table = {name: as_saved(each, attributes) for name, each in value.items()}
    return table | {"kind": f"python:{kind.part.kind}"} if isinstance(kind, PythonObject) else table
