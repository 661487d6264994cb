"""Finished chunks on disk, filed under the identity of their condition."""

import re
import shutil
import zipfile
from pathlib import Path

import numpy as np

from socialbandits.measures.outcome import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.storage.files import replacing


class ChunkFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._whole: set[Path] = set()

    def held(self, condition: Condition) -> list[range]:
        names = (re.fullmatch(r"(\d+)-(\d+)\.npz", p.name) for p in self._home(condition).glob("*"))
        found = [range(int(name[1]), int(name[2])) for name in names if name]
        # Chunks of twin conditions may overlap; keep the chain that covers the most runs.
        chains: dict[int, list[range]] = {0: []}
        for runs in sorted(found, key=lambda runs: (runs.stop, runs.start)):
            if runs.stop <= condition.size.runs and self._is_whole(self._path(condition, runs)):
                before = (
                    runs.start if runs.start in chains else max(s for s in chains if s < runs.start)
                )
                options = [[*chains[before], runs], chains[max(chains)]]
                chains[runs.stop] = max(options, key=lambda chain: sum(map(len, chain)))
        return chains[max(chains)]

    def put(self, condition: Condition, runs: range, chunk: Chunk) -> None:
        path = self._path(condition, runs)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, **chunk)  # type: ignore[arg-type]
        self._whole.add(path)

    def get(self, condition: Condition, runs: range) -> Chunk:
        with np.load(self._path(condition, runs)) as arrays:
            return dict(arrays)

    def keep_only(self, identities: set[str]) -> None:
        for home in self._folder.glob("*"):
            if re.fullmatch(r"[0-9a-f]{24}", home.name) and home.name not in identities:
                shutil.rmtree(home)

    def _home(self, condition: Condition) -> Path:
        return self._folder / condition.identity

    def _path(self, condition: Condition, runs: range) -> Path:
        return self._home(condition) / f"{runs.start}-{runs.stop}.npz"

    def _is_whole(self, path: Path) -> bool:
        """A damaged chunk counts as missing, and so is played again."""
        if path not in self._whole:
            try:
                with zipfile.ZipFile(path) as archive:
                    if archive.testzip() is not None:
                        return False
            except (zipfile.BadZipFile, OSError, EOFError):
                return False
            self._whole.add(path)
        return True
