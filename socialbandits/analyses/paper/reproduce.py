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
from socialbandits.running.options import Options
from socialbandits.scenario.bundled import bundled
from socialbandits.scenario.human_data import Unavailable
from socialbandits.scenario.parse import read_study
from socialbandits.study.analysis import StudyAnalysis


def reproduce(out: Path, overwrite: bool, options: Options, **changes: Any) -> pd.DataFrame:
    """Run each figure into a folder of its own, and return our values beside the paper's."""
    require((changes.get("runs") or 2) > 1, "a verdict needs a standard error, so at least 2 runs")
    analyses, left_out, reason = {}, [], ""
    for figure in published.published()["figure"].unique():
        try:
            study = read_study(bundled()[f"figure-{figure.lower()}"], **changes)
            analyses[figure] = StudyAnalysis(study, options)
        except Unavailable as error:
            left_out.append(figure)
            reason = str(error).partition(": ")[2]
    notices = [f"Figures {', '.join(left_out)} are left out: {reason}"] if left_out else []
    for each in analyses.values():
        check_claim(out / each.study.name, each.work, overwrite)
    work = Work({"reproduce": 0}, ["comparison.csv", "report.html"], sources=())
    with claim(out, work, overwrite) as folder:
        parts, images = [], {}
        for figure, each in analyses.items():
            result = each.run(out / each.study.name, overwrite)
            parts.append(published.compare(figure, result.summary()))
            images[figure] = each.study.title, Image(out / each.study.name / "regret.png")
        comparison = pd.concat(parts, ignore_index=True)
        with folder.writing():
            write_csv(folder.file("comparison.csv"), comparison)
            write_report(folder.file("report.html"), comparison, images, notices)
    notify(*notices)
    return comparison
