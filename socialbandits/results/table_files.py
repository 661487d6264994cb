"""A study's tables in a result folder."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbandits.core.folder_paths import MANIFEST, SCENARIO, TABLES
from socialbandits.errors import InputError, notify, require
from socialbandits.migrations.folders import upgraded
from socialbandits.results.files import replacing, write_csv
from socialbandits.results.folder import ResultFolder
from socialbandits.results.manifest import (
    Manifest,
    digest_of,
    file_digest,
    read_manifest,
)
from socialbandits.study.records import Records

AGENTS = "agents.parquet"
_DESCRIBED = ("title", "style", "conditions", "notices")
_PARQUET_ONLY = ("runs", "example_nodes", "example_arcs", "example_frames")

Pieces = Callable[[], Iterator[pd.DataFrame]]


def describe(records: Records) -> dict[str, Any]:
    """The records' part of the manifest."""
    described = {name: getattr(records, name) for name in _DESCRIBED}
    described["tables"] = list(records.tables)
    return described | {"conditions_sha256": _conditions_digest(described)}


def _conditions_digest(manifest: Manifest) -> str:
    """The conditions give every row its name and swept values, so they count as data."""
    return digest_of(json.dumps(manifest["conditions"]).encode())


def write_records(folder: ResultFolder, records: Records) -> None:
    for name, table in records.tables.items():
        with replacing(folder.file(f"{TABLES}{name}.parquet")) as draft:
            table.to_parquet(draft, index=False)
        if name not in _PARQUET_ONLY:
            write_csv(folder.file(f"{name}.csv"), records.named(table))
    with replacing(folder.file(AGENTS)) as draft:
        _write_pieces(draft, records.agents)


def _write_pieces(path: Path, pieces: Pieces) -> None:
    tables = (pa.Table.from_pandas(piece, preserve_index=False) for piece in pieces())
    first = next(tables)
    # With pandas 2, swept text that the first condition lacks comes with no type.
    fields = [f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in first.schema]
    schema = pa.schema(fields, first.schema.metadata)
    with pq.ParquetWriter(path, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def finished_manifest(folder: Path) -> Manifest:
    """That of a finished study."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} is not a result folder: it has no {MANIFEST}")
    require(manifest["complete"], f"{folder} is unfinished; run the same command to go on")
    require("conditions" in manifest, f"{folder} was not made by `run`; read its CSV files instead")
    is_whole = manifest["format_version"] == 1 or (
        manifest.get("conditions_sha256") == _conditions_digest(manifest)
    )
    has_all = isinstance(manifest.get("tables"), list) and {*_DESCRIBED} <= manifest.keys()
    require(is_whole and has_all, _damaged(folder, MANIFEST))
    return manifest


def read_records(folder: Path, manifest: Manifest) -> Records:
    """Reads data only: no code that the scenario names is run."""
    tables = {name: _read_table(folder, manifest, name) for name in manifest["tables"]}
    tables, withheld = upgraded(tables, manifest)
    notify(*withheld)
    path = folder.resolve() / AGENTS
    digest = manifest["sha256"].get(AGENTS) if "sha256" in manifest else file_digest(path)
    described = {name: manifest[name] for name in _DESCRIBED}
    return Records(**described, tables=tables, agents=lambda: _read_pieces(path, digest))


def _read_table(folder: Path, manifest: Manifest, table: str) -> pd.DataFrame:
    name = f"{TABLES}{table}.parquet"
    try:
        data = (folder / name).read_bytes()
        is_whole = "sha256" not in manifest or manifest["sha256"].get(name) == digest_of(data)
        require(is_whole, _damaged(folder, name))
        return pd.read_parquet(io.BytesIO(data))
    except (OSError, pa.ArrowException):
        raise InputError(_damaged(folder, name)) from None


def _damaged(folder: Path, name: str) -> str:
    return (
        f"{folder / name} is missing or damaged; to rebuild it, give the command "
        f"socialbandits run {folder / SCENARIO} --out {folder} --overwrite"
    )


def _read_pieces(path: Path, digest: str | None) -> Iterator[pd.DataFrame]:
    """It is read long after the other tables, and by then may be another study's."""
    changed = (
        f"{path} has been replaced, moved or damaged, so it no longer holds this result's agents. "
        "Load the folder again to see what it holds now, or run the scenario into a new one"
    )
    try:
        with path.open("rb") as file:
            require(hashlib.file_digest(file, "sha256").hexdigest() == digest, changed)
            yield from (batch.to_pandas() for batch in pq.ParquetFile(file).iter_batches(250_000))
    except (OSError, pa.ArrowException):
        raise InputError(changed) from None
