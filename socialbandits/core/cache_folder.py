"""The folder for compiled code and downloads."""

import os
import tempfile
from functools import cache
from pathlib import Path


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
