"""Finds the folder for compiled code and downloads."""

import os
import tempfile
from functools import cache
from pathlib import Path


@cache
def cache_folder() -> Path:
    """Return the folder for compiled code and downloads; a temporary one if that is read-only."""
    import platformdirs

    given = os.environ.get("SOCIALBANDITS_CACHE") or platformdirs.user_cache_dir("socialbandits")
    folder = Path(given).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="socialbandits-"))
    return folder
