"""Writing a file whole or not at all, and knowing later that it is still as it was written."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SEAL_BYTES = hashlib.sha256().digest_size


def temporary_name(path: Path) -> Path:
    """Return a temporary name beside a path, which no other writer has, even on another machine."""
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(8)}.draft")


def is_temporary(path: Path) -> bool:
    """Return whether a path has the form of one of our temporary names."""
    return re.fullmatch(r"\..+\.[0-9a-f]{16}\.draft", path.name) is not None


@contextmanager
def writing_whole(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write to, which takes the place of `path` only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_name(path)
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_sealed(path: Path, data: bytes | memoryview, label: str) -> None:
    """Write data followed by its checksum.

    That covers `label` too, so that a file cannot pass under another's name.
    """
    with writing_whole(path) as temporary, temporary.open("wb") as file:
        file.write(data)
        file.write(_seal(data, label))


def read_sealed(path: Path, label: str) -> bytes | None:
    """Return what `write_sealed` was given; None if the file is missing or changed in any bit."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    data, seal = content[:-_SEAL_BYTES], content[-_SEAL_BYTES:]
    return data if seal == _seal(data, label) else None


def _seal(data: bytes | memoryview, label: str) -> bytes:
    """Return the checksum of some data and its label."""
    digest = hashlib.sha256(f"{label}\n".encode())
    digest.update(data)
    return digest.digest()
