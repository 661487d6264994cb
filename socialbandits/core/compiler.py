"""Compiles plain Python functions with numba, and caches the machine code safely.

numba's own cache watches one file, so it would keep running an old policy after an edit.
Here each entry point is kept under a fingerprint of all that it calls, and of the processor.
"""

import sys
import threading
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from socialbandits.core.background import interruptibly
from socialbandits.core.cache import MachineCode
from socialbandits.core.code import globals_used, is_library, is_ours, members_used, names_used
from socialbandits.core.fingerprints import fingerprint
from socialbandits.errors import require

# No fastmath: the compiled engine must round exactly as Python does. Reference counting is
# off because the passes never allocate, and it costs more than a decision does.
_ENTRY: Any = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = _ENTRY | {"no_cpython_wrapper": True, "forceinline": True}
_CHECKED = _INNER | {"boundscheck": True, "_nrt": True}

_lock = threading.RLock()
_entries: dict[str, Any] = {}
_twins: dict[tuple[str, bool], Any] = {}


def compile_source(source: str, scope: dict[str, Any], example: tuple, *, checked: bool) -> Any:
    """Compile the function `entry` in `source` for arguments of the types in `example`.

    `scope` holds the functions it calls. `checked` gives them bounds checks, for code that
    a user may have written. Returns numba's compile result.
    """
    import numba

    require(not _is_turned_off(), "NUMBA_DISABLE_JIT is set; unset it")
    signature = tuple(numba.typeof(argument) for argument in example)
    layout = (str(signature), _field_names(example))
    identity = (source, scope, layout, checked, _CHECKED, _twin.__code__, _toolchain())
    name = f"socialbandits_compiled_{fingerprint(identity, with_our_code=True)}"
    if name not in _entries:
        interruptibly(_compile_entry, name, source, scope, signature, checked)
    return _entries[name]


def _is_turned_off() -> bool:
    import numba

    return bool(vars(numba.config)["DISABLE_JIT"])


def _toolchain() -> tuple:
    """All else that decides the machine code. Cluster nodes share a cache, but not a processor."""
    import numba
    from numba.core.registry import cpu_target

    processor = cpu_target.target_context.codegen().magic_tuple()
    return processor, numba.__version__, np.__version__, sys.version


def _compile_entry(
    name: str, source: str, scope: dict[str, Any], signature: tuple, checked: bool
) -> None:
    import numba

    with _lock:
        if name in _entries:  # another thread was first
            return
        module = sys.modules[name] = ModuleType(name)
        vars(module).update({key: _twin(item, [], checked) for key, item in scope.items()})
        exec(compile(source, f"<{name}>", "exec"), vars(module))
        entry = numba.njit(**_ENTRY)(module.entry)
        entry._cache = MachineCode(name)
        entry.compile(signature)
        _entries[name] = entry.overloads[signature]


def compile_function(function: Any, example: tuple) -> Any:
    """A compiled, cached form of `function`. Its arguments must have the example's types."""
    if _is_turned_off():
        return function
    return compile_call(function, example).entry_point


def compile_call(function: Any, example: tuple) -> Any:
    """As `compile_function`, but it returns numba's compile result."""
    arguments = ", ".join(f"a{index}" for index in range(len(example)))
    source = f"def entry({arguments}):\n    return function({arguments})\n"
    return compile_source(source, {"function": function}, example, checked=False)


def _field_names(value: Any) -> list:
    if not isinstance(value, tuple):
        return []
    return [getattr(value, "_fields", ()), *map(_field_names, value)]


def _twin(value: Any, names: list[str], checked: bool) -> Any:
    """What compiled code uses for `value`: plain functions become jitted copies."""
    import numba

    if not isinstance(value, FunctionType | ModuleType) or is_library(value):
        return value
    if isinstance(value, ModuleType):
        stand_in = ModuleType(value.__name__)
        for name, member in members_used(value, names).items():
            vars(stand_in)[name] = _twin(member, [n for n in names if n != name], checked)
        return stand_in
    key = (fingerprint(value, with_our_code=True), checked)
    if key not in _twins:
        scope = {"__builtins__": __builtins__, "__name__": __name__}
        cells = tuple(CellType() for _ in value.__closure__ or ())
        copy = FunctionType(value.__code__, scope, value.__name__, value.__defaults__, cells)
        copy.__kwdefaults__ = value.__kwdefaults__
        # Machine code is linked by name, so each version needs a name of its own.
        copy.__qualname__ = f"{value.__name__}_{key[0]}_{int(checked)}"
        options = (_CHECKED if checked else _INNER) | (_fragment() if is_ours(value) else {})
        _twins[key] = numba.njit(**options)(copy)
        names = names_used(value.__code__)
        scope.update({k: _twin(item, names, checked) for k, item in globals_used(value).items()})
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = _twin(original.cell_contents, names, checked)
        if getattr(value, "wraps_around", False):
            _twins[key] = _unsigned(_twins[key], scope)
    return _twins[key]


def _unsigned(hash_function: Any, scope: dict[str, Any]) -> Any:
    """Signed overflow is undefined in compiled code, so a hash must work unsigned."""
    import numba

    scope.update({name: np.uint64(item) for name, item in scope.items() if isinstance(item, int)})

    def signed(key: int, number: int) -> np.int64:
        return np.int64(hash_function(np.uint64(key), np.uint64(number)))

    return numba.njit(**_INNER, **_fragment())(signed)


def _fragment() -> dict[str, Any]:
    from socialbandits.core.fragments import FragmentCompiler

    return {"pipeline_class": FragmentCompiler}
