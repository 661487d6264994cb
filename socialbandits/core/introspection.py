"""What a function's code refers to: its globals, its helpers, and whose they are."""

import dis
import inspect
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from importlib import import_module
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

_DEPENDENCIES = {"numpy", "numba", "llvmlite", "scipy", "networkx", "mesa", "pandas", "pyarrow"}
_LIBRARIES = _DEPENDENCIES | sys.stdlib_module_names
_READERS = {"environ", "getenv", "loadtxt", "genfromtxt", "fromfile"}
_READERS |= {"read_text", "read_bytes", "read_csv", "read_parquet", "read_excel"}
_MADE_AT_RUN_TIME = 1 << 9  # CPython's flag for a class that is not written in C


def _package_of(value: Any) -> str:
    """Return the name of the top-level package of a function, class or module."""
    if isinstance(value, FunctionType):  # a decorator may have copied another's __module__
        return str(value.__globals__.get("__name__")).partition(".")[0]
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return str(name).partition(".")[0]


def is_ours(value: Any) -> bool:
    """Return whether a function, class or module belongs to this package."""
    return _package_of(value) == "socialbandits"


def is_library(value: Any) -> bool:
    """Return whether a function, class or module belongs to Python or a dependency."""
    package = _package_of(value)
    if package == "__main__" or package not in _LIBRARIES:
        return False
    if isinstance(value, type) and value.__flags__ & _MADE_AT_RUN_TIME:
        # A user's class made by exec or make_dataclass bears the name of a module that lacks it.
        return getattr(sys.modules.get(value.__module__), value.__name__, None) is value
    return True


def users_members(owner: type) -> list[Any]:
    """Return the methods and properties that a user wrote in a class or its bases."""
    bases = [base for base in owner.__mro__ if not (is_ours(base) or is_library(base))]
    members = [member for base in bases for member in vars(base).values()]
    return [
        member
        for member in members
        if isinstance(
            member, FunctionType | property | cached_property | staticmethod | classmethod
        )
        and not _is_generated(member)
    ]


def _is_generated(member: Any) -> bool:
    """Return whether `dataclass` wrote it."""
    code = getattr(inspect.unwrap(member), "__code__", None)
    return code is not None and code.co_qualname.startswith("__create_fn__")


def _nested(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object, and those of all the functions and lambdas inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def names_used(code: CodeType) -> list[str]:
    """Return every global and attribute that the code mentions."""
    return sorted({name for part in _nested(code) for name in part.co_names})


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield the bytecode instructions of some code, and of the functions inside it."""
    return (step for part in _nested(code) for step in dis.get_instructions(part))


@lru_cache(maxsize=4096)
def _operands(code: CodeType, operation: str) -> list[str]:
    """Return the names to which the code applies one bytecode operation, such as LOAD_GLOBAL."""
    return sorted({step.argval for step in _steps(code) if step.opname == operation})


def called_bare(code: CodeType) -> set[str]:
    """Return the names that the code calls with no arguments."""
    telling = (step for step in _steps(code) if step.opname not in ("PUSH_NULL", "PRECALL"))
    return {str(a.argval) for a, b in pairwise(telling) if b.opname == "CALL" and b.arg == 0}


def reads_outside(function: FunctionType, values: list[Any]) -> str | None:
    """Return a name by which a function reads a file or the environment, or None.

    `values` are those that `reach` gives with it.
    """
    names = set(names_used(function.__code__)) & _READERS
    names |= set(_operands(function.__code__, "LOAD_GLOBAL")) & {"open", "eval"}
    if None in modules_imported(function):
        names.add("import")
    loaders = (getattr(value, "load", None) for value in values if isinstance(value, ModuleType))
    is_attribute = any(hasattr(v, "load") for v in values if not isinstance(v, ModuleType))
    if "load" in names_used(function.__code__) and any(loaders) and not is_attribute:
        names.add("load")
    return min(names, default=None)


def globals_used(function: FunctionType) -> dict[str, Any]:
    """Return the global variables that a function reads, by name."""
    scope = function.__globals__
    names = _operands(function.__code__, "LOAD_GLOBAL")
    return {name: scope[name] for name in names if name in scope}


def modules_imported(function: FunctionType) -> list[ModuleType | None]:
    """Return the modules that a function imports in its body; None for one that is not found."""
    modules: list[ModuleType | None] = []
    for name in _operands(function.__code__, "IMPORT_NAME"):
        try:
            modules.append(import_module(name))
        except (ImportError, ValueError):
            modules.append(None)
    return modules


def cells_of(function: FunctionType) -> list[Any]:
    """Return the values that a function holds from enclosing functions."""
    values = []
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            values.append(None)
    return values


def members_used(module: ModuleType, names: list[str]) -> dict[str, Any]:
    """Return the module's members among `names`; lazy exports count as members."""
    present = {*vars(module), *getattr(module, "__all__", ())}
    return {name: getattr(module, name) for name in names if name in present}


def reach(function: Any, owner: object) -> Iterator[tuple[FunctionType, list[Any]]]:
    """Yield a method of `owner` and each helper that it may call, with the values each uses."""
    waiting, seen = [function], set()
    while waiting:
        function = waiting.pop()
        if id(function) in seen or not isinstance(function, FunctionType) or is_library(function):
            continue
        seen.add(id(function))
        used = [*globals_used(function).values(), *cells_of(function), owner]
        used += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        if not is_ours(function):
            used += modules_imported(function)
        values = _with_members(used, names_used(function.__code__))
        yield function, values
        waiting += values


def _with_members(values: list[Any], names: list[str]) -> list[Any]:
    """Return the values, and whatever a chain of the attributes `names` may lead to from them."""
    found: dict[int, Any] = {}
    while values:
        value = values.pop()
        if id(value) in found:
            continue
        found[id(value)] = value
        attributes = ["__wrapped__", "py_func"]
        if isinstance(value, partial):
            values += [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, property | cached_property):
            values.append(value.fget if isinstance(value, property) else value.func)
        elif inspect.ismethod(value) or isinstance(value, staticmethod | classmethod):
            values += [value.__func__, getattr(value, "__self__", None)]
        elif not is_library(value if isinstance(value, type | ModuleType) else type(value)):
            attributes += [*names, "__call__"]
        values += [inspect.getattr_static(value, name, None) for name in attributes]
        if isinstance(value, ModuleType) and is_ours(value):
            values += members_used(value, names).values()  # ours are imported when first used
    return list(found.values())


def has_try(function: Any) -> bool:
    """Return whether a function's own body has a `try` or `with` block."""
    return any(step.opname == "PUSH_EXC_INFO" for step in dis.get_instructions(function))
