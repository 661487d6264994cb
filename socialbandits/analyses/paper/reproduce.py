"""The paper's figures, made again and checked."""

from pathlib import Path
from typing import Any

import pandas as pd

from socialbandits.analyses.paper import published
from socialbandits.analyses.paper.page import write_report
from socialbandits.errors import notify, require
from socialbandits.results.claims import Work, check_claim
from socialbandits.results.files import write_csv
from socialbandits.results.folder import claim
from socialbandits.results.report.page import Image
from socialbandits.scenario.bundled import bundled
from socialbandits.scenario.human_data import Unavailable
from socialbandits.scenario.parse import read_study
from socialbandits.study.analysis import run_checked
from socialbandits.study.result import work_of
from socialbandits.study.simulation.play import Options


def reproduce(out: Path, overwrite: bool, options: Options, **changes: Any) -> pd.DataFrame:
    """Runs each figure into a folder of its own, and returns the comparison."""
    require((changes.get("runs") or 2) > 1, "a verdict needs a standard error, so at least 2 runs")
    studies, left_out, reason = {}, [], ""
    for figure in published.published()["figure"].unique():
        try:
            studies[figure] = read_study(bundled()[f"figure-{figure.lower()}"], **changes)
        except Unavailable as error:
            left_out.append(figure)
            reason = str(error).partition(": ")[2]
    notices = [f"Figures {', '.join(left_out)} are left out: {reason}"] if left_out else []
    for study in studies.values():
        check_claim(out / study.name, work_of(study), overwrite)
    work = Work({"reproduce": 0}, ["comparison.csv", "report.html"], sources=())
    with claim(out, work, overwrite) as folder:
        parts, images = [], {}
        for figure, study in studies.items():
            result = run_checked(study, out / study.name, overwrite, options)
            parts.append(published.compare(figure, result.summary()))
            images[figure] = study.title, Image(out / study.name / "regret.png")
        comparison = pd.concat(parts, ignore_index=True)
        with folder.writing():
            write_csv(folder.file("comparison.csv"), comparison)
            write_report(folder.file("report.html"), comparison, images, notices)
    notify(*notices)
    return comparison
