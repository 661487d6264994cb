"""Digests that change whenever a value, or any code or constant it relies on, changes.

Stored work and machine code are reused on the strength of a digest. So nothing is passed over:
a value whose content cannot be read raises `Unidentifiable`.
"""

import copyreg
import hashlib
import inspect
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from socialbandits.core.introspection import (
    cells_of,
    globals_used,
    is_library,
    is_ours,
    members_used,
    modules_imported,
    names_used,
)

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
_BOOKKEEPING = {"__repr__", "__annotate_func__", "_abc_impl", "observables", "_datasets"}


class Unidentifiable(Exception):
    """Raised when a value cannot be fingerprinted. The message names the obstacle."""


def fingerprint(*values: Any, with_our_code: bool = False) -> str:
    """Return a short digest of the values, and of all the code and constants that they rely on.

    This package's own functions count by name alone, unless `with_our_code` is set.
    """
    digest = hashlib.sha256()
    try:
        for piece in _Walk(with_our_code).pieces(values, []):
            data = piece if isinstance(piece, bytes) else piece.encode(errors="surrogatepass")
            digest.update(b"%d:" % len(data))
            digest.update(data)
    except RecursionError:
        raise Unidentifiable("a value that is nested too deeply") from None
    return digest.hexdigest()[:24]


def texts_in(*values: Any) -> tuple[set[str], bool]:
    """Return the names and strings in the values and their code, and whether that is all."""
    walk = _Walk(with_our_code=False)
    try:
        for _ in walk.pieces(values, []):
            pass
    except (Unidentifiable, RecursionError):
        return walk.texts, False
    return walk.texts, True


class _Walk:
    """Visits everything that a value holds or refers to, each thing once."""

    def __init__(self, with_our_code: bool) -> None:
        self._with_our_code = with_our_code
        # The values are kept alive here, so that no id is used twice.
        self._seen: dict[Any, tuple[int, Any]] = {}
        self.texts: set[str] = set()

    def pieces(self, value: Any, names: list[str]) -> Iterator[str | bytes]:
        """Yield the texts and bytes that identify a value.

        `names` are the attributes that the code at hand may read from a module.
        """
        if type(value) in _PLAIN:
            if type(value) is str:
                self.texts.add(value)
            yield repr(value)
        elif type(value) is tuple:
            yield f"({len(value)}"
            for item in value:
                yield from self.pieces(item, names)
        elif type(value) is np.ndarray and not value.dtype.hasobject:
            self.texts.update(value.ravel().tolist() if value.dtype.kind == "U" else ())
            yield f"{value.dtype}{value.shape}"
            yield value.tobytes()
        else:
            visit = (id(value), *names) if isinstance(value, ModuleType) else id(value)
            if visit in self._seen:
                yield f"again {self._seen[visit][0]}"
                return
            self._seen[visit] = len(self._seen), value
            if isinstance(value, FunctionType):
                names = names_used(value.__code__)
            yield type(value).__name__
            yield from self.pieces(self._parts(value, names), names)

    def _parts(self, value: Any, names: list[str]) -> tuple:
        """Return the inner values that identify a container, some code or another object."""
        if type(value) is list:
            return tuple(value)
        if type(value) in (dict, MappingProxyType):
            return tuple(value.items())
        if type(value) in (set, frozenset):
            self.texts.update(x for x in value if type(x) is str)
            return tuple(sorted(fingerprint(x, with_our_code=self._with_our_code) for x in value))
        if isinstance(value, ModuleType):
            return value.__name__, None if is_library(value) else members_used(value, names)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return _class(value)
        if isinstance(value, CodeType):
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            return (
                value.co_code,
                value.co_exceptiontable,
                value.co_consts,
                value.co_names,
                arguments,
            )
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return (value.fget,)
        if inspect.isgetsetdescriptor(value):  # of a class written in C
            return (value.__qualname__,)
        if isinstance(value, np.ufunc) and "vectorized" in value.__name__:
            raise Unidentifiable(f"the function {value.__name__}")
        if isinstance(value, cached_property):
            return (value.func,)
        if type(value).__module__.startswith("numba."):
            for source in ("py_func", "_defn", "_dispatcher"):
                if hasattr(value, source):
                    return getattr(value, source), getattr(value, "targetoptions", None)
        if isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
            return (value.__wrapped__,)
        return _as_pickled(value)

    def _function(self, function: FunctionType) -> tuple:
        """Return what identifies a function: a library's name, or else its code and all that it
        uses.
        """
        if is_library(function) or (is_ours(function) and not self._with_our_code):
            # A decorator holds the user's function in a cell.
            cells = cells_of(function) if "<locals>" in function.__code__.co_qualname else ()
            return function.__module__, function.__qualname__, cells
        modules = modules_imported(function)
        defaults = function.__defaults__, function.__kwdefaults__
        used = cells_of(function), globals_used(function), modules, vars(function)
        return function.__name__, function.__code__, defaults, used


def _class(owner: type) -> tuple:
    """Return what identifies a class: a library's name, or else its members too."""
    # A class from a user's file lives in a module that is named after the file's content.
    name = owner.__module__, owner.__qualname__
    if is_library(owner):
        return name
    members = {
        key: member
        for key, member in sorted(vars(owner).items())
        if key not in _BOOKKEEPING and (isinstance(member, FunctionType) or key[:2] != "__")
    }
    if is_ours(owner):  # the version stands for our methods, but not for what a user has patched
        members = {key: member for key, member in members.items() if _is_patchable(member)}
        return owner.__qualname__, members
    return name, owner.__bases__, members


def _is_patchable(member: Any) -> bool:
    """Return whether a member of one of our classes is a constant, or a user's function."""
    if isinstance(member, FunctionType):
        return not (is_ours(member) or is_library(member) or member.__name__.startswith("__"))
    return isinstance(member, int | float | str | tuple | np.number)


def _as_pickled(value: Any) -> tuple:
    """Return pickle's recipe for an object, with all its state, or raise `Unidentifiable`."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # a class may refuse in any way it likes
        raise Unidentifiable(f"a value of type {type(value).__name__}") from None
    if isinstance(recipe, str):
        return getattr(value, "__module__", None), recipe
    # The last two parts, where given, iterate over a container's items.
    return type(value), *recipe[:3], *(tuple(items or ()) for items in recipe[3:5])
