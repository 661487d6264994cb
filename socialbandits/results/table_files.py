"""Writes a result's tables and facts into a folder, and reads them back."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from socialbandits.core.folder_paths import MANIFEST, SCENARIO, TABLES
from socialbandits.errors import InputError, notify, require
from socialbandits.migrations.analyses import contents_from_csv, has_only_csv
from socialbandits.migrations.folders import upgraded
from socialbandits.migrations.manifests import upgraded_manifest
from socialbandits.results.contents import Contents
from socialbandits.results.files import replacing, write_csv
from socialbandits.results.folder import ResultFolder
from socialbandits.results.manifest import Manifest, digest_of, read_manifest


def write_contents(folder: ResultFolder, contents: Contents) -> dict[str, Any]:
    """Write each table as Parquet and as CSV, and return the rest as entries of the manifest."""
    for name, table in contents.tables.items():
        with replacing(folder.file(f"{TABLES}{name}.parquet")) as temporary:
            table.to_parquet(temporary, index=False)
        if name not in contents.NO_CSV:
            write_csv(folder.file(f"{name}.csv"), contents.table(name))
    facts = {name: getattr(contents, name) for name in contents.FACTS}
    listed = {"title": contents.title, "tables": list(contents.tables), "facts": list(facts)}
    return listed | facts | {"facts_sha256": _digest_of_facts(facts)}


def finished_manifest(folder: Path) -> Manifest:
    """Return the manifest of a finished result, with the entries of today's format."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} is not a result folder: it has no {MANIFEST}")
    require(manifest["complete"], f"{folder} is unfinished; run the same command to go on")
    require(
        "reproduce" not in manifest["plan"],
        f"{folder} holds a study for each figure; load one of them, such as {folder / 'figure-2'}",
    )
    try:
        manifest = upgraded_manifest(manifest)
        facts = {name: manifest[name] for name in manifest["facts"]}
        is_whole = manifest["format_version"] < 5 or (
            manifest["facts_sha256"] == _digest_of_facts(facts)
        )
    except (KeyError, TypeError, ValueError):
        is_whole = False
    kinds = {"analysis": str, "title": str, "notices": list, "tables": list}
    has_all = all(isinstance(manifest.get(name), kind) for name, kind in kinds.items())
    require(is_whole and has_all, _damaged(folder, MANIFEST, manifest))
    return manifest


def read_contents(folder: Path, manifest: Manifest) -> dict[str, Any]:
    """Return the fields of the `Contents` that a folder holds. None of its code is run."""

    def read(name: str) -> io.BytesIO:
        try:
            data = (folder / name).read_bytes()
        except OSError:
            raise InputError(_damaged(folder, name, manifest)) from None
        is_whole = "sha256" not in manifest or manifest["sha256"].get(name) == digest_of(data)
        require(is_whole, _damaged(folder, name, manifest))
        return io.BytesIO(data)

    def read_table(name: str) -> pd.DataFrame:
        try:
            return pd.read_parquet(read(name))
        except (OSError, pa.ArrowException):  # format 1 has no checksums
            raise InputError(_damaged(folder, name, manifest)) from None

    if has_only_csv(manifest):
        return contents_from_csv(read, manifest)
    tables = {name: read_table(f"{TABLES}{name}.parquet") for name in manifest["tables"]}
    if manifest["analysis"] == "study":
        tables, withheld = upgraded(tables, manifest)
        notify(*withheld)
    fields = {name: manifest[name] for name in ("title", "notices", *manifest["facts"])}
    return fields | {"tables": tables}


def _digest_of_facts(facts: dict[str, Any]) -> str:
    """Return a checksum of the facts, which count as data: a study's give each row its name."""
    return digest_of(json.dumps(facts).encode())


def _damaged(folder: Path, name: str, manifest: Manifest) -> str:
    """Return the message that a file is missing or damaged, and how to rebuild it."""
    command = "that made it again, with --overwrite"
    if "summary.csv" in manifest["files"]:
        command = f"socialbandits run {folder / SCENARIO} --out {folder} --overwrite"
    return f"{folder / name} is missing or damaged; to rebuild it, give the command {command}"
