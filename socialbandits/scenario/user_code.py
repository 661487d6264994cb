"""Loads a class or a function that a scenario names as `my_file.py:Name`. This runs the file."""

import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from socialbandits.core.input_files import read_if_there
from socialbandits.errors import InputError, require, unknown
from socialbandits.scenario.trust import check_trusted
from socialbandits.world.policy import Policy
from socialbandits.world.soft_policies import SOFT, soft_class


def split_reference(text: Any) -> tuple[str, str] | None:
    """Return the file and the name in text such as "my_file.py:Name", or None if it is not that."""
    found = re.fullmatch(rf"(.+\.py):((?:{SOFT})?\w+)", text) if isinstance(text, str) else None
    return (found[1], found[2]) if found else None


def load_class(file: str, name: str, base: type) -> Any:
    """Run a user's file, and return the subclass of `base` that it defines under this name."""
    if name.startswith(SOFT) and base is Policy:
        return soft_class(load_class(file, name.removeprefix(SOFT), base))
    module = _load_module(Path(file))
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__
    }
    if name not in classes:
        raise unknown(f"class in {Path(file).name}:", name, classes)
    require(
        issubclass(classes[name], base),
        f"{name} should be a subclass of socialbandits.{base.__name__}",
    )
    return classes[name]


def load_function(file: str, name: str) -> Any:
    """Run a user's file, and return its function of this name."""
    members = vars(_load_module(Path(file))).items()
    functions = {key: value for key, value in members if callable(value)}
    if name not in functions:
        raise unknown(f"function in {Path(file).name}:", name, functions)
    return functions[name]


def _load_module(path: Path) -> ModuleType:
    """Return a user's file as a module. It is run once for each content, and only if trusted."""
    # Run from the bytes that were hashed: Python's own cache can miss a quick edit.
    if (source := read_if_there(str(path))) is None:
        raise InputError(f"{path}: no such file; paths are relative to the scenario")
    check_trusted(path, source)
    name = f"socialbandits_user_{source.digest[:24]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source.data, str(path), "exec", dont_inherit=True), vars(module))
        except Exception as error:
            del sys.modules[name]
            raise InputError(f"{path} failed to run: {type(error).__name__}: {error}") from error
        cloudpickle.register_pickle_by_value(module)  # workers do not have the file
    return sys.modules[name]
