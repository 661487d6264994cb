"""Names, loads and saves the measures that a user adds to a study."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from socialbandits.errors import InputError, require
from socialbandits.scenario.user_code import load_function, split_reference


def named_measures(given: Any) -> dict[str, Any]:
    """Return a user's measures by name, from one, a list or a table of them.

    Each is a function, or "file.py:function".
    """
    if isinstance(given, Mapping):
        return dict(given)
    named: dict[str, Any] = {}
    for each in given if isinstance(given, list | tuple) else [given]:
        reference = split_reference(each)
        require(reference or callable(each), _not_a_measure(each))
        name = reference[1] if reference else getattr(each, "__name__", "")
        require(
            name.isidentifier() and name not in named,
            'each measure needs a name of its own; give a dict, as in {"switches": function}',
        )
        named[name] = each
    return named


def load_measures(given: Any) -> dict[str, Callable]:
    """Return a user's measures as functions by name, loading any that a file defines."""
    return {name: _load(name, each) for name, each in named_measures(given).items()}


def saved_measures(given: Any) -> dict[str, str]:
    """Return a user's measures as a scenario file holds them. Python's own are only named."""
    named = named_measures(given).items()
    return {name: each if isinstance(each, str) else f"python:{name}" for name, each in named}


def _load(name: Any, given: Any) -> Callable:
    """Return one measure's function, or raise `InputError` unless it takes just a run."""
    require(
        isinstance(name, str) and name.isidentifier(),
        f"a measure is named {name!r}; use only letters, digits and underscores",
    )
    require(
        not str(given).startswith("python:"),
        f'the measure "{name}" was defined in Python, so a scenario file cannot rebuild it; '
        "run it from Python again, or take it out of the file",
    )
    reference = split_reference(given)
    function = load_function(*reference) if reference else given
    require(callable(function), _not_a_measure(given))
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        raise InputError(f'the measure "{name}" should take one argument: the run') from None
    return function


def _not_a_measure(given: Any) -> str:
    """Return the message for something in `measures` that is not one."""
    return f'measures holds {given!r}; give a function of a run, or "my_file.py:my_function"'
