"""Fetches the paper's recordings of people. They state no licence, so they are not shipped."""

import os
from pathlib import Path

from socialbandits.core.cache_folder import cache_folder
from socialbandits.errors import InputError, require, unknown

PAPER = "paper:"  # a scenario's path starts with this to name one of the recordings
SOURCE = (
    "https://raw.githubusercontent.com/lupuandr/Target-UCB/"
    "3b69f88979730f3981ae9979003380f42880662f/Human%20bandit%20dataset/"
)
CHECKSUMS = {
    "cliques/human_clique_1_plays.csv": (
        "fda27164293971ba3d0ce643f4472573ce63d9928986697752200192a3b69410"
    ),
    "cliques/human_clique_2_plays.csv": (
        "6ab55fa47cd5fd516482ce40ebf3f3b875eb08034b1caeb16feddf26196a57a6"
    ),
    "single_humans/single_human_1_plays.csv": (
        "4975920c22c723cda412076cb44678b6026eda2f8bb04307c3179c90218cb631"
    ),
    "single_humans/single_human_2_plays.csv": (
        "d913e0a8ef3420727e2c34a3a63da22555d4ab4c67cb629425d52300b73eff1c"
    ),
    "single_humans/single_human_3_plays.csv": (
        "7cace0c70add9135e8c33f5afe85432ca71fc33cef2d8726c9cb2964ee398acc"
    ),
    "single_humans/single_human_4_plays.csv": (
        "056fb0b9a5aa96e10ea38f57596e4449a42f75429073a5e6780e8f03eda0d5db"
    ),
}


class Unavailable(InputError):
    """The recordings could not be downloaded."""


def fetch_recording(name: str, folder: Path | None = None) -> Path:
    """Return the path of one of the paper's recordings: in a local copy, or downloaded once."""
    if name not in CHECKSUMS:
        raise unknown("recording of the paper", name, CHECKSUMS)
    if local := folder or os.environ.get("SOCIALBANDITS_HUMAN_DATA"):
        copies = sorted(Path(local).rglob(Path(name).name))
        require(copies, f'{local} has no {name}; give the authors\' folder "Human bandit dataset"')
        return copies[0].resolve()
    import pooch

    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(timeout=15)
    try:
        into = cache_folder() / "human-data"
        return Path(
            pooch.retrieve(SOURCE + name, CHECKSUMS[name], Path(name).name, into, None, download)
        )
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if "hash" in str(error) else type(error).__name__
        raise Unavailable(
            f'could not download {name} ({cause}). Get the folder "Human bandit dataset" from '
            "github.com/lupuandr/Target-UCB, and pass it as --human-data DIR"
        ) from None
