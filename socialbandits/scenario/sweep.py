"""Expands `[sweep]` into one condition for each combination of values, or each listed point."""

import copy
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from socialbandits.core.limits import check_limit
from socialbandits.errors import require, unknown
from socialbandits.scenario.building import with_paths
from socialbandits.scenario.keys import (
    Table,
    keys_allowed,
    keys_had,
    keys_of_no_kind,
    keys_ruled_out,
    set_key,
)
from socialbandits.world.modules import module_keys

Grid = dict[str, list]
Sweep = Grid | list[Table]  # a grid, or a list of points

_KINDS = (".kind", ".candidates", ".moves")


def flatten(sweep: Any) -> Sweep:
    """Return a sweep, checked, with its nested tables turned into dotted keys."""
    if not isinstance(sweep, list):
        return _flat_grid(sweep)
    require(
        sweep and all(isinstance(point, Mapping) for point in sweep),
        'a sweep that is a list should hold tables, as in [{ "policy.c" = 2 }, { "policy.c" = 3 }]',
    )
    points = [_flat_point(point) for point in sweep]
    names = _file_names(points)
    shown = [{key: show(key, value, names) for key, value in point.items()} for point in points]
    for number, point in enumerate(shown):
        require(point not in shown[:number], f"the sweep lists {point} twice; remove one")
    return points


