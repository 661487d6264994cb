"""Gives the manifest of an earlier format the entries that today's has."""

import hashlib
import json

from socialbandits.migrations import Manifest

# The table by which a folder of each other analysis is known.
_ANALYSES = {
    "influence.csv": "influence",
    "worlds.csv": "worlds",
    "fits.csv": "fitting",
    "ties.csv": "ties",
}


def upgraded_manifest(manifest: Manifest) -> Manifest:
    """Return a manifest that names its analysis, tables and facts, as none did before format 5.

    Raise `ValueError` if a study's conditions fail their checksum.
    """
    if manifest["format_version"] >= 5:
        return manifest
    for file, analysis in _ANALYSES.items():
        if file in manifest["files"]:
            tables = [x.removesuffix(".csv") for x in manifest["files"] if x.endswith(".csv")]
            return manifest | {"analysis": analysis, "tables": tables, "facts": []}
    digest = hashlib.sha256(json.dumps(manifest["conditions"]).encode()).hexdigest()
    if manifest["format_version"] > 1 and manifest["conditions_sha256"] != digest:
        raise ValueError("the conditions have changed")
    return manifest | {"analysis": "study", "facts": ["style", "conditions"]}
