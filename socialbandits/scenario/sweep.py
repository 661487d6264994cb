"""Expands `[sweep]` into one condition for each combination of values."""

import copy
import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from socialbandits.core.limits import check_limit
from socialbandits.errors import require, unknown
from socialbandits.scenario.tables import as_table, defaults_of, is_component, with_paths

Table = dict[str, Any]
_WHOLE_KEYS = ("rounds", "runs", "seed", "policy", "network", "bandit")


def flatten(sweep: Any, prefix: str = "") -> dict[str, list]:
    """Accepts policy.c = […] with or without quotes around the key."""
    require(isinstance(sweep, Mapping), 'sweep should be a table, as in "policy.c" = [2, 3]')
    flat: dict[str, list] = {}
    for name, values in sweep.items():
        key = prefix + name
        if isinstance(values, Mapping):
            flat |= flatten(values, f"{key}.")
            continue
        require(isinstance(values, list) and values, f'sweep "{key}" should be a list of values')
        shown = [show(key, value) for value in values]
        require(len(set(shown)) == len(shown), f'sweep "{key}" lists a value twice; remove one')
        flat[key] = values
    return flat


def show(key: str, value: Any) -> Any:
    """A swept value as it appears in tables: a number, or else short text."""
    value = with_paths(value, lambda path: Path(path).name, key)
    if isinstance(value, Mapping):
        inner = (f"{k}={show(k, v)}" if k != "kind" else v for k, v in value.items())
        return " ".join(inner)
    return str(value) if isinstance(value, list | bool) else value


def expand(conditions: list[Table], sweep: dict[str, list]) -> Iterator[tuple[Table, Table]]:
    """Each condition at each combination of the keys that it has, with the values shown.

    A condition's own `sweep` adds keys, or gives it other values for a key.
    """
    own_sweeps = [condition.pop("sweep", {}) for condition in conditions]
    owners = {key: _owners(conditions, key) for key in sweep}
    sweeps = []
    for index, (condition, own) in enumerate(zip(conditions, own_sweeps, strict=True)):
        for key in own:
            _owners([condition], key)
        sweeps.append({key: sweep[key] for key in sweep if index in owners[key]} | own)
    check_limit("conditions", sum(math.prod(map(len, own.values())) for own in sweeps))
    for condition, own in zip(conditions, sweeps, strict=True):
        for values in product(*own.values()):
            point, chosen = copy.deepcopy(condition), dict(zip(own, values, strict=True))
            # Whole tables and kinds go first, since they decide which other keys there are.
            for key in sorted(own, key=lambda key: (key.count("."), not key.endswith(".kind"))):
                _put(point, key, copy.deepcopy(chosen[key]))
            yield point, {key: show(key, value) for key, value in chosen.items()}


def _owners(conditions: list[Table], key: str) -> set[int]:
    """The conditions that set the key; failing any, those that could."""
    for keys_of in (_keys_set, _keys_allowed):
        if owners := {i for i, condition in enumerate(conditions) if key in keys_of(condition)}:
            return owners
    raise unknown("sweep key", key, sorted({k for c in conditions for k in _keys_allowed(c)}))


def _places(table: Table, role: str = "", prefix: str = "") -> Iterator[tuple[str, str, Table]]:
    """Every table within a condition, as (prefix of its keys, role, table)."""
    yield prefix, role, table
    for name, value in table.items():
        if name == "group" and not role:
            for group in value:
                yield from _places(group, name, f"group.{group.get('name')}.")
        elif isinstance(value, dict):
            yield from _places(value, name, f"{prefix}{name}.")
        elif name == "changes" and isinstance(value, list):
            for number, change in enumerate(value, 1):
                if isinstance(change, dict):
                    yield from _places(change, name, f"{prefix}changes.{number}.")


def _keys_set(condition: Table) -> set[str]:
    keys = set()
    for prefix, role, table in _places(condition):
        defaults = defaults_of(role, table) if is_component(role) else {}
        needed = [name for name, default in defaults.items() if default is not None]
        keys |= {prefix + name for name in [*table, *needed] if name != "name"}
        keys |= {f"{prefix}size"} if _size_key(table) else set()
    return keys - {"group", "baseline"}


def _size_key(table: Table) -> str | None:
    """Sweeping `size` sets whichever of these picks the agents, so placements share an axis."""
    return next((name for name in ("top", "count", "share") if name in table), None)


def _keys_allowed(condition: Table) -> set[str]:
    keys = {*_keys_set(condition), *_WHOLE_KEYS, "rewiring"}
    for prefix, role, table in _places(condition):
        if is_component(role):
            keys |= {prefix + name for name in defaults_of(role, table) if name != "name"}
    return keys


def _put(condition: Table, key: str, value: Any) -> None:
    for prefix, role, table in reversed(list(_places(condition))):
        name = key.removeprefix(prefix)
        if not key.startswith(prefix) or "." in name:
            continue
        name = (name == "size" and _size_key(table)) or name
        table[name] = as_table(name, value) if is_component(name) else value
        if name == "kind":  # keys of the kind that was replaced no longer apply
            for stale in set(table) - {"kind", *defaults_of(role, table)}:
                del table[stale]
        return
    require(False, f'sweep "{key}" does not fit every value of the other swept keys')
