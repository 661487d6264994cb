"""Keeps compiled machine code on disk.

The cache only saves time. Whatever is missing, damaged or cannot be written is compiled again.
"""

import logging
import pickle
from contextlib import suppress
from functools import cache
from typing import Any

from socialbandits.core.atomic_files import read_sealed, write_sealed
from socialbandits.core.cache_folder import cache_folder


@cache
def _say_compiling() -> None:
    """Log, once, that compiling has begun.

    At this level it reaches stderr with no set-up, and unlike a notice it never raises.
    """
    logging.getLogger("socialbandits").warning(
        "Compiling. This takes some seconds, and the result is kept for next time."
    )


class MachineCode:
    """Stores one function's machine code with a checksum, in place of numba's unchecked cache."""

    def __init__(self, name: str) -> None:
        self._name, self._path = name, cache_folder() / "compiled" / name

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return to numba the stored compile result, or None if it is missing or damaged."""
        from numba.core.compiler import CompileResult

        context.refresh()
        data = read_sealed(self._path, self._name)
        if not data:
            _say_compiling()
            return None
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Write a compile result to disk, if it can be reused. numba calls this."""
        from numba.core.serialize import dumps

        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        with suppress(OSError):
            write_sealed(self._path, dumps(compiled._reduce()), self._name)
