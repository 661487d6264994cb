"""Hooks: methods that declare what they may see by the names of their arguments."""

import inspect
from collections.abc import Collection
from functools import cache
from typing import Any

from socialbandits.errors import InputError, located, require, unknown


def inputs_of(owner: type, hook: str) -> tuple[str, ...]:
    """The names that a hook asks for; none if the class has no such hook."""
    return _arguments(getattr(owner, hook, None))


@cache
def _arguments(method: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(method).parameters)[1:] if method else ()


def check_hook(owner: type, hook: str, offered: Collection[str]) -> None:
    if not hasattr(owner, hook):
        return
    method = getattr(owner, hook)
    with located(f"{owner.__name__}.{hook}"):
        first = next(iter(inspect.signature(method).parameters), None)
        require(first == "self", "its first argument should be self")
        for name in inputs_of(owner, hook):
            if name not in offered:
                raise unknown("input", name, offered)
        require(
            not _draws_unkeyed(method),
            "it draws from a global random generator, so no seed could repeat it; "
            "ask for the input `key` and call socialbandits.uniform(key)",
        )


def _draws_unkeyed(method: Any) -> bool:
    from socialbandits.fingerprints import globals_used, names_used

    used = globals_used(method).values()
    names = {getattr(value, "__name__", "") for value in used}
    owners = {type(getattr(value, "__self__", None)).__name__ for value in used}
    return bool(
        names & {"random", "numpy.random"}
        or owners & {"Random", "RandomState"}
        or ("numpy" in names and "random" in names_used(method.__code__))
    )


def hook_failed(owner: Any, round_: int, problem: str | Exception) -> InputError:
    if isinstance(problem, Exception):
        problem = f"raised {type(problem).__name__} ({problem})"
    return InputError(f'{owner.role} "{owner.kind}" {problem} in round {round_}')


RETURNED_NAN = "returned NaN, perhaps from 0/0 or the root of a negative number,"


def returned_bad_arm(arm: float, arms: int) -> str:
    return f"chose arm {arm:g}, where the arms are 0 to {arms - 1},"
