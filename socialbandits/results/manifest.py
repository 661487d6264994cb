"""The manifest of a result folder: what it holds, and the proof of which files we wrote."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from socialbandits.core.folder_paths import MANIFEST
from socialbandits.errors import InputError, require
from socialbandits.migrations import Manifest
from socialbandits.results.files import write_text

FORMAT_VERSION = 5
_KINDS = {"plan": dict, "files": list, "complete": bool}

NO_RESULTS: Manifest = {"plan": {}, "files": [], "sha256": {}, "complete": False}


def read_manifest(folder: Path) -> Manifest | None:
    """Return a folder's manifest as it is stored, or None if it has none."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return None
    not_ours = f"{path} is damaged, or is not a socialbandits manifest; use another folder"
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        found = int(manifest["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(not_ours) from None
    require(
        found <= FORMAT_VERSION,
        f"{folder} has format version {found}, newer than the {FORMAT_VERSION} that this "
        "socialbandits reads; upgrade socialbandits",
    )
    require(all(isinstance(manifest.get(key), kind) for key, kind in _KINDS.items()), not_ours)
    require(found == 1 or isinstance(manifest.get("sha256"), dict), not_ours)
    return manifest


def write_manifest(folder: Path, **entries: Any) -> None:
    """Write a folder's manifest, in today's format."""
    manifest = {"format_version": FORMAT_VERSION} | entries
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")


def digest_of(data: bytes) -> str:
    """Return the SHA-256 checksum of some bytes."""
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str | None:
    """Return the SHA-256 checksum of a file, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def we_wrote(folder: Path, manifest: Manifest, name: str) -> bool:
    """Return whether the file is there, and the manifest shows it to be ours and unchanged."""
    path = folder / name
    if name not in manifest["files"] or path.is_symlink() or not path.is_file():
        return False
    if not path.resolve().is_relative_to(folder.resolve()):
        return False
    if manifest["format_version"] == 1:  # it lists names alone
        return True
    known = manifest["sha256"].get(name), manifest.get("replacing", {}).get(name)
    return file_digest(path) in filter(None, known)
