"""Whether some work may go into a folder, and keeping other processes out while it does."""

import errno
import os
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock

from socialbandits import __version__
from socialbandits.core.atomic_files import is_temporary
from socialbandits.core.components import Component
from socialbandits.core.fingerprints import Unidentifiable, fingerprint
from socialbandits.core.folder_paths import INPUTS, TABLES
from socialbandits.errors import InputError, require
from socialbandits.results.chunks import ChunkFolder
from socialbandits.results.manifest import (
    NO_RESULTS,
    Manifest,
    digest_of,
    file_digest,
    read_manifest,
    we_wrote,
)
from socialbandits.world.hooks import check_no_outside_input

_LOCK, _MARKER = ".lock", ".socialbandits-is-writing"
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


class Work(NamedTuple):
    """What a folder must know of an analysis before it starts."""

    plan: dict[str, int]  # a count of runs for each identity
    names: Sequence[str]  # of some files that it is sure to write
    contents: Mapping[str, bytes] = {}  # the files that are known before it starts
    sources: Collection[Path] | None = None  # the files that it read, if they are known
    private_notices: Mapping[str, str] = {}  # each with what is stored in its place, if anything
    chunks_within: str = ""  # its own identity, if its jobs have others
    why_unique: str = ""  # what kept it from being fingerprinted, if anything did


def work_identified_by(
    content: tuple, names: Sequence[str], parts: Sequence[Component] = ()
) -> Work:
    """Return the `Work` of an analysis whose result depends on `content` alone.

    What cannot be fingerprinted matches no other work, and so never resumes. That is also so if
    one of the `parts` that it plays has a hook that reads a file or the environment.
    """
    try:
        check_no_outside_input(parts)
        identity, why_unique = fingerprint(__version__, *content), ""
    except Unidentifiable as obstacle:
        identity, why_unique = secrets.token_hex(12), str(obstacle)
    return Work({identity: 1}, names, chunks_within=identity, why_unique=why_unique)


def check_claim(folder: Path, work: Work, overwrite: bool) -> None:
    """Raise `InputError` if writing the work into the folder would lose anything.

    `overwrite` lets our own results be replaced. It never covers anyone else's files.
    """
    require(not folder.is_file(), f"{folder} is a file; give a folder")
    if not folder.is_dir():
        return
    manifest = read_manifest(folder)
    if manifest is None:
        others = [
            p for p in folder.iterdir() if p.name not in (_LOCK, _MARKER) and not is_temporary(p)
        ]
        require(overwrite or not others, f"{folder} holds other files; use a new folder (--out)")
        lock = folder / _LOCK  # locking may empty it
        check_replaceable(folder, NO_RESULTS, {_LOCK: None} if _has_content(lock) else {})
    known = {name: digest_of(data) for name, data in work.contents.items()}
    check_replaceable(folder, manifest or NO_RESULTS, known | dict.fromkeys(work.names), overwrite)
    if manifest and not overwrite:
        _check_nothing_is_lost(folder, manifest, work.plan)
        tables = [name for name in manifest["files"] if name.startswith(TABLES)]
        check_replaceable(folder, manifest, dict.fromkeys(tables))


def _has_content(path: Path) -> bool:
    return os.path.lexists(path) and path.lstat().st_size > 0


def check_replaceable(
    folder: Path, manifest: Manifest, files: Mapping[str, str | None], overwrite: bool = False
) -> None:
    """Raise `InputError` if one of the files is in the way, and is not as we wrote it.

    `files` gives the digest of what would be written, where that is known. A change in an inner
    table may be damage, so `overwrite` lets that be replaced.
    """
    for name, digest in files.items():
        path, is_listed = folder / name, name in manifest["files"]
        if not os.path.lexists(path) or we_wrote(folder, manifest, name):
            continue
        if digest and (is_listed or name.startswith(INPUTS)) and file_digest(path) == digest:
            continue  # it would come out the same
        how = "has changed since socialbandits wrote it" if is_listed else "is a file of your own"
        fix = "rename it, or use another folder (--out)"
        if path.resolve() != folder.resolve() / name:
            how = "is reached through a link"
        elif is_listed and name.startswith(TABLES):
            if overwrite:
                continue
            fix = "rename it to keep it, or have it rebuilt (--overwrite)"
        raise InputError(f"{path} {how}, so it will not be replaced; {fix}")


def _check_nothing_is_lost(folder: Path, manifest: Manifest, plan: dict[str, int]) -> None:
    """Raise `InputError` unless the plan only goes on from the folder's, or adds to it."""
    fix = "use another folder (--out), or replace them (--overwrite)"
    held, begun = manifest["plan"], ChunkFolder(folder).identities()
    written_by = manifest.get("versions", {}).get("socialbandits", "of an earlier version")
    require(
        written_by == __version__ or not held,
        f"{folder} holds results of socialbandits {written_by}, whose work {__version__} "
        f"cannot go on from; {fix}",
    )
    other = "another scenario, seed, input file or version"
    require(held.keys() <= plan.keys(), f"{folder} holds the results of {other}; {fix}")
    require(begun <= plan.keys(), f"{folder} holds unfinished runs of {other}; {fix}")
    for identity, runs in held.items():
        require(
            runs <= plan[identity], f"{folder} holds results of more runs ({runs} in all); {fix}"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder if need be, and keep other processes from writing to it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _acquire(folder)
    except filelock.Timeout as busy:
        marker = Path(busy.lock_file)
        # A marker outlives a process that was killed on another machine.
        if_not = f". If none is, delete {marker}" if marker.name == _MARKER else ""
        raise InputError(
            f"another process is writing to {folder}; wait for it, or use another folder{if_not}"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}); use another folder"
        ) from None
    try:
        yield
    finally:
        lock.release()


def _acquire(folder: Path) -> filelock.BaseFileLock:
    """Return a held lock, or a marker file where a cluster's file system has no locks."""
    lock: filelock.BaseFileLock = filelock.FileLock(folder / _LOCK, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = filelock.SoftFileLock(folder / _MARKER)
        lock.acquire(timeout=0.2)  # a first try may only clear a dead process's marker
    return lock
