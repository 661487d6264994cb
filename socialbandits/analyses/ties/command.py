"""The command `ties`."""

from pathlib import Path

from socialbandits.analyses.fitting.command import recording_options
from socialbandits.options import Running
from socialbandits.options.files import (
    GraphFlags,
    PlayersFlags,
    TextFlags,
)


def ties(
    file: Path,
    /,
    *more_files: Path,
    fdr: float = 0.05,
    graph: Path | None = None,
    how: Running | None = None,
    of_recording: PlayersFlags | None = None,
    of_text: TextFlags | None = None,
    of_graph: GraphFlags | None = None,
) -> None:
    """Find who follows whom in a recording.

    Args:
        file: A recording, or simulated-class for an example.
        more_files: Further recordings.
        fdr: The false discovery rate.
        graph: A graph file of who could see whom, by players' labels, to compare the ties with.
    """
    from socialbandits.analyses.ties.analysis import ties

    how, given = how or Running(), recording_options(of_recording, of_text, graph, of_graph)
    with how.into(f"{file.stem}-ties"):
        print(ties([file, *more_files], fdr=fdr, progress=True, **vars(how), **given))
