"""A result folder: claiming it, writing it and reading it back."""

import json
import platform
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import tomli_w

from socialbandits import __version__
from socialbandits.analysis.records import Records
from socialbandits.core.components import file_digest
from socialbandits.errors import InputError, require
from socialbandits.scenario.study import Study
from socialbandits.scenario.tables import with_paths
from socialbandits.storage.chunks import ChunkFolder
from socialbandits.storage.files import DRAFT, replacing, write_csv, write_text

FORMAT_VERSION = 1
_MANIFEST, _LOCK = "manifest.json", ".lock"
_PACKAGES = ("numpy", "numba", "mesa", "networkx", "scipy", "pandas")
_DESCRIBED = ("title", "style", "conditions", "notices")
_PARQUET_ONLY = ("runs", "example_nodes", "example_arcs", "example_frames")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    path = folder / _MANIFEST
    if not path.is_file():
        return None
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        found = int(manifest["format_version"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a socialbandits manifest; use another folder") from None
    require(
        found <= FORMAT_VERSION,
        f"{folder} has format version {found}, newer than the {FORMAT_VERSION} that this "
        "socialbandits reads; upgrade socialbandits",
    )
    return manifest


@contextmanager
def claim(folder: Path, plan: dict[str, int], overwrite: bool) -> Iterator["ResultFolder"]:
    """Locks the folder for work that is `plan`: a count of runs for each identity."""
    check_claim(folder, plan, overwrite)
    lock = filelock.FileLock(folder / _LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"another process is writing to {folder}; wait for it, or use another folder"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}); use another folder"
        ) from None
    try:
        check_claim(folder, plan, overwrite)  # it may have changed before the lock was ours
        claimed = ResultFolder(folder, plan)
        try:
            yield claimed
        except BaseException:
            claimed.abandon_if_empty()
            raise
    finally:
        lock.release()


def check_claim(folder: Path, plan: dict[str, int], overwrite: bool) -> None:
    """Going on, adding runs and adding conditions lose nothing, so they need no permission."""
    manifest = read_manifest(folder)
    fix = "use another folder (--out), or replace them (--overwrite)"
    if overwrite or not folder.is_dir():
        return
    if manifest is None:
        others = [p for p in folder.iterdir() if p.name != _LOCK and not p.name.endswith(DRAFT)]
        require(not others, f"{folder} holds other files; {fix}")
        return
    written_by = manifest.get("versions", {}).get("socialbandits", __version__)
    require(
        written_by == __version__ or set(manifest.get("plan", ())) <= set(plan),
        f"{folder} holds results of socialbandits {written_by}, whose work {__version__} "
        f"cannot go on from; {fix}",
    )
    for identity, runs in manifest.get("plan", {"": 0}).items():
        require(
            identity in plan,
            f"{folder} holds the results of another scenario, seed, input file or version; {fix}",
        )
        require(runs <= plan[identity], f"{folder} holds results of more runs ({runs}); {fix}")


def plan_of(study: Study) -> dict[str, int]:
    ordered = sorted(study.conditions, key=lambda each: each.size.runs)
    return {each.identity: each.size.runs for each in ordered}


class ResultFolder:
    """A claimed folder. Earlier results stay readable until new ones are ready to be written."""

    def __init__(self, path: Path, plan: dict[str, int]) -> None:
        self.path, self._plan = path, plan
        self.chunks = ChunkFolder(path / "chunks")
        self._written: list[str] = []
        self._manifest = read_manifest(path) or {"complete": False, "plan": {}, "files": []}
        self._was_empty = not self._manifest["files"]
        self._update(plan=plan)

    def file(self, name: str) -> Path:
        """The place for a file of the result. Files that a later result lacks are removed."""
        self._written.append(name)
        return self.path / name

    def abandon_if_empty(self) -> None:
        """After a failure with nothing to resume, the folder stays free for a mended scenario."""
        if self._was_empty and not self._written and not any(self.path.glob("chunks/*/*.npz")):
            self._update(plan={})

    @contextmanager
    def writing(self, **description: Any) -> Iterator[None]:
        """The folder counts as finished only once this ends; `description` joins the manifest."""
        self._update(complete=False)
        yield
        for stale in set(self._manifest["files"]) - set(self._written):
            if (self.path / stale).resolve().is_relative_to(self.path.resolve()):
                (self.path / stale).unlink(missing_ok=True)
        self.chunks.keep_only(set(self._plan))
        versions = {"socialbandits": __version__} | {name: version(name) for name in _PACKAGES}
        versions |= {"python": platform.python_version(), "machine": platform.machine()}
        self._manifest = {"plan": self._plan, "files": sorted(self._written)}
        self._update(**description, versions=versions, complete=True)

    def write_scenario(self, table: dict[str, Any]) -> None:
        """Files that the scenario names are copied in, so it runs again wherever it is moved."""
        text = tomli_w.dumps(with_paths(table, self._copy_input))
        write_text(self.file("scenario.toml"), text)

    def write_records(self, records: Records) -> None:
        for name, table in records.tables.items():
            with replacing(self.file(f"tables/{name}.parquet")) as draft:
                table.to_parquet(draft, index=False)
            if name not in _PARQUET_ONLY:
                write_csv(self.file(f"{name}.csv"), records.named(table))
        with replacing(self.file("agents.parquet")) as draft:
            _write_pieces(draft, records.agents)

    def _copy_input(self, source: str) -> str:
        name = f"inputs/{file_digest(Path(source))[:12]}/{Path(source).name}"
        if not (self.path / name).exists():
            with replacing(self.path / name) as draft:
                shutil.copyfile(source, draft)
        return name

    def _update(self, **entries: Any) -> None:
        self._manifest = {"format_version": FORMAT_VERSION} | self._manifest | entries
        text = json.dumps(self._manifest, indent=1, ensure_ascii=False)
        write_text(self.path / _MANIFEST, text + "\n")


def describe(records: Records) -> dict[str, Any]:
    return {name: getattr(records, name) for name in _DESCRIBED} | {"tables": list(records.tables)}


def _write_pieces(path: Path, pieces: Callable[[], Iterator[pd.DataFrame]]) -> None:
    tables = (pa.Table.from_pandas(piece, preserve_index=False) for piece in pieces())
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


def read_records(folder: Path) -> Records:
    """Reads data only: no code that the scenario names is run."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} is not a result folder: it has no {_MANIFEST}")
    require(manifest.get("complete"), f"{folder} is unfinished; run the same command to go on")
    require("conditions" in manifest, f"{folder} was not made by `run`; read its CSV files instead")
    try:
        tables = {
            n: pd.read_parquet(folder / "tables" / f"{n}.parquet") for n in manifest["tables"]
        }
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{folder} is damaged ({error}); run its scenario.toml again") from None
    agents = folder.resolve() / "agents.parquet"

    def pieces() -> Iterator[pd.DataFrame]:
        with pq.ParquetFile(agents) as file:
            yield from (batch.to_pandas() for batch in file.iter_batches(250_000))

    return Records(**{name: manifest[name] for name in _DESCRIBED}, tables=tables, agents=pieces)
