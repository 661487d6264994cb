"""Lets a user's score raise only after the loop over lanes, which can then be vectorised.

A guard that may raise is a way out of that loop. So the loop takes NaN for a score that raises.
NaN is an error too, and if there is one, the loop runs again with the score as it is.
"""

import re
from collections.abc import Callable
from typing import Any

from socialbandits.core.drafts import nan_if_raises
from socialbandits.core.introspection import is_ours
from socialbandits.engine.hook_loops import Form, pass_source
from socialbandits.engine.parameters import Parameters
from socialbandits.engine.state import Scratch
from socialbandits.jit.compiler import trusted
from socialbandits.world.hooks import inputs_of

_UNLESS_NAN = """
    if not has_nan(scratch, lanes, arms):
        return
"""


def can_defer(owner: Any, hooks: list[str]) -> bool:
    """Return whether these hooks end in a user's score that can safely run twice.

    It can unless it asks for `memory`, to which it could write.
    """
    is_last = hooks[-1] == "score"
    return is_last and not is_ours(owner.score) and "memory" not in inputs_of(owner, "score")


def deferring_source(owner: type, hooks: list[str], parameters: Parameters, form: Form) -> str:
    """Return the source of a loop that takes NaN for a score that raises, then reruns to raise."""
    once = pass_source(owner, hooks, parameters, form, drafts=0)
    twice = pass_source(owner, [*hooks, "score"], parameters, form, drafts=0)
    return re.sub(r"\bscore\(", "score_or_nan(", once) + _UNLESS_NAN + twice.removeprefix(once)


def deferring_scope(score: Callable) -> dict[str, Any]:
    """Return the functions that the code from `deferring_source` calls, by name."""
    return {"score_or_nan": nan_if_raises(score), "has_nan": _has_nan}


@trusted
def _has_nan(scratch: Scratch, lanes: Any, arms: int) -> bool:
    """Return whether any of these lanes has a score that is NaN."""
    doubts = count = 0
    for lane in lanes:
        doubts += scratch.best[lane] != scratch.best[lane]  # an infinite score leaves NaN there too
    if not doubts:
        return False
    for arm in range(arms):
        for lane in lanes:
            count += scratch.scores[arm, lane] != scratch.scores[arm, lane]
    return count > 0
