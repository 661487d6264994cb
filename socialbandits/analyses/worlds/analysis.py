"""Parallel worlds: the same start played many times over, to tell talent from luck."""

from collections.abc import Mapping
from dataclasses import replace
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.worlds import display as report
from socialbandits.analyses.worlds.tables import worlds_tables
from socialbandits.errors import counted, require, unknown
from socialbandits.results.claims import Work
from socialbandits.results.files import write_csv
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.report.formatting import as_text
from socialbandits.results.saved_scenario import work_with_scenario
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Study
from socialbandits.study.analysis import options_from, play_with_notices
from socialbandits.study.records import Records
from socialbandits.study.simulation.plan import MemoryStore, Store, check_fits
from socialbandits.study.simulation.play import Options
from socialbandits.study.tables.tabulate import check_lead

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DESCRIBED = ("name", "label", "swept", "is_added_null")
_ALWAYS_WRITTEN = ("worlds.csv", "explained.csv", "starts.csv", "shares.csv", "report.html")


class Worlds:
    """How far the same start leads to the same end. `worlds` returns one."""

    def __init__(self, records: Records, study: Study) -> None:
        self._records, self._study = records, study

    def __repr__(self) -> str:
        records = self._records
        return (
            f"{records.title}\n{as_text(report.headline(records))}\n\n"
            f"The variance in followers that is explained by\n{as_text(report.explained(records))}"
        )

    @property
    def notices(self) -> list[str]:
        """What was assumed or left out."""
        return list(self._records.notices)

    def summary(self) -> pd.DataFrame:
        """A row for each condition, with `unpredictability`, `same_leader` and their intervals."""
        return self.table("worlds")

    def table(self, name: str) -> pd.DataFrame:
        """Any table by the name of its file.

        `"explained"` has the share of the variance in followers that goes with each trait, each
        group, the starting position and the whole start. `"differences"` pairs each condition
        with its baseline and its null model. `"starts"` has a row for each start, and `"shares"`
        one for each world and agent of start 0.
        """
        return self._records.table(name)

    def plot(
        self, ax: "Axes | None" = None, *, condition: str | int | None = None, against: str = ""
    ) -> "Axes":
        """Draw each agent's share of all follows, in every world of start 0.

        Args:
            ax: Where to draw; by default a new figure.
            condition: Its name, its label or its `point`; by default the first.
            against: A trait, `"group"` or `"followers_at_start"`; by default the first there is.
        """
        from socialbandits.analyses.worlds.figures import draw_shares
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        records, point = self._records, self._records.point_of(condition or 0)
        traits = report.traits_in(records, point)
        if against and against not in traits:
            raise unknown("trait", against, traits)
        ax = given_or_new(ax)
        draw_shares(ax, records.rows("shares", point), against or traits[0], records.label(point))
        legend(ax)
        return legible(ax)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, to restyle or save."""
        from socialbandits.results.report.fonts import by_name

        return by_name(report.pictures_of(self._records))

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the tables as CSV files, with the figures, the report and the scenario."""
        with claim(Path(folder), _work_of(self._study), overwrite) as claimed:
            self._write(claimed)

    def _write(self, folder: ResultFolder) -> None:
        from socialbandits.analyses.worlds.page import write_report

        notices, (starts, count) = folder.shareable(self.notices), _counts(self._study)
        records = replace(self._records, notices=notices)
        with folder.writing(title=records.title, notices=notices, starts=starts, worlds=count):
            for name in records.tables:
                write_csv(folder.file(f"{name}.csv"), self.table(name))
            write_report(records, self._study, folder.file)


def worlds(
    scenario: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    starts: int = 100,
    worlds: int = 8,
    rounds: int | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    engine: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
    trust_code: bool = False,
) -> Worlds:
    """Play each start of a scenario many times over, as `socialbandits worlds` does.

    The other arguments are those of `run`. World 0 of start s is run s of the scenario.

    Args:
        starts: Draws of the arms, the graph, the groups and the traits. Intervals are over these.
        worlds: Runs from each start, which differ in all other luck.
    """
    study = parallel_study(
        scenario, starts, worlds, rounds=rounds, seed=seed, trust_code=trust_code
    )
    return play_worlds(study, out, overwrite, options_from(engine, workers, cluster, progress))


def parallel_study(scenario: Any, starts: int, worlds: int, **changes: Any) -> Study:
    for name, count, why in (("starts", starts, "an interval"), ("worlds", worlds, "a pair")):
        is_enough = pd.api.types.is_integer(count) and count >= 2
        require(is_enough, f"{name} is {count!r}; give a whole number, at least 2 for {why}")
    study = read_study(scenario, runs=int(starts), **changes)
    check_lead(study)
    kept = [point for point, each in enumerate(study.conditions) if each.setting.agents > 1]
    require(kept, "no condition has a network, so nobody can be followed; add one with rewiring")
    names, notices = {study.conditions[point].name for point in kept}, list(study.notices)
    if lone := len(study.conditions) - len(kept):
        notices.append(f"left out: {counted(lone, 'condition')} with a lone agent")
    if study.conditions[0].measures:
        notices.append("the scenario's own measures are left out; `run` reports them")
    conditions = tuple(
        replace(
            each,
            size=replace(each.size, runs=int(starts * worlds)),
            worlds=int(worlds),
            measures={},
            baseline=each.baseline if each.baseline in names else None,
        )
        for each in (study.conditions[point] for point in kept)
    )
    nulls = {kept.index(point): kept.index(null) for point, null in study.nulls.items()}
    return replace(study, conditions=conditions, nulls=nulls, notices=tuple(notices))


def play_worlds(study: Study, out: str | Path | None, overwrite: bool, options: Options) -> Worlds:
    if out is None:
        return _played(study, MemoryStore(), options)
    check_fits(study, options.engine, in_memory=False)
    with claim(Path(out), _work_of(study), overwrite) as folder:
        found = _played(study, folder.chunks, options)
        found._write(folder)
    return found


def _played(study: Study, store: Store, options: Options) -> Worlds:
    notices = play_with_notices(study, store, options)
    conditions = [{key: getattr(each, key) for key in _DESCRIBED} for each in study.conditions]
    claims = max(1, comb(len(conditions), 2))
    tables, samples = worlds_tables(study, store, claims)
    records = Records(
        study.title, {}, conditions, notices, tables, lambda: iter(()), samples, claims
    )
    return Worlds(records, study)


def _counts(study: Study) -> tuple[int, int]:
    first = study.conditions[0]
    return first.size.runs // first.worlds, first.worlds


def _work_of(study: Study) -> Work:
    plan = dict(each.work for each in study.conditions)
    return work_with_scenario(study, plan, _ALWAYS_WRITTEN)
