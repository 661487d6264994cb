"""Finished chunks on disk, filed under the identity of their condition."""

import io
import re
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from socialbandits.core.atomic_files import is_draft, read_sealed, write_sealed
from socialbandits.errors import InputError
from socialbandits.results.files import explaining_failure
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.outcome import Chunk

_IDENTITY, _CHUNK = re.compile(r"[0-9a-f]{24}"), re.compile(r"(\d+)-(\d+)\.npz")


class ChunkFolder:
    """A damaged or misplaced chunk counts as missing, and so is played again.

    `within` keeps the chunks of all conditions under that one identity.
    """

    lasts = True

    def __init__(self, result: Path, within: str = "") -> None:
        self._folder, self._within = result.absolute() / "chunks", within
        self._whole: set[str] = set()

    def held(self, condition: Condition) -> list[range]:
        home = self._folder / self._within / condition.identity
        names = (_CHUNK.fullmatch(path.name) for path in home.glob("*"))
        found = [range(int(name[1]), int(name[2])) for name in names if name]
        # Chunks of twin conditions may overlap; keep the chain that covers the most runs.
        chains: dict[int, list[range]] = {0: []}
        for runs in sorted(found, key=lambda runs: (runs.stop, runs.start)):
            if runs.stop <= condition.size.runs and self._is_whole(self._name(condition, runs)):
                before = (
                    runs.start if runs.start in chains else max(s for s in chains if s < runs.start)
                )
                options = [[*chains[before], runs], chains[max(chains)]]
                chains[runs.stop] = max(options, key=lambda chain: sum(map(len, chain)))
        return chains[max(chains)]

    def put(self, condition: Condition, runs: range, chunk: Chunk) -> None:
        name, packed = self._name(condition, runs), io.BytesIO()
        with explaining_failure(self._folder / name):
            np.savez(packed, **chunk)  # type: ignore[arg-type]
            write_sealed(self._folder / name, packed.getbuffer(), name)
        self._whole.add(name)

    def get(self, condition: Condition, runs: range) -> Chunk:
        name = self._name(condition, runs)
        if (data := read_sealed(self._folder / name, name)) is None:
            raise InputError(f"{self._folder / name} has been damaged; run the scenario again")
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                return dict(arrays)
        except (ValueError, TypeError, BadZipFile):  # anyone can seal a file
            raise InputError(
                f"{self._folder / name} holds more than plain arrays, so socialbandits did not "
                "write it; delete it, and run the scenario again"
            ) from None

    def identities(self) -> set[str]:
        """Those that have saved work."""
        homes = self._homes()
        return {h.name for h in homes if any(_CHUNK.fullmatch(p.name) for p in h.rglob("*"))}

    def keep_only(self, identities: set[str]) -> None:
        for home in self._homes():
            is_stale = home.name not in identities
            for path in [*sorted(home.rglob("*"), reverse=True), home]:
                if is_draft(path) or (is_stale and _CHUNK.fullmatch(path.name)):
                    path.unlink()
                elif is_stale and _IDENTITY.fullmatch(path.name):
                    with suppress(OSError):  # someone has put a file of their own in it
                        path.rmdir()

    def _homes(self) -> list[Path]:
        return [home for home in self._folder.glob("*") if _IDENTITY.fullmatch(home.name)]

    def _name(self, condition: Condition, runs: range) -> str:
        return f"{self._within}/{condition.identity}/{runs.start}-{runs.stop}.npz".lstrip("/")

    def _is_whole(self, name: str) -> bool:
        if name not in self._whole and read_sealed(self._folder / name, name) is not None:
            self._whole.add(name)
        return name in self._whole
