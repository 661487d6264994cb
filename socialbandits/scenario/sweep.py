"""Expands `[sweep]` into one condition for each combination of values."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socialbandits.core.limits import check_limit
from socialbandits.errors import require, unknown
from socialbandits.scenario.keys import Table, keys_allowed, keys_had, keys_of_no_kind, put
from socialbandits.scenario.tables import with_paths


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


@dataclass(frozen=True, eq=False)
class _Point:
    """A condition with some of its swept keys put in."""

    number: int  # of the condition, as written
    table: Table
    sweep: dict[str, list]  # the scenario's and its own
    chosen: dict[str, int]  # for each key put in, the place of its value

    def at(self, key: str, place: int) -> "_Point":
        table = copy.deepcopy(self.table)
        put(table, key, copy.deepcopy(self.sweep[key][place]))
        return _Point(self.number, table, self.sweep, self.chosen | {key: place})

    def order(self) -> list[int]:
        return [self.number, *(self.chosen.get(key, 0) for key in self.sweep)]

    def shown(self) -> Table:
        keys = (key for key in self.sweep if key in self.chosen)
        return {key: show(key, self.sweep[key][self.chosen[key]]) for key in keys}


def expand(
    conditions: list[Table], sweep: dict[str, list], notices: list[str]
) -> Iterator[tuple[Table, Table]]:
    """Each condition at each combination of the keys that it has, with the values shown.

    A condition's own `sweep` adds keys, or gives it other values for a key.
    """
    own_sweeps = [condition.pop("sweep", {}) for condition in conditions]
    points = [_Point(n, each, sweep | own_sweeps[n], {}) for n, each in enumerate(conditions)]
    check_limit("conditions", len(points))
    keys = dict.fromkeys(key for point in points for key in point.sweep)
    # Whole tables and kinds go first, since they decide which other keys a point has.
    for key in sorted(keys, key=lambda key: (key.count("."), not key.endswith(".kind"))):
        owners = _owners(points, key) if key in sweep else set()
        for number in (number for number, own in enumerate(own_sweeps) if key in own):
            owners |= _owners([point for point in points if point.number == number], key)
        notices += dict.fromkeys(_doubts(points, key, owners))
        check_limit("conditions", sum(len(p.sweep[key]) if p in owners else 1 for p in points))
        swept = [point.at(key, place) for point in owners for place in range(len(point.sweep[key]))]
        points = sorted(
            [*swept, *(each for each in points if each not in owners)], key=_Point.order
        )
    return ((point.table, point.shown()) for point in points)


def _owners(points: list[_Point], key: str) -> set[_Point]:
    """The points that have the key; failing any, those that could."""
    owners = {point for point in points if key in keys_had(point.table, point.sweep)}
    if owners := owners or {point for point in points if key in keys_allowed(point.table)}:
        return owners
    raise unknown("sweep key", key, sorted({k for p in points for k in keys_allowed(p.table)}))


def _doubts(points: list[_Point], key: str, owners: set[_Point]) -> Iterator[str]:
    for point in (point for point in points if key in point.sweep and "." in key):
        name = f'condition "{point.table["name"]}"'
        if point not in owners and key in keys_allowed(point.table):
            yield f'{name} is not swept over "{key}", which it does not set; set it there to do so'
        elif point in owners and key.endswith(".kind"):
            for unused in keys_of_no_kind(point.table, key, point.sweep[key]):
                yield f'{name}: "{unused}" is ignored, since none of the swept kinds takes it'
