"""Loads a result folder of any analysis."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any

from socialbandits import analyses
from socialbandits.errors import require
from socialbandits.results.base import BaseResult
from socialbandits.results.table_files import finished_manifest


def load(folder: str | Path) -> Any:
    """Read a result folder. This reads data only, and runs none of the folder's code.

    Args:
        folder: One that `run`, `influence`, `worlds`, `fit` or `ties` wrote, in any release.

    Returns:
        The `Result`, `Influence`, `Worlds`, `Fit` or `Ties` that it holds.
    """
    manifest = finished_manifest(Path(folder))
    name = manifest["analysis"]
    packages = {"study": "socialbandits.study"} | {
        each.name: f"{analyses.__name__}.{each.name}"
        for each in pkgutil.iter_modules(analyses.__path__)
        if Path(each.module_finder.path, each.name, "result.py").is_file()  # type: ignore[union-attr]
    }
    require(
        name in packages, f'{folder} holds the unknown analysis "{name}"; upgrade socialbandits'
    )
    module = import_module(f"{packages[name]}.result")
    (kind,) = (x for x in BaseResult.__subclasses__() if x.__module__ == module.__name__)
    return kind._load(Path(folder), manifest)
