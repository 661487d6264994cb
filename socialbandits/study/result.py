"""A finished study."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.errors import InputError, require, unknown
from socialbandits.results.claims import Work
from socialbandits.results.files import slug
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.report.formatting import as_text, headline
from socialbandits.results.saved_scenario import SavedScenario, work_with_scenario
from socialbandits.results.table_files import (
    AGENTS,
    describe,
    finished_manifest,
    read_records,
    write_records,
)
from socialbandits.scenario.study import Condition, Study
from socialbandits.scenario.wording import GIVEN_KINDS
from socialbandits.study.history import History
from socialbandits.study.records import Records
from socialbandits.study.report.leading_measures import why_wide
from socialbandits.study.simulation.engine_choice import choose_engine

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_EXPORTED, _MOST_EXPORTED_DECISIONS = 12, 2 * 10**6
_ALWAYS_WRITTEN = ("summary.csv", "curves.csv", AGENTS, "report.html", "regret.png")


class Result:
    """The tables and figures of a study. `simulate`, `run` and `load` return one."""

    def __init__(self, records: Records, study: Study | SavedScenario) -> None:
        self._records, self._study = records, study

    def __repr__(self) -> str:
        parts = self._records.title, as_text(headline(self._records)), why_wide(self._records)
        return "\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        return headline(self._records).to_html(index=False)

    @property
    def notices(self) -> list[str]:
        """What was assumed or dropped, and why any number is not given."""
        return list(self._records.notices)

    def summary(self) -> pd.DataFrame:
        """A row for each condition and group: regret, its tails, and the paired comparison."""
        return self.table("summary")

    def curves(self) -> pd.DataFrame:
        """By round: mean regret, the best-arm share and mean reward, with their intervals."""
        return self.table("curves")

    def runs(self) -> pd.DataFrame:
        """A row for each condition and run."""
        return self.table("runs")

    def agents(self) -> pd.DataFrame:
        """A row for each condition, run and agent."""
        return pd.concat(self._records.agents(), ignore_index=True)

    def table(self, name: str) -> pd.DataFrame:
        """Any table by the name of its file, such as `"contrasts"`, `"series"` or `"adoption"`."""
        return self._records.table(name)

    def plot(
        self, ax: "Axes | None" = None, *, band: str = "interval", log: bool | None = None
    ) -> "Axes":
        """Draw regret over rounds.

        Args:
            ax: Where to draw; by default a new figure.
            band: `"interval"` for 95% intervals, or `"sd"` for one deviation above the mean.
            log: Whether regret has a log scale; by default, only if the curves lie far apart.
        """
        from socialbandits.results.report.fonts import legible
        from socialbandits.study.figures.regret import BANDS, plot_regret

        if band not in BANDS:
            raise unknown("band", band, BANDS)
        return legible(plot_regret(self._records, ax, band, log))

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, to restyle or save."""
        from socialbandits.results.report.fonts import by_name
        from socialbandits.study.report.page import pictures_of

        return by_name(pictures_of(self._records))

    def history(
        self,
        condition: str | int | None = None,
        run: int | str = "worst",
        *,
        engine: str | None = None,
        trust_code: bool = False,
    ) -> History:
        """Play one run again, keeping every action and reward.

        Args:
            condition: Its name, its label with swept values, or its `point`. It may be left
                out if there is only one.
            run: A number from 0, or `"worst"`, `"median"` or `"best"` by the learners' regret.
            engine: `"compiled"` or `"mesa"`; both give the same history.
            trust_code: Let a loaded folder run Python files that you have not run before.
        """
        point = self._records.point_of(condition)
        regrets = self._records.rows("runs", point)["compared_regret"].to_numpy()
        order = regrets.argsort(kind="stable")
        named = {"worst": regrets.argmax(), "median": order[len(order) // 2], "best": order[0]}
        number: Any = named.get(run, run) if isinstance(run, str) else run
        require(
            pd.api.types.is_integer(number) and 0 <= number < len(regrets),
            f"run is {run!r}; give a number from 0 to {len(regrets) - 1}, or {', '.join(named)}",
        )
        chosen = self._condition(point, trust_code)
        history = History(chosen, int(number), choose_engine(chosen, engine)[0])
        stored = self._records.rows("runs", point)["regret"].iloc[number]
        require(
            abs(history.regret.mean() - stored)
            <= 1e-9 * (chosen.setting.bandit.typical_gap + stored),
            f"run {number} does not play as it did (regret {history.regret.mean():g}, stored "
            f"{stored:g}); its scenario, an input file or the software has changed",
        )
        return history

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write a result folder, with its figures and report, that `load` reads back."""
        study = self._study
        if isinstance(study, SavedScenario):
            raise InputError(f"this result is already saved; copy the folder {study.folder}")
        with claim(Path(folder), work_of(study), overwrite) as claimed:
            write_result(claimed, self._records, study)

    def _condition(self, point: int, trust_code: bool) -> Condition:
        if isinstance(self._study, Study):
            return self._study.conditions[point]
        return self._study.condition(point, trust_code)


def load(folder: str | Path) -> Result:
    """Read a result folder. This reads data only, and runs none of the folder's code."""
    manifest = finished_manifest(Path(folder))
    return Result(read_records(Path(folder), manifest), SavedScenario(Path(folder), manifest))


def work_of(study: Study) -> Work:
    ordered = sorted(study.conditions, key=lambda each: each.size.runs)
    return work_with_scenario(study, dict(each.work for each in ordered), _ALWAYS_WRITTEN)


def write_result(folder: ResultFolder, records: Records, study: Study) -> None:
    from socialbandits.study.report.page import write_report

    records = replace(records, notices=folder.shareable(records.notices))
    with folder.writing(**describe(records)):
        write_records(folder, records)
        _export_networks(folder, study)
        write_report(records, study, folder.file)


def _export_networks(folder: ResultFolder, study: Study) -> None:
    """Run 0's network, where something moves on it and it is quick to play again."""
    moving = [
        (point, each)
        for point, each in enumerate(study.conditions)
        if (each.setting.rewiring or each.setting.bandit.new_arm)
        and each.decisions_per_run <= _MOST_EXPORTED_DECISIONS
        and each.setting.network.sample.edges + each.setting.most_grown(each.size.rounds) <= 10**5
    ]
    for point, condition in moving[:_MOST_EXPORTED]:
        history = History(condition, 0, choose_engine(condition, None)[0])
        if condition.setting.network.kind in GIVEN_KINDS:
            history._keep_attributes(condition.attributes)
        name = f"networks/{point}-{slug(condition.label)}"
        history.export(folder.file(f"{name}.graphml"), overwrite=True)
        if condition.setting.rewiring:
            history.export(folder.file(f"{name}.gexf"), overwrite=True, dynamic=True)
