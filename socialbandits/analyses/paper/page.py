"""The page that sets the paper's values beside ours."""

from pathlib import Path

import pandas as pd

from socialbandits.analyses.paper.published import count_verdicts
from socialbandits.core.folder_paths import without_folders
from socialbandits.errors import counted
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.page import Image, Section, write_page
from socialbandits.results.report.sentences import Finding
from socialbandits.results.report.table_layout import Table
from socialbandits.study.report.glossary import REGRET

_MEANINGS = {
    "published": "The paper’s mean regret at the last round",
    "ours": "The same, from these runs",
    "allowed": "The widest gap that counts as agreeing: four combined standard errors, plus the "
    "larger of 2% and 0.15. Recorded people must match exactly",
}


def write_report(
    path: Path, comparison: pd.DataFrame, images: dict[str, tuple[str, Image]], notices: list[str]
) -> None:
    """Write the page that compares our values with the paper's.

    `images` gives each figure's title and image.
    """
    agree, disagree = count_verdicts(comparison)
    text = (
        f"Of {counted(agree + disagree, 'published value')} of regret that take a verdict, ours "
        f"agree with {agree} and disagree with {disagree}. The tables say why any other takes none."
    )
    sections = []
    for figure, (title, image) in images.items():
        rows = readable(comparison[comparison["figure"] == figure].drop(columns="figure"))
        table = Table(rows, keys=2, folds=False)
        sections.append(Section(title, image=image, tables=[table], terms=_MEANINGS))
    lead = Section("", findings=[Finding([text], {"regret": REGRET})])
    write_page(path, "The paper, reproduced", [lead, *sections], [*map(without_folders, notices)])
