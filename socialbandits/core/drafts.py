"""Drafts: quick forms of a function, which the compiled engine tries before the function itself.

A draft has no loop and calls no library, so the processor works it out for several agents at
once. It agrees with its function to 12 digits, or else raises, and the function then decides.
"""

import math
from collections.abc import Callable
from functools import partial
from inspect import isfunction, signature
from typing import Any, TypeVar, overload

from socialbandits.core.code import reach
from socialbandits.errors import require

_Function = TypeVar("_Function", bound=Callable)


class Unsure(ArithmeticError):
    """A draft cannot vouch for its result."""


@overload
def drafted(function: _Function, /) -> _Function: ...
@overload
def drafted(*, by: Callable) -> Callable[[_Function], _Function]: ...
def drafted(function: Any = None, /, *, by: Any = None) -> Any:
    """Lets the compiled engine take a quick draft of a `score`, or of a function that it calls.

    In a draft, `math.log`, `exp` and `cos` are polynomials, good to 12 digits. So mark only what
    such an error cannot move by more: not `int(log(t))`. Arms whose drafts nearly tie for the
    lead are scored again, exactly. The Mesa model never uses a draft.

    Args:
        function: The function, which is its own draft unless `by` is given.
        by: A function with the same arguments, and the same result to 12 digits. Where it is
            unsure it raises any exception, and the exact score is taken.
    """
    if function is None:
        return partial(drafted, by=by)
    draft = function if by is None else by
    require(
        isfunction(function) and isfunction(draft),
        "drafted is for plain functions, as in @drafted or @drafted(by=quick_form)",
    )
    require(
        list(signature(function).parameters) == list(signature(draft).parameters),
        f"{draft.__name__} drafts {function.__name__}, so give it the same arguments",
    )
    function.drafted_by = function, draft
    return function


def draft_of(function: Any) -> Any:
    """None if it has none. A decorator may have copied the mark of the function that it wraps."""
    marked, draft = getattr(function, "drafted_by", (None, None))
    return draft if marked is function else None


def gains_by_drafts(method: Callable) -> bool:
    """Not if it catches exceptions, since it would take an unsure draft for a fault of its own."""
    functions = [function for function, _ in reach(method, None)]
    catches = any(function.__code__.co_exceptiontable for function in functions)
    return any(map(draft_of, functions)) and not catches


def with_drafts(score: Callable) -> Callable:
    """To be compiled: the score with a draft in place of all that has one, and NaN if unsure."""

    def attempt(*inputs: Any) -> float:
        try:
            return float(score(*inputs))
        except Exception:
            return math.nan

    attempt.takes_drafts = True  # type: ignore[attr-defined]
    return attempt