def _flat_point(point: Mapping[str, Any], prefix: str = "") -> Table:
    """Return a listed point with dotted keys. A table that could stand alone is one value."""
    flat: Table = {}
    for name, value in point.items():
        if isinstance(value, Mapping) and not _stands_alone(name, value):
            flat |= _flat_point(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def _stands_alone(name: str, table: Mapping[str, Any]) -> bool:
    """Return whether a table describes a whole part, and not just some keys to set in one."""
    if name == "traits":
        return all(isinstance(each, Mapping) and _stands_alone("", each) for each in table.values())
    is_new_arm = table.keys() >= {"mean", "round"} and name.endswith("new_arm")
    return is_new_arm or bool(table.keys() & {"kind", "rule", "draw", "attribute"})


def grids_of(sweep: Sweep) -> list[Grid]:
    """Return a sweep as a list of grids. A listed point is a grid with one value for each key."""
    if isinstance(sweep, dict):
        return [sweep]
    return [{key: [value] for key, value in point.items()} for point in sweep]


def keys_of(*sweeps: Sweep) -> set[str]:
    """Return every dotted key that any of the sweeps sets."""
    return {key for sweep in sweeps for grid in grids_of(sweep) for key in grid}


def without(sweep: Sweep, parts: Container[str]) -> Sweep:
    """Return the sweep without the keys of these parts, such as "network"."""
    if isinstance(sweep, list):
        points = [cast(Table, without(point, parts)) for point in sweep]
        return [point for number, point in enumerate(points) if point not in points[:number]]
    return {key: item for key, item in sweep.items() if key.split(".")[0] not in parts}


def _flat_grid(sweep: Any, prefix: str = "") -> Grid:
    """Return a grid's lists of values by dotted key, whether or not the keys were in quotes."""
    require(isinstance(sweep, Mapping), 'sweep should be a table, as in "policy.c" = [2, 3]')
    flat: dict[str, list] = {}
    for name, values in sweep.items():
        key = prefix + name
        if isinstance(values, Mapping):
            flat |= _flat_grid(values, f"{key}.")
            continue
        require(isinstance(values, list) and values, f'sweep "{key}" should be a list of values')
        names = _file_names({key: values})
        shown = [show(key, value, names) for value in values]
        require(len(set(shown)) == len(shown), f'sweep "{key}" lists a value twice; remove one')
        flat[key] = values
    return flat


def _file_names(*sweeps: Sweep) -> dict[str, str]:
    """Return what tables call each swept file: its name, and a number if an earlier one has it."""
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()

    def add(path: str) -> str:
        """Give a file its name for tables, if it has none yet, and return its path."""
        if path not in names:
            counts[name := Path(path).name] += 1
            names[path] = name if counts[name] == 1 else f"{name} ({counts[name]})"
        return path

    for sweep in sweeps:
        with_paths(sweep, add, ".sweep")
    return names


def show(key: str, value: Any, file_names: Mapping[str, str]) -> Any:
    """Return a swept value as it appears in tables: a number, or else short text."""
    return _text(key, with_paths(value, lambda path: file_names.get(path, path), f".{key}"))


def _text(key: str, value: Any) -> Any:
    """Return a swept value as a number or short text, such as "loop agents=20"."""
    if isinstance(value, Mapping) and key == "network" and "name" in value:
        return value["name"]
    if isinstance(value, Mapping):
        inner = (f"{k}={_text(k, v)}" if k != "kind" else v for k, v in value.items())
        return " ".join(inner) or "none"
    return str(value) if isinstance(value, list | bool) else value


@dataclass(frozen=True, eq=False)
class _Point:
    """A condition with some of its swept keys put in."""

    number: int  # of the condition, as written
    listed: tuple[int, int]  # its place in the scenario's sweep and its own, where they are lists
    table: Table
    shared: Grid  # the scenario's sweep
    own: Grid
    chosen: dict[str, int]  # for each key put in, the place of its value

    @property
    def sweep(self) -> Grid:
        """Return the grid that applies to the point: the scenario's, overruled by its own."""
        return self.shared | self.own

    def at(self, key: str, place: int) -> "_Point":
        """Return a copy of the point with a key set to its swept value at `place`."""
        table = copy.deepcopy(self.table)
        set_key(table, key, copy.deepcopy(self.sweep[key][place]))
        return replace(self, table=table, chosen=self.chosen | {key: place})

    def order(self) -> list[int]:
        """Return a key that sorts points by condition, and then as the sweep lists its values."""
        return [self.number, *self.listed, *(self.chosen.get(key, 0) for key in self.sweep)]

    def shown(self, file_names: Mapping[str, str]) -> Table:
        """Return the swept values that the point has, as tables show them."""
        keys = (key for key in self.sweep if key in self.chosen)
        return {key: show(key, self.sweep[key][self.chosen[key]], file_names) for key in keys}


def expand(
    conditions: list[Table], sweep: Sweep, notices: list[str]
) -> Iterator[tuple[Table, Table, tuple[int, ...]]]:
    """Yield each condition at each combination of the swept keys that it has.

    Each comes as its table, its swept values as shown, and `Condition.listed`. A condition's own
    `sweep` adds keys, or gives it other values for a key.
    """
    own_sweeps = [condition.pop("sweep", {}) for condition in conditions]
    points = [
        _Point(number, (place, own_place), condition, shared, own, {})
        for number, condition in enumerate(conditions)
        for place, shared in enumerate(grids_of(sweep))
        for own_place, own in enumerate(grids_of(own_sweeps[number]))
    ]
    check_limit("conditions", len(points))
    keys = dict.fromkeys(key for point in points for key in point.sweep)
    # Whole tables and kinds go first, since they decide which other keys a point has.
    for key in sorted(keys, key=lambda key: (key.count("."), not key.endswith(_KINDS))):
        owners = {
            point for part in _points_reached(points, key) for point in _points_with(part, key)
        }
        notices += dict.fromkeys(_notices_of(points, key, owners))
        check_limit("conditions", sum(len(p.sweep[key]) if p in owners else 1 for p in points))
        swept = [point.at(key, place) for point in owners for place in range(len(point.sweep[key]))]
        points = sorted(
            [*swept, *(each for each in points if each not in owners)], key=_Point.order
        )
    names = _file_names(sweep, *own_sweeps)
    alike = defaultdict(list)  # listed points are one, for a condition that lacks what parts them
    for point in points:
        alike[point.number, frozenset(point.shown(names).items())].append(point)
    for point, *others in alike.values():
        is_listed = isinstance(sweep, list) or isinstance(own_sweeps[point.number], list)
        places = tuple(each.listed[0] for each in (point, *others) if is_listed)
        yield point.table, point.shown(names), places


def _points_reached(points: list[_Point], key: str) -> Iterable[list[_Point]]:
    """Return, for each grid or listed point that names the key, the points that it could reach."""
    reached: dict[Any, list[_Point]] = defaultdict(list)
    for point in points:
        if key in point.shared:
            reached[point.listed[0]].append(point)
        if key in point.own:
            reached[point.number, point.listed[1]].append(point)
    return reached.values()


def _points_with(points: list[_Point], key: str) -> set[_Point]:
    """Return the points that have the key, or else those that could. Raise if none could."""
    owners = {point for point in points if key in keys_had(point.table, point.sweep)}
    if owners := owners or {point for point in points if key in keys_allowed(point.table)}:
        return owners
    raise unknown("sweep key", key, sorted({k for p in points for k in keys_allowed(p.table)}))


def _notices_of(points: list[_Point], key: str, owners: set[_Point]) -> Iterator[str]:
    """Yield a notice for each condition that a swept key passes over, and each key it drops."""
    for point in (point for point in points if key in point.sweep):
        name = f'condition "{point.table["name"]}"'
        if "." not in key and key not in module_keys():
            continue
        if point not in owners and key in keys_allowed(point.table) - keys_ruled_out(point.table):
            yield f'{name} is not swept over "{key}", which it does not set; set it there to do so'
        elif point in owners and key.endswith(".kind"):
            for unused in keys_of_no_kind(point.table, key, point.sweep[key]):
                yield f'{name}: "{unused}" is ignored, since none of the swept kinds takes it'
