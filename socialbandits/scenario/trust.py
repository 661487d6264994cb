"""Decides which of a scenario's Python files may run.

A result folder may come from anyone, and nothing in it can vouch for it. So its code runs only if
this user has run the same content before, or allows it. The record of that is in the user's cache.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from socialbandits.core.cache_folder import cache_folder
from socialbandits.core.folder_paths import MANIFEST, SCENARIO, is_archived
from socialbandits.core.input_files import InputFile
from socialbandits.errors import require

_WRITTEN_BY_US = (SCENARIO, "population.toml", "new-population.toml")
_needs_trust: ContextVar[Callable[[Path], bool]] = ContextVar(
    "needs_trust", default=lambda _: False
)


@contextmanager
def guarding_code(scenario: Path, trust_code: bool, is_stored: bool = False) -> Iterator[None]:
    """Make `check_trusted` refuse unfamiliar code from a result folder, within the block.

    That is all code that a result folder's scenario names, or the archived code of any other.
    """
    is_stored = is_stored or _is_in_a_result(scenario) or _is_in_a_result(scenario.resolve())
    token = _needs_trust.set(lambda path: not trust_code and (is_stored or is_archived(path)))
    try:
        yield
    finally:
        _needs_trust.reset(token)


def _is_in_a_result(scenario: Path) -> bool:
    """Return whether the scenario is one that was written into a result folder."""
    return scenario.name.lower() in _WRITTEN_BY_US and scenario.with_name(MANIFEST).exists()


def check_trusted(path: Path, source: InputFile) -> None:
    """Raise `InputError` unless the file may run, and else remember that it has."""
    record = cache_folder() / "trusted" / source.digest
    require(
        record.exists() or not _needs_trust.get()(path),
        f"{path} is Python that comes by way of a result folder, and you have not run it before. "
        "Read it, and any other that the scenario names; to run them, add --trust-code "
        "(in Python, trust_code=True)",
    )
    with suppress(OSError):  # it is then asked about next time
        record.parent.mkdir(exist_ok=True)
        record.touch()
