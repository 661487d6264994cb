"""Writing a file whole or not at all, and knowing later that it is still as it was written."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SEAL_BYTES = hashlib.sha256().digest_size


def draft_for(path: Path) -> Path:
    """A name that no other writer has, even on another machine that shares the disk."""
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(8)}.draft")


def is_draft(path: Path) -> bool:
    return re.fullmatch(r"\..+\.[0-9a-f]{16}\.draft", path.name) is not None


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_for(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_sealed(path: Path, data: bytes | memoryview, label: str) -> None:
    """The seal covers `label` too, so that a file cannot pass under another's name."""
    with drafting(path) as draft, draft.open("wb") as file:
        file.write(data)
        file.write(_seal(data, label))


def read_sealed(path: Path, label: str) -> bytes | None:
    """What `write_sealed` was given; None if the file is missing or changed in any bit."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    data, seal = content[:-_SEAL_BYTES], content[-_SEAL_BYTES:]
    return data if seal == _seal(data, label) else None


def _seal(data: bytes | memoryview, label: str) -> bytes:
    digest = hashlib.sha256(f"{label}\n".encode())
    digest.update(data)
    return digest.digest()
