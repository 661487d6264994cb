"""The cache folder, and the machine code that is kept in it.

The cache only saves time. Whatever is missing, damaged or cannot be written is compiled again.
"""

import logging
import os
import pickle
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from socialbandits.core.saving import read_sealed, write_sealed


@cache
def cache_folder() -> Path:
    """Where machine code and downloads are kept. The install folder may be read-only."""
    import platformdirs

    given = os.environ.get("SOCIALBANDITS_CACHE") or platformdirs.user_cache_dir("socialbandits")
    folder = Path(given).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="socialbandits-"))
    return folder


@cache
def _say_compiling() -> None:
    """Once. At this level it reaches stderr with no set-up, and unlike a notice it never raises."""
    logging.getLogger("socialbandits").warning(
        "Compiling. This takes some seconds, and the result is kept for next time."
    )


class MachineCode:
    """Takes the place of a numba dispatcher's cache, whose files are loaded unchecked."""

    def __init__(self, name: str) -> None:
        self._name, self._path = name, cache_folder() / "compiled" / name

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        context.refresh()
        data = read_sealed(self._path, self._name)
        if not data:
            _say_compiling()
            return None
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        with suppress(OSError):
            write_sealed(self._path, dumps(compiled._reduce()), self._name)
