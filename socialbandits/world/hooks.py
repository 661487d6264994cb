"""Hooks: methods that declare what they may see by the names of their arguments."""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any, TypeVar

from socialbandits.core.components import Component
from socialbandits.core.introspection import called_bare, is_ours, names_used, reach, reads_outside
from socialbandits.errors import InputError, located, require, unknown
from socialbandits.world.hook_inputs import (
    HOOKS_BY_ROLE,
    INPUTS,
    REPAY,
    SHARED_NAMES,
    in_listed_order,
    input_named,
    offered_to,
    sources_of,
)

RETURNED_NAN = "returned NaN, perhaps from 0/0 or the root of a negative number,"
USE_THE_KEY = "ask for the input `key` and call socialbandits.uniform(key)"

_Method = TypeVar("_Method", bound=Callable)
_GENERATORS = {"Random", "SystemRandom", "RandomState", "Generator"}
_SEEDING = {"seed", "default_rng", *_GENERATORS}


def inputs_of(owner: type, hook: str) -> tuple[str, ...]:
    """Return the names that a class's hook asks for; none if it has no such hook."""
    return _arguments(getattr(owner, hook, None))


@cache
def _arguments(method: Any) -> tuple[str, ...]:
    """Return the names of a method's arguments after `self`."""
    return tuple(inspect.signature(method).parameters)[1:] if method else ()


def revealed_to(owner: type, hooks: Iterable[str]) -> list[str]:
    """Return what these hooks learn beyond an agent's own rewards, such as "actions"."""
    asked = {name for hook in hooks for name in inputs_of(owner, hook)}
    return in_listed_order(input_named(name).reveals for name in asked | sources_of(asked))


def by_ratios(method: _Method) -> _Method:
    """Mark a hook of ours as one for which only the ratios of an agent's edge weights matter.

    It gets them as whole numbers (see `weights.py`), so that equal counts are exactly equal.
    """
    method.by_ratios = True  # type: ignore[attr-defined]
    return method


def is_by_ratios(owner: type, hook: str) -> bool:
    """Return whether a class's hook is ours, and marked `by_ratios`."""
    method = getattr(owner, hook)
    return hasattr(method, "by_ratios") and is_ours(method)  # a user's wrapper may copy the mark


def hooks_of(component: Component) -> dict[str, Any]:
    """Return the hooks that a component has for its role, by name."""
    owner: Any = type(component)
    is_policy = component.role == "policy"
    names = (*owner._hooks(), REPAY) if is_policy else HOOKS_BY_ROLE.get(component.role, ())
    return {hook: getattr(owner, hook) for hook in names if hasattr(owner, hook)}


def hook_methods(component: Component) -> list[Any]:
    """Return the functions that are a component's hooks."""
    return list(hooks_of(component).values())


def is_users_own(component: Component) -> bool:
    """Return whether a user wrote the component's class or any of its hooks."""
    return not all(map(is_ours, [type(component), *hook_methods(component)]))


def check_no_outside_input(components: Iterable[Component]) -> None:
    """Raise `Unidentifiable` if a user's hook reads a file or the environment."""
    from socialbandits.core.fingerprints import Unidentifiable  # NumPy would slow `list`

    for component in filter(is_users_own, components):
        for method in hook_methods(component):
            if source := outside_input_of(method, component):
                raise Unidentifiable(source)


def outside_input_of(start: Callable, owner: object = None) -> str | None:
    """Return words for how a function or its helpers read a file or the environment, or None."""
    for function, values in reach(start, owner):
        if not is_ours(function) and (name := reads_outside(function, values)):
            return f"the use of {name} in {function.__name__}"
    return None


def check_hook(component: Component, hook: str, traits: Collection[str] = ()) -> None:
    """Raise `InputError` if a hook is malformed, asks for an unknown input, or draws unkeyed."""
    owner = type(component)
    require(
        hook not in vars(component),
        f"{owner.__name__} sets self.{hook}, but hooks are found on the class; make it a method",
    )
    if not hasattr(owner, hook):
        return
    method = getattr(owner, hook)
    is_function = component.role == "recommender"
    with located(f'recommender "{owner.kind}"' if is_function else f"{owner.__name__}.{hook}"):
        first = next(iter(inspect.signature(method).parameters), None)
        require(first == "self", "its first argument should be self")
        for name in map(component._input_for, inputs_of(owner, hook)):
            if name not in (offered := offered_to(hook, traits)):
                hint = "" if name in INPUTS else " (A trait must first be declared in traits.)"
                raise InputError(f"{unknown('input', name, offered)}{hint}")
            require(
                not (name in SHARED_NAMES and name in traits and is_users_own(component)),
                f'it asks for "{name}", which is both an input and a trait; rename the trait',
            )
        for function, values in reach(method, component) if is_users_own(component) else ():
            require(
                not _draws_unkeyed(function, values, is_helper=function is not method),
                f"{'it' if function is method else function.__name__} draws from a global random "
                f"generator, so no seed could repeat it; {USE_THE_KEY}",
            )


def _draws_unkeyed(function: Any, values: list[Any], is_helper: bool) -> bool:
    """Return whether a function seems to draw from a random generator that no key seeds."""
    names = set(names_used(function.__code__))
    if called_bare(function.__code__) & {"default_rng", *_GENERATORS}:
        return True
    if is_helper and names & _SEEDING:
        return False  # it may seed a generator from the key; a rehearsal tells
    modules = {value.__name__ for value in values if inspect.ismodule(value)}
    owners = {type(value.__self__ if _is_bound(value) else value) for value in values}
    return bool(
        modules & {"random", "numpy.random", "secrets"}
        or ("numpy" in modules and "random" in names)
        or any(owner.__name__ in _GENERATORS and "random" in owner.__module__ for owner in owners)
    )


def _is_bound(value: Any) -> bool:
    """Return whether a value is a method that is bound to an object."""
    return inspect.ismethod(value) or inspect.isbuiltin(value)


def hook_error(owner: Component, round_: int, problem: str | Exception) -> InputError:
    """Return an error that names the component, what its hook did wrong, and the round."""
    if isinstance(problem, Exception):
        problem = f"raised {type(problem).__name__} ({problem})"
    return InputError(f'{owner.role} "{owner.kind}" {problem} in round {round_}')


def returned_bad_arm(arm: Any, arms: int) -> str:
    """Return the words for a choice that is not one of the arms."""
    shown = f"{arm:g}" if isinstance(arm, float) else arm
    return f"chose arm {shown}, where the arms are 0 to {arms - 1},"
