"""Finds a point of a sweep in a folder of format 1."""

from collections.abc import Callable
from typing import cast

import numpy as np

from socialbandits.errors import require
from socialbandits.migrations import Manifest
from socialbandits.scenario.keys import Table
from socialbandits.scenario.study import Condition, null_model


def condition_of_format_1(
    table: Table, point: int, manifest: Manifest, nth: Callable[[Table, int], Condition]
) -> Condition:
    """Return a stored point's condition. `nth` gives a scenario's condition by today's numbering.

    Sweeps then reached fewer conditions, and null models were numbered in another way. So the
    scenario is narrowed to the one point, by the keys that the manifest recorded.
    """
    points = manifest["conditions"]
    name, keys = points[point]["name"], points[point]["swept"]
    written = {each.get("name"): each for each in table.get("condition", ())}
    if name not in written:
        rewired = [number for number, each in enumerate(points) if each["null"] == point]
        null = rewired and null_model(condition_of_format_1(table, rewired[0], manifest, nth))
        require(null, "it has changed since it was run")
        return cast(Condition, null)
    sweep = table.get("sweep", {}) | written[name].get("sweep", {})
    count = sum(each["name"] == name for each in points[:point])
    shape = [len(sweep.get(key, ())) for key in keys]
    require(count < np.prod(shape), "it has changed since it was run")
    places = np.unravel_index(count, shape)
    one = {key: [sweep[key][place]] for key, place in zip(keys, places, strict=True)}
    condition = written[name] | {"sweep": one, "baseline": name}
    return nth(table | {"condition": [condition], "sweep": {}}, 0)
