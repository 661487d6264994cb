"""The dotted keys of a condition's table, such as `network.agents`: finding and setting them."""

from collections.abc import Container, Iterator
from dataclasses import Field
from typing import Any

from socialbandits.errors import InputError
from socialbandits.scenario.building import PARTS, as_table, is_component, parameters_of
from socialbandits.world.draws import Draw
from socialbandits.world.modules import module_keys

Table = dict[str, Any]
_WHOLE_KEYS = ("rounds", "runs", "seed", "traits", *PARTS)


def keys_had(condition: Table, swept: Container[str]) -> set[str]:
    """Return the dotted keys that a condition sets, must set or has a default for.

    `swept` keys count as set.
    """
    keys = set()
    for prefix, role, table in _tables_within(condition):
        keys |= {prefix + name for name in table if name != "name"}
        keys |= {f"{prefix}size"} if _size_key(table) else set()
        for name, field in _parameters(role, table).items():
            rivals = field.metadata.get("unless")
            is_implied = rivals is not None and not any(
                rival in table or prefix + rival in swept for rival in rivals
            )
            if when := field.metadata.get("when"):
                is_implied = table.get(when[0]) == when[1]
            if field.default is not None or is_implied:
                keys.add(prefix + name)
    return keys - {"group", "baseline"}


def keys_allowed(condition: Table) -> set[str]:
    """Return every dotted key that could be set in a condition."""
    keys = {*keys_had(condition, ()), *_WHOLE_KEYS, *module_keys()}
    for prefix, role, table in _tables_within(condition):
        keys |= {prefix + name for name in _parameters(role, table)}
        if role == "bandit":
            keys |= {f"{prefix}tastes.{name}" for name in parameters_of("tastes", {})}
    return keys


def keys_ruled_out(condition: Table) -> set[str]:
    """Return the dotted keys that have no meaning, given the value of a key beside them.

    So it is with `exponent`, unless the candidates are the popular.
    """
    return {
        prefix + name
        for prefix, role, table in _tables_within(condition)
        for name, field in _parameters(role, table).items()
        if (when := field.metadata.get("when")) and table.get(when[0]) != when[1]
    }


def set_key(condition: Table, key: str, value: Any) -> None:
    """Set a dotted key in a condition's table, and drop any keys that the new value rules out."""
    if key.startswith("bandit.tastes."):
        condition["bandit"].setdefault("tastes", {})
    role, table, name = _locate(condition, key)
    name = (name == "size" and _size_key(table)) or name
    for other, field in _parameters(role, table).items():
        belongs_to_old_value = field.metadata.get("when") == (name, table.get(name))
        if belongs_to_old_value and value != table[name]:
            table.pop(other, None)
    table[name] = as_table(name, value) if is_component(name) else value
    if name == "kind":
        for stale in set(table) - {"kind", *parameters_of(role, table)}:
            del table[stale]


def keys_of_no_kind(condition: Table, key: str, kinds: list) -> list[str]:
    """Return the keys beside `key` that neither the written kind nor any of `kinds` takes."""
    role, table, name = _locate(condition, key)
    tables = [table, *(table | {name: kind} for kind in kinds)]
    taken = {name, *(each for one in tables for each in parameters_of(role, one))}
    return [key.removesuffix(name) + each for each in table if each not in taken]


def _locate(condition: Table, key: str) -> tuple[str, Table, str]:
    """Return the role of the table that holds a dotted key, that table, and the key's last part."""
    for prefix, role, table in reversed(list(_tables_within(condition))):
        name = key.removeprefix(prefix)
        if key.startswith(prefix) and "." not in name:
            return role, table, name
    raise InputError(f'sweep "{key}" does not fit every value of the other swept keys')


def _tables_within(
    table: Table, role: str = "", prefix: str = ""
) -> Iterator[tuple[str, str, Table]]:
    """Yield a condition and every table within it, as (prefix of its keys, role, table)."""
    yield prefix, role, table
    for name, value in table.items():
        if name == "group" and not role:
            for group in value:
                yield from _tables_within(group, name, f"group.{group.get('name')}.")
        elif isinstance(value, dict) and name != "attributes":
            yield from _tables_within(value, name, f"{prefix}{name}.")
        elif name == "changes" and isinstance(value, list):
            for number, change in enumerate(value, 1):
                if isinstance(change, dict):
                    yield from _tables_within(change, name, f"{prefix}changes.{number}.")


def _parameters(role: str, table: Table) -> dict[str, Field]:
    """Return the fields of the keys that can be swept in a table, by name."""
    if "draw" in table and not is_component(role):
        return {field.name: field for field in Draw.parameters()}
    fields = parameters_of(role, table) if is_component(role) else {}
    return {name: field for name, field in fields.items() if name != "name" or role == "rule"}


def _size_key(table: Table) -> str | None:
    """Return which of `top`, `count` and `share` picks a table's agents, if any does.

    Sweeping `size` sets that one, so that placements share an axis.
    """
    return next((name for name in ("top", "count", "share") if name in table), None)
