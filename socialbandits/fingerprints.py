"""Digests that change whenever a value, or any code or constant it relies on, changes."""

import dataclasses
import hashlib
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numpy", "numba", "scipy", "networkx", "mesa", "pandas", *sys.stdlib_module_names}


def is_library(value: Any) -> bool:
    """Whether a function, class or module belongs to Python or a dependency."""
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return name != "__main__" and str(name).partition(".")[0] in _LIBRARIES


def names_used(code: CodeType) -> list[str]:
    nested = (names_used(part) for part in code.co_consts if isinstance(part, CodeType))
    return sorted({*code.co_names, *(name for names in nested for name in names)})


def globals_used(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in names_used(function.__code__) if name in scope}


def members_used(module: ModuleType, names: list[str]) -> dict[str, Any]:
    """The module's members among `names`; lazy exports count as members."""
    present = {*vars(module), *getattr(module, "__all__", ())}
    return {name: getattr(module, name) for name in names if name in present}


def fingerprint(*values: Any) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(values, [], {}):
        digest.update(piece if isinstance(piece, bytes) else piece.encode())
        digest.update(b"\0")
    return digest.hexdigest()[:24]


def _pieces(value: Any, names: list[str], seen: dict[Any, int]) -> Iterator[str | bytes]:
    if type(value).__module__.startswith("numba."):
        value = getattr(value, "py_func", None) or getattr(value, "_defn", value)
    if isinstance(value, FunctionType | type | ModuleType):
        yield value.__name__
        visit = (value, tuple(names)) if isinstance(value, ModuleType) else value
        if is_library(value) or visit in seen:
            return
        seen[visit] = len(seen)
        if isinstance(value, FunctionType):
            names = names_used(value.__code__)
        yield from _pieces(_contents(value, names), names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _pieces((value.co_consts, value.co_names, value.co_varnames), names, seen)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}"
        yield value.tobytes()
    elif isinstance(value, dict):
        yield from _pieces(list(value.items()), names, seen)
    elif isinstance(value, list | tuple | np.ndarray):
        yield f"[{len(value)}"
        for item in value:
            yield from _pieces(item, names, seen)
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        yield from _pieces([type(value).__name__, fields], names, seen)
    else:
        yield repr(value)


def _contents(value: FunctionType | type | ModuleType, names: list[str]) -> Any:
    if isinstance(value, ModuleType):
        return members_used(value, names)
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, cells, globals_used(value)
    members = {name: item for name, item in vars(value).items() if not name.startswith("__")}
    methods = {name: getattr(item, "fget", item) for name, item in sorted(members.items())}
    plain = FunctionType | int | float | str | tuple | list
    kept = {name: item for name, item in methods.items() if isinstance(item, plain)}
    # A class from a user's file lives in a module that is named after the file's content.
    return value.__module__, getattr(value, "_fields", None), kept
