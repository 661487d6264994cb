"""Compiles plain Python functions with numba, and caches the machine code safely.

numba's own cache watches one file, so it would keep running an old policy after an edit.
Here each entry point is kept under a fingerprint of all that it calls, and of the processor.
"""

import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from socialbandits.core.fingerprints import fingerprint
from socialbandits.core.garbage_collection import without_collecting
from socialbandits.core.threads import interruptibly
from socialbandits.errors import require
from socialbandits.jit.cache import MachineCode

_Function = TypeVar("_Function", bound=Callable)
_lock = threading.RLock()
_entries: dict[str, Any] = {}
_by_types: dict[tuple, Any] = {}


def trusted(function: _Function) -> _Function:
    """Mark a helper of ours as needing no index checks, even beside a user's code."""
    function.is_trusted = True  # type: ignore[attr-defined]
    return function


def compile_source(source: str, scope: dict[str, Any], example: tuple, *, checked: bool) -> Any:
    """Compile the function `entry` in `source` for arguments of the types in `example`.

    `scope` holds the functions it calls. `checked` gives them bounds checks, for code that
    a user may have written. Returns numba's compile result.
    """
    import numba

    require(not _is_turned_off(), "NUMBA_DISABLE_JIT is set; unset it")
    signature = tuple(numba.typeof(argument) for argument in example)
    layout = (str(signature), _field_names(example))
    identity = (source, scope, layout, checked, _toolchain())
    name = f"socialbandits_compiled_{fingerprint(identity, with_our_code=True)}"
    if name not in _entries:
        interruptibly(_compile_entry, name, source, scope, signature, checked)
    return _entries[name]


def _is_turned_off() -> bool:
    """Return whether NUMBA_DISABLE_JIT is set."""
    import numba

    return bool(vars(numba.config)["DISABLE_JIT"])


@cache
def _toolchain() -> tuple:
    """Return all else that decides machine code: the processor, this folder and the versions.

    Cluster nodes share a cache, but not a processor.
    """
    import numba
    from numba.core.registry import cpu_target

    processor = cpu_target.target_context.codegen().magic_tuple()
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return processor, sources, numba.__version__, np.__version__, sys.version


def _compile_entry(
    name: str, source: str, scope: dict[str, Any], signature: tuple, checked: bool
) -> None:
    """Compile `entry` from its source, or load it from disk, and keep it under `name`."""
    import numba

    from socialbandits.jit.jitted_copies import ENTRY, Mode, jitted_copy

    with _lock, without_collecting():  # which would take a sixth of the time
        if name in _entries:  # another thread was first
            return
        module = sys.modules[name] = ModuleType(name)
        mode = Mode.CHECKED if checked else Mode.TRUSTED
        vars(module).update({key: jitted_copy(item, [], mode) for key, item in scope.items()})
        exec(compile(source, f"<{name}>", "exec"), vars(module))
        entry = numba.njit(**ENTRY)(module.entry)
        entry._cache = MachineCode(name)
        entry.compile(signature)
        _entries[name] = entry.overloads[signature]


def compile_function(function: Any, example: tuple) -> Any:
    """Return a compiled, cached form of `function`, for arguments of the example's types."""
    if _is_turned_off():
        return function
    return compile_call(function, example).entry_point


def compile_call(function: Any, example: tuple) -> Any:
    """Compile a call of `function` for the example's types, and return numba's compile result."""
    arguments = ", ".join(f"a{index}" for index in range(len(example)))
    source = f"def entry({arguments}):\n    return function({arguments})\n"
    return compile_source(source, {"function": function}, example, checked=False)


def compile_once(function: Any, example: tuple) -> Any:
    """Return `compile_call`, kept by the types of the example, since fingerprints are slow.

    The function must not change, and arguments other than pointers must keep their types.
    """
    key = (function, *(getattr(each, "_numba_type_", None) for each in example))
    if key not in _by_types:
        _by_types[key] = compile_call(function, example)
    return _by_types[key]


def summarise_failure(error: Exception) -> str:
    """Return the first telling lines of an error from compiling, without numba's colours."""
    from numba.core.errors import NumbaError
    from rich.text import Text

    lines = [line.strip() for line in Text.from_ansi(str(error)).plain.splitlines()]
    telling = [line for line in lines if line and not line.startswith("Failed in")]
    kind = "numba says" if isinstance(error, NumbaError) else type(error).__name__
    return f"{kind}: {' '.join(telling[:2])[:240]}"


def _field_names(value: Any) -> list:
    """Return the field names of all the named tuples nested in a value."""
    if not isinstance(value, tuple):
        return []
    return [getattr(value, "_fields", ()), *map(_field_names, value)]
