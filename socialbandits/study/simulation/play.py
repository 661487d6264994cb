"""Fills a store with every chunk of a study."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from socialbandits.errors import RESUMES, located, notify
from socialbandits.running.cluster import connected
from socialbandits.running.local import on_this_machine
from socialbandits.scenario.study import Study
from socialbandits.study.measures.user_defined import check_same_sort
from socialbandits.study.simulation import plan
from socialbandits.study.simulation.chunk import OnPlayed
from socialbandits.study.simulation.engine_choice import (
    check_engine,
    choose_engine,
    rehearse_measures,
)
from socialbandits.study.simulation.pay_audit import audit_pay
from socialbandits.study.simulation.plan import MemoryStore, Store, Task, WorkLost


@dataclass(frozen=True)
class Options:
    """How to run. None of it changes a result."""

    engine: str | None = None
    workers: int | None = None
    cluster: Any = None  # an address or a Dask client
    progress: bool = False

    def __post_init__(self) -> None:
        check_engine(self.engine)
        plan.count_workers(self.workers)


def list_tasks(
    study: Study, store: Store, options: Options, cores: int
) -> tuple[list[Task], list[str]]:
    plan.check_fits(study, options.engine, isinstance(store, MemoryStore))
    tasks: list[Task] = []
    notices, seen = [], set()
    dimensions: dict[str, int] = {}
    series_bytes = 0.0
    for condition in study.conditions:
        with located(f'condition "{condition.label}"'):
            engine, notice = choose_engine(condition, options.engine)
            if chunk := rehearse_measures(condition, engine):
                check_same_sort(dimensions, {x: chunk[f"own/{x}"].ndim for x in condition.measures})
                series_bytes = plan.check_measures_fit(condition, chunk, series_bytes)
        notices += [notice] if notice else []
        if store.lasts and condition.why_unique:
            notices.append(
                f'condition "{condition.label}" depends on {condition.why_unique}, which cannot '
                "be fingerprinted, so its saved work is never reused"
            )
        # On disk, twin conditions share their chunks.
        twin = condition.work if store.lasts else condition
        if twin not in seen:
            seen.add(twin)
            tasks += plan.tasks_for(condition, engine, store.held(condition), cores)
    return tasks, list(dict.fromkeys(notices))


def run_study(study: Study, store: Store, options: Options) -> list[str]:
    """Returns notices about how it ran, which it has also given out."""
    with _saying_what_is_saved(store), ExitStack() as stack:
        cluster = stack.enter_context(connected(options.cluster)) if options.cluster else None
        cores = cluster.threads() if cluster else plan.count_workers(options.workers)
        tasks, notices = list_tasks(study, store, options, cores)
        for condition in study.conditions:
            with located(f'condition "{condition.label}"'):
                audit_pay(condition, options.engine)
        notify(*notices)
        left = sum(task.decisions for task in tasks)
        whole = sum(each.size.runs * each.decisions_per_run for each in study.conditions)
        if options.progress and any(store.held(each) for each in study.conditions):
            print(f"{1 - left / whole:.0%} of the work is already saved", file=sys.stderr)
        on_played = stack.enter_context(_progress_bar(study.name, left, options.progress))
        done = (
            cluster.play(tasks, on_played) if cluster else on_this_machine(tasks, cores, on_played)
        )
        for task, chunk in stack.enter_context(closing(done)):  # type: ignore[type-var]
            store.put(task.condition, task.runs, chunk)
            if task.runs.start == 0:  # long runs are not rehearsed
                with located(f'condition "{task.condition.label}"'):
                    plan.check_measures_fit(task.condition, chunk)
    return notices


@contextmanager
def _saying_what_is_saved(store: Store) -> Iterator[None]:
    try:
        yield
    except WorkLost as lost:
        unsaved = "Nothing was saved: a study resumes only if it is run into a folder"
        raise WorkLost(f"{lost}. {RESUMES if store.lasts else unsaved}") from lost.__cause__


@contextmanager
def _progress_bar(name: str, decisions: int, shown: bool) -> Iterator[OnPlayed]:
    if not (shown and decisions):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(escape(name), total=decisions)
        yield lambda played: bar.advance(task, played)
