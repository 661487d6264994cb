"""What is measured. Each module holds one `Measure`, and is found by being in this folder."""

import pkgutil
from functools import cache
from importlib import import_module

from socialbandits.study.measures.base import Column, Measure


@cache
def all_measures() -> list[type[Measure]]:
    """Return every `Measure` class in this folder, in the order of the report."""
    names = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)]
    members = [member for name in names for member in vars(import_module(name)).values()]
    found: set[type[Measure]] = {
        each for each in members if isinstance(each, type) and Measure in each.__mro__[1:]
    }
    return sorted(found, key=lambda measure: (measure.order, measure.__name__))


def all_columns() -> dict[str, Column]:
    """Return the columns of every measure, by name."""
    return {name: each for measure in all_measures() for name, each in measure.columns.items()}
