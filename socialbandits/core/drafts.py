"""Drafts: quick forms of a function, which the compiled engine tries before the function itself.

A draft has no loop and calls no library, so the processor works it out for several agents at
once. It agrees with its function to 12 digits, or else raises, and the function then decides.
"""

import math
from collections.abc import Callable
from functools import partial
from inspect import isfunction, signature
from typing import Any, NamedTuple, TypeVar, overload

from socialbandits.core.introspection import has_try, reach
from socialbandits.errors import require

_Function = TypeVar("_Function", bound=Callable)


class Unsure(ArithmeticError):
    """Raised by a draft that cannot vouch for its result."""


class Draft(NamedTuple):
    """Records that the function `of` has the quick form `by`."""

    of: Callable
    by: Callable
    seldom: bool


@overload
def drafted(function: _Function, /) -> _Function: ...
@overload
def drafted(
    *, by: Callable | None = None, seldom: bool = False
) -> Callable[[_Function], _Function]: ...
def drafted(function: Any = None, /, *, by: Any = None, seldom: bool = False) -> Any:
    """Mark a `score`, or a function that it calls, as one that may be approximated for speed.

    In a draft, the function's own `math.log`, `exp` and `cos` are good to 12 digits, and the
    marked functions that it calls are drafted too. All else runs as it is written. So mark only
    what such an error cannot move by more: not `int(log(t))`. Arms whose drafts nearly tie for
    the lead are scored again, exactly. The Mesa model never uses a draft.

    Args:
        function: The function, which is its own draft unless `by` is given.
        by: A function with the same arguments, and the same result to 12 digits. Where it is
            unsure it raises any exception, and the exact score is taken.
        seldom: Whether few scores call it. It is then drafted for those alone, in a second pass.

    Returns:
        The same function, marked; or a decorator, if only keywords are given.

    Examples:
        >>> import socialbandits as sb
        >>> class Hopeful(sb.Policy):
        ...     @sb.drafted
        ...     def score(self, wins, plays, key):
        ...         return sb.beta(key, 2 + wins, 1 + plays - wins)
    """
    if function is None:
        return partial(drafted, by=by, seldom=seldom)
    draft = function if by is None else by
    require(
        isfunction(function) and isfunction(draft),
        "drafted is for plain functions, as in @drafted or @drafted(by=quick_form)",
    )
    require(
        list(signature(function).parameters) == list(signature(draft).parameters),
        f"{draft.__name__} drafts {function.__name__}, so give it the same arguments",
    )
    function.draft_ = Draft(function, draft, seldom)
    return function


def draft_of(function: Any) -> Draft | None:
    """Return a function's `Draft`, or None. A mark that a decorator has copied does not count."""
    draft = getattr(function, "draft_", None)
    return draft if isinstance(draft, Draft) and draft.of is function else None


def drafts_for(score: Callable) -> list[Callable]:
    """Return the forms of a marked score to try in turn. Compiled, they give NaN where unsure."""
    functions = _reached_from(score)
    drafts = [draft for draft in map(draft_of, functions) if draft]
    for function in functions:
        require(
            not has_try(function),
            f"the try in {function.__name__} would catch a draft that is unsure",
        )
    for draft in drafts:
        require(
            draft.by is draft.of or draft.of not in _reached_from(draft.by),
            f"{draft.by.__name__} calls {draft.of.__name__}, which it drafts; let it raise instead",
        )
    has_seldom = any(draft.seldom for draft in drafts)
    return [_attempt(score, skips) for skips in ((True, False) if has_seldom else (False,))]


def _reached_from(start: Callable) -> set[Any]:
    """Return the function, and all that it or any of their drafts may call."""
    found: set[Any] = set()
    waiting = [start]
    while waiting:
        new = {function for function, _ in reach(waiting.pop(), None)} - found
        found |= new
        waiting += [draft.by for draft in map(draft_of, new) if draft]
    return found


def nan_if_raises(score: Callable) -> Any:
    """Return a function that gives the score as a float, or NaN where the score raises."""

    def attempt(*inputs: Any) -> float:
        try:
            return 1.0 * score(*inputs)
        except Exception:
            return math.nan

    return attempt


def _attempt(score: Callable, skips_seldom: bool) -> Callable:
    """Return `nan_if_raises(score)`, with the mark by which `jit/jitted_copies.py` drafts it."""
    attempt = nan_if_raises(score)
    attempt.skips_seldom = skips_seldom
    return attempt
