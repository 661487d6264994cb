"""A study as an analysis: it plays the runs, makes the tables and writes the folder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from socialbandits.errors import InputError, notify
from socialbandits.results.analysis import Analysis, R
from socialbandits.results.claims import Work
from socialbandits.results.files import replacing, slug
from socialbandits.results.folder import ResultFolder
from socialbandits.results.saved_scenario import work_with_scenario
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner
from socialbandits.scenario.study import Study
from socialbandits.scenario.wording import GIVEN_KINDS
from socialbandits.study.agents_file import AGENTS, write_agents
from socialbandits.study.result import Result
from socialbandits.study.simulation.plan import check_fits
from socialbandits.study.simulation.play import notices_of, play_study
from socialbandits.study.tables.agents import agent_rows
from socialbandits.study.tables.tabulate import check_lead, check_names, tabulate

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

_MOST_EXPORTED, _MOST_EXPORTED_DECISIONS = 12, 2 * 10**6


class Simulation(Analysis[R]):
    """An analysis that plays every run of a study, and keeps the scenario in its folder."""

    always_written: tuple[str, ...]

    def __init__(self, study: Study, options: Options) -> None:
        super().__init__(options)
        self.study = study

    def describe_work(self) -> Work:
        """Return each condition's identity and runs, with the scenario and inputs to keep."""
        # Of twin conditions, the one with the most runs comes last, and so counts.
        ordered = sorted(self.study.conditions, key=lambda each: each.size.runs)
        plan = dict(each.work for each in ordered)
        return work_with_scenario(self.study, plan, self.always_written)

    def fix_identity(self) -> None:
        """Fingerprint the conditions alone, since a large graph is slow to list for a folder."""
        for condition in self.study.conditions:
            _ = condition.identity

    def run(self, out: str | Path | None = None, overwrite: bool = False) -> R:
        """Check that the study fits in memory, and then run it."""
        check_fits(self.study, self.options.engine, in_memory=out is None)
        return super().run(out, overwrite)

    def play(self, runner: Runner) -> None:
        """Give the study's notices, and play the runs that are not saved yet."""
        self.say(*notices_of(self.study))
        self.notices += play_study(self.study, runner.store, runner)


class StudyAnalysis(Simulation[Result]):
    """What `run` and `simulate` do."""

    always_written = ("summary.csv", "curves.csv", AGENTS, "report.html", "regret.png")

    def __init__(self, study: Study, options: Options) -> None:
        check_names(study)
        check_lead(study)
        super().__init__(study, options)

    def compute(self, runner: Runner) -> Result:
        """Play the runs that are left, and return the study's tables."""
        study, store = self.study, runner.store
        self.play(runner)
        records = tabulate(study, store)
        self.say(*records.notices)
        result = Result(replace(records, notices=self.notices), self)
        result._agent_rows = lambda: map(records.named, agent_rows(study, store))
        result._condition = lambda point, _: study.conditions[point]
        return result

    def sections(self, result: Result, place: "Place") -> "list[Section]":
        """Save a study's figures, and return the sections of its page."""
        from socialbandits.study.report.page import sections_of

        return sections_of(result._contents, self.study, place)

    def write_files(self, result: Result, folder: ResultFolder) -> None:
        """Write the table of agents, and run 0's networks where they move."""
        with replacing(folder.file(AGENTS)) as temporary:
            write_agents(temporary, result._agent_rows())
        _export_networks(folder, self.study, result)


def _export_networks(folder: ResultFolder, study: Study, result: Result) -> None:
    """Write run 0's network, where something moves on it and it is quick to play again."""
    moving = [
        (point, each)
        for point, each in enumerate(study.conditions)
        if (each.setting.arcs_move_every or each.setting.bandit.new_arm)
        and each.decisions_per_run <= _MOST_EXPORTED_DECISIONS
        and each.setting.network.sample.edges + each.setting.most_grown(each.size.rounds) <= 10**5
    ]
    for point, condition in moving[:_MOST_EXPORTED]:
        try:
            history = result.history(point, 0)
        except InputError as error:
            notify(f'the network of "{condition.label}" is not exported, since {error}')
            continue
        if condition.setting.network.kind in GIVEN_KINDS:
            history._keep_attributes(condition.attributes)
        name = f"networks/{point}-{slug(condition.label)}"
        history.export(folder.file(f"{name}.graphml"), overwrite=True)
        if condition.setting.arcs_move_every:
            history.export(folder.file(f"{name}.gexf"), overwrite=True, dynamic=True)
