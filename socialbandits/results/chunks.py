"""Finished chunks on disk, filed under the identity of their job."""

import io
import re
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from socialbandits.core.atomic_files import is_temporary, read_sealed, write_sealed
from socialbandits.errors import InputError
from socialbandits.results.files import explaining_failure
from socialbandits.running.stores import Chunk, Job

_IDENTITY, _CHUNK = re.compile(r"[0-9a-f]{24}"), re.compile(r"(\d+)-(\d+)\.npz")


class ChunkFolder:
    """The store in a result folder. A damaged or misplaced chunk counts as missing.

    `within` keeps the chunks of all jobs under that one identity.
    """

    lasts = True

    def __init__(self, result: Path, within: str = "") -> None:
        self._folder, self._within = result.absolute() / "chunks", within
        self._whole: set[str] = set()

    def held(self, job: Job) -> list[range]:
        """Return which of a job's runs or people are saved undamaged, as disjoint ranges."""
        identity, count = job.work
        home = self._folder / self._within / identity
        names = (_CHUNK.fullmatch(path.name) for path in home.glob("*"))
        found = [range(int(name[1]), int(name[2])) for name in names if name]
        # Chunks of twin conditions may overlap; keep the chain that covers the most runs.
        chains: dict[int, list[range]] = {0: []}
        for items in sorted(found, key=lambda items: (items.stop, items.start)):
            if items.stop <= count and self._is_whole(self._name(job, items)):
                before = (
                    items.start
                    if items.start in chains
                    else max(s for s in chains if s < items.start)
                )
                options = [[*chains[before], items], chains[max(chains)]]
                chains[items.stop] = max(options, key=lambda chain: sum(map(len, chain)))
        return chains[max(chains)]

    def put(self, job: Job, items: range, chunk: Chunk) -> None:
        """Save a chunk, with a checksum."""
        name, packed = self._name(job, items), io.BytesIO()
        with explaining_failure(self._folder / name):
            np.savez(packed, **chunk)  # type: ignore[arg-type]
            write_sealed(self._folder / name, packed.getbuffer(), name)
        self._whole.add(name)

    def get(self, job: Job, items: range) -> Chunk:
        """Return a saved chunk. Raise `InputError` if it is damaged or holds more than arrays."""
        name = self._name(job, items)
        if (data := read_sealed(self._folder / name, name)) is None:
            raise InputError(f"{self._folder / name} has been damaged; give the same command again")
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                return dict(arrays)
        except (ValueError, TypeError, BadZipFile):  # anyone can seal a file
            raise InputError(
                f"{self._folder / name} holds more than plain arrays, so socialbandits did not "
                "write it; delete it, and give the same command again"
            ) from None

    def identities(self) -> set[str]:
        """Return the identities that have saved work."""
        homes = self._homes()
        return {h.name for h in homes if any(_CHUNK.fullmatch(p.name) for p in h.rglob("*"))}

    def keep_only(self, identities: set[str]) -> None:
        """Delete the chunks of all other identities, and files that a crash left half written."""
        for home in self._homes():
            is_stale = home.name not in identities
            for path in [*sorted(home.rglob("*"), reverse=True), home]:
                if is_temporary(path) or (is_stale and _CHUNK.fullmatch(path.name)):
                    path.unlink()
                elif is_stale and _IDENTITY.fullmatch(path.name):
                    with suppress(OSError):  # someone has put a file of their own in it
                        path.rmdir()

    def _homes(self) -> list[Path]:
        """Return the folders of chunks, one for each identity."""
        return [home for home in self._folder.glob("*") if _IDENTITY.fullmatch(home.name)]

    def _name(self, job: Job, items: range) -> str:
        """Return a chunk's path within the folder of chunks."""
        return f"{self._within}/{job.work[0]}/{items.start}-{items.stop}.npz".lstrip("/")

    def _is_whole(self, name: str) -> bool:
        """Return whether a chunk's file passes its checksum."""
        if name not in self._whole and read_sealed(self._folder / name, name) is not None:
            self._whole.add(name)
        return name in self._whole
