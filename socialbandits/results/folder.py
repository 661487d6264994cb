"""Writing into a result folder. Earlier results stay whole until new ones are ready."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from socialbandits import __version__
from socialbandits.core.atomic_files import is_temporary, temporary_name
from socialbandits.core.folder_paths import INPUTS, is_archived, is_as_archived, without_folders
from socialbandits.core.input_files import paths_read
from socialbandits.errors import notify
from socialbandits.results.chunks import ChunkFolder
from socialbandits.results.claims import Work, check_claim, check_replaceable, locked
from socialbandits.results.files import explaining_failure, write_bytes
from socialbandits.results.manifest import (
    NO_RESULTS,
    Manifest,
    file_digest,
    read_manifest,
    we_wrote,
    write_manifest,
)

_PACKAGES = ("numpy", "numba", "mesa", "networkx", "scipy", "pandas")


@contextmanager
def claim(folder: Path, work: Work, overwrite: bool) -> Iterator["ResultFolder"]:
    """Check that nothing in a folder would be lost, lock it, and yield it for writing."""
    if work.why_unique:
        notify(
            f"the analysis depends on {work.why_unique}, which cannot be fingerprinted, so its "
            "saved work is never reused"
        )
    check_claim(folder, work, overwrite)
    with locked(folder):
        check_claim(folder, work, overwrite)  # it may have changed before the lock was ours
        for left_by_a_crash in filter(is_temporary, folder.iterdir()):
            _remove(left_by_a_crash)
        if read_manifest(folder) is None:
            write_manifest(folder, **NO_RESULTS)
        yield ResultFolder(folder, work, overwrite)


class ResultFolder:
    """A result folder that is locked for some work, with the store of its chunks."""

    def __init__(self, path: Path, work: Work, overwrite: bool) -> None:
        self._path, self._work, self._overwrite = path, work, overwrite
        self.chunks = ChunkFolder(path, work.chunks_within)
        self._temporary = temporary_name(path / "result")
        self._names: set[str] = set()

    def file(self, name: str) -> Path:
        """Return where to write a file of the result, inside `writing`."""
        self._names.add(name)
        return self._temporary / name

    def shareable(self, notices: list[str]) -> list[str]:
        """Return the notices as they are stored, without folders or what an input leaves out."""
        stored, private = [], self._work.private_notices
        for notice in notices:
            if (end := max(filter(notice.endswith, private), key=len, default=None)) is None:
                stored.append(notice)
            elif private[end]:
                stored.append(notice.removesuffix(end) + private[end])
        return list(map(without_folders, stored))

    @contextmanager
    def writing(self) -> Iterator[dict[str, Any]]:
        """Move the files that are written inside into the folder, but only if all ends well.

        Yield a dict, whose entries then join the manifest.
        """
        description: dict[str, Any] = {}
        try:
            for name, data in self._work.contents.items():
                write_bytes(self.file(name), data)
            yield description
            with explaining_failure(self._path):
                self._move_in(description)
        finally:
            _remove(self._temporary)

    def _move_in(self, description: dict[str, Any]) -> None:
        """Replace the old files with the new, so that a crash at any step can be resumed."""
        folder, manifest = self._path, read_manifest(self._path) or NO_RESULTS
        new = {name: file_digest(self._temporary / name) for name in sorted(self._names)}
        ours = [name for name in manifest["files"] if we_wrote(folder, manifest, name)]
        old = {name: file_digest(folder / name) for name in ours}
        in_the_way = {name: new[name] for name in new if name not in old}
        check_replaceable(folder, manifest, in_the_way, self._overwrite)
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        entries = {"plan": self._work.plan, "sha256": new, "versions": _versions()}
        # If the moves are cut short, this shows both the old and the new files to be ours.
        write_manifest(folder, **entries, files=sorted(old | new), replacing=old, complete=False)
        for name in new:
            (self._temporary / name).replace(folder / name)
        for name in old.keys() - new.keys():
            if not name.startswith(INPUTS):
                (folder / name).unlink()
        kept_inputs = list(self._clear_inputs(manifest))
        self.chunks.keep_only(set(self._work.plan))
        write_manifest(folder, **description, **entries, files=list(new), complete=True)
        for name in manifest["files"]:
            if name not in new and not name.startswith(INPUTS) and (folder / name).exists():
                notify(f"{folder / name} is from the old results; it is kept, since it was edited")
        notify(*kept_inputs)

    def _clear_inputs(self, manifest: Manifest) -> Iterator[str]:
        """Remove the inputs of earlier results, and say why any is kept.

        An input's place shows whether we wrote it, even if no manifest lists it any more.
        """
        folder, of_command = self._path.resolve(), paths_read()
        sources = self._work.sources if of_command is None else of_command
        for path in sorted(folder.glob(f"{INPUTS}*/*")) if manifest["files"] else ():
            name = path.relative_to(folder).as_posix()
            if name in self._names or not is_archived(path) or path.resolve() != path:
                continue
            kept = f"{self._path / name} is from old results; it is kept, since"
            if not is_as_archived(path, file_digest(path)):
                if name in manifest["files"]:
                    yield f"{kept} it was edited"
            elif sources is None or path in map(Path.resolve, sources):
                yield f"{kept} this work may read it. Move it away before you share the folder"
            elif not self._overwrite:
                yield f"{kept} it may be the only copy. To remove it, add --overwrite"
            else:
                path.unlink()
                with suppress(OSError):  # they hold other files
                    path.parent.rmdir()
                    path.parent.parent.rmdir()


def _versions() -> dict[str, str]:
    """Return the versions of this package, its main libraries and Python, and the processor."""
    versions = {"socialbandits": __version__} | {name: version(name) for name in _PACKAGES}
    return versions | {"python": platform.python_version(), "machine": platform.machine()}


def _remove(temporary: Path) -> None:
    """Delete a temporary file or folder, if it is there."""
    shutil.rmtree(temporary, ignore_errors=True)
    with suppress(OSError):
        temporary.unlink()
