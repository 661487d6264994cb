"""Parallel worlds: the same start played many times over, to tell talent from luck."""

from collections.abc import Mapping
from dataclasses import replace
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.worlds.result import Worlds
from socialbandits.analyses.worlds.tables import redrawn_traits, worlds_tables
from socialbandits.errors import counted, require
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Study
from socialbandits.study.analysis import Simulation
from socialbandits.study.records import Records
from socialbandits.study.tables.tabulate import check_lead

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

_DESCRIBED = ("name", "label", "swept", "is_added_null")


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

    Returns:
        How often the same agent leads again, and what explains who is followed.

    Examples:
        >>> import socialbandits as sb
        >>> found = sb.worlds("talent-or-luck", starts=2, worlds=2, rounds=50)
        >>> found.summary()["worlds"].unique().tolist()
        [2]
    """
    study = parallel_study(
        scenario, starts, worlds, rounds=rounds, seed=seed, trust_code=trust_code
    )
    return WorldsAnalysis(study, Options(engine, workers, cluster, progress)).run(out, overwrite)


def parallel_study(scenario: Any, starts: int, worlds: int, **changes: Any) -> Study:
    """Return a scenario's study with so many worlds of each start, without its lone agents."""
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
    for name in sorted({x for point in kept for x in redrawn_traits(study.conditions[point])}):
        notices.append(
            f'under turnover each world draws its own "{name}", so it is no part of a start, and '
            "what it explains is left blank; read it from a node attribute to keep it fixed"
        )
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


class WorldsAnalysis(Simulation[Worlds]):
    """What `worlds` does, given the study from `parallel_study`."""

    always_written = ("worlds.csv", "explained.csv", "starts.csv", "shares.csv", "report.html")

    def compute(self, runner: Runner) -> Worlds:
        """Play every world of every start, and return the tables."""
        study = self.study
        self.play(runner)
        conditions = [{key: getattr(each, key) for key in _DESCRIBED} for each in study.conditions]
        claims = max(1, comb(len(conditions), 2))
        tables, samples = worlds_tables(study, runner.store, claims)
        return Worlds(
            Records(study.title, self.notices, tables, conditions, {}, samples, claims), self
        )

    def sections(self, result: Worlds, place: "Place") -> "list[Section]":
        """Save the figures of the worlds, and return the sections of their page."""
        from socialbandits.analyses.worlds.page import sections_of

        return sections_of(result._contents, self.study, place)
