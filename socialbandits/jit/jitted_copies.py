"""The jitted copies by which compiled code calls plain Python functions."""

import math
from enum import IntFlag
from inspect import signature
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from socialbandits.core.drafts import Unsure, draft_of
from socialbandits.core.fingerprints import fingerprint
from socialbandits.core.introspection import (
    globals_used,
    has_try,
    is_library,
    is_ours,
    members_used,
    names_used,
)
from socialbandits.jit.guard_passes import CaughtCompiler, GuardingCompiler
from socialbandits.jit.inlining import FragmentCompiler
from socialbandits.jit.intrinsics import usually
from socialbandits.jit.math_drafts import SERIES

# No fastmath: the compiled engine must round exactly as Python does. Reference counting is
# off because the passes never allocate, and it costs more than a decision does.
ENTRY: Any = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = ENTRY | {"no_cpython_wrapper": True, "forceinline": True}
_CHECKED = _INNER | {"boundscheck": True, "_nrt": True}
_SKIPPED = """\
def skipped({0}):
    if not usually_(False):  # numba cannot see through this, and so still learns the type
        raise Unsure
    return function_({0})
"""


class Mode(IntFlag):
    """Says how a function is to be compiled. The flags combine."""

    TRUSTED = 0
    CHECKED = 1  # indices are checked, since a user may have written the code
    DRAFT = 2  # series stand for log, exp and cos, and marked functions give way to their drafts
    SKIPS = 4  # those that are seldom called are unsure at once
    CAUGHT = 8  # a user's `try` may catch what it raises


_copies: dict[tuple[str, Mode], Any] = {}


def jitted_copy(value: Any, names: list[str], mode: Mode) -> Any:
    """Return what compiled code uses for `value`: a jitted function, a module of such, or itself.

    `names` are those that the calling code may read from a module.
    """
    if Mode.DRAFT in mode:
        for name, series in SERIES.items():
            if value is getattr(math, name):
                return _jitted(series, Mode.CHECKED)
    is_open = value is math and Mode.DRAFT in mode
    if not isinstance(value, FunctionType | ModuleType) or (is_library(value) and not is_open):
        return value
    if isinstance(value, ModuleType):
        stand_in = ModuleType(value.__name__)
        for name, member in members_used(value, names).items():
            vars(stand_in)[name] = jitted_copy(member, [n for n in names if n != name], mode)
        return stand_in
    if is_ours(value) and hasattr(value, "skips_seldom"):
        return _jitted(value, mode | Mode.DRAFT | (Mode.SKIPS if value.skips_seldom else 0))
    if Mode.DRAFT in mode and (draft := draft_of(value)):
        quick = _jitted(draft.by, mode)
        return _skipped(quick) if draft.seldom and Mode.SKIPS in mode else quick
    if is_ours(value) and {"is_trusted", "wraps_around"} & set(vars(value)):
        return _jitted(value, Mode.TRUSTED)
    return _jitted(value, mode & (Mode.CHECKED | Mode.CAUGHT))


def _jitted(function: Any, mode: Mode) -> Any:
    """Return a numba copy of a function, whose globals and cells are jitted copies too."""
    if not is_ours(function) and has_try(function):
        mode |= Mode.CAUGHT
    key = (fingerprint(function, with_our_code=True), mode)
    if key not in _copies:
        scope = {"__builtins__": __builtins__, "__name__": __name__}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, cells
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        # Machine code is linked by name, so each version needs a name of its own.
        copy.__qualname__ = f"{function.__name__}_{key[0]}_{int(mode)}"
        options = _INNER if mode == Mode.TRUSTED else _CHECKED
        if function in SERIES.values():  # only drafts use them, so they may round as they like
            options = options | {"fastmath": {"contract"}}
        for_users = CaughtCompiler if Mode.CAUGHT in mode else GuardingCompiler
        compiler = FragmentCompiler if is_ours(function) else for_users
        _copies[key] = numba.njit(**options, pipeline_class=compiler)(copy)
        names = names_used(function.__code__)
        scope.update(
            {k: jitted_copy(item, names, mode) for k, item in globals_used(function).items()}
        )
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = jitted_copy(original.cell_contents, names, mode)
        if getattr(function, "wraps_around", False):
            _copies[key] = _unsigned(_copies[key], scope)
    return _copies[key]


def _skipped(function: Any) -> Any:
    """Return a stand-in for a jitted function that has its type, but raises `Unsure` at once."""
    scope = {"__name__": __name__, "function_": function, "usually_": usually, "Unsure": Unsure}
    exec(_SKIPPED.format(", ".join(signature(function.py_func).parameters)), scope)
    skipped: Any = scope["skipped"]
    skipped.__defaults__ = function.py_func.__defaults__
    return numba.njit(**_CHECKED, pipeline_class=FragmentCompiler)(skipped)


def _unsigned(hash_function: Any, scope: dict[str, Any]) -> Any:
    """Return a jitted hash that works on unsigned integers, as signed overflow is undefined."""
    scope.update({name: np.uint64(item) for name, item in scope.items() if isinstance(item, int)})

    def signed(key: int, number: int) -> np.int64:
        return np.int64(hash_function(np.uint64(key), np.uint64(number)))

    return numba.njit(**_INNER, pipeline_class=FragmentCompiler)(signed)
