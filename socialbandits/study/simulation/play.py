"""Plays every run of a study that is not saved yet."""

import sys
from collections.abc import Iterator

from socialbandits.errors import counted, located, notify
from socialbandits.running.runner import Runner
from socialbandits.running.stores import Store
from socialbandits.scenario.study import Condition, Study
from socialbandits.study.measures.user_defined import check_same_sort
from socialbandits.study.simulation import plan
from socialbandits.study.simulation.engine_choice import choose_engine, rehearse_measures
from socialbandits.study.simulation.pay_audit import audit_pay
from socialbandits.study.simulation.plan import PlayTask

_UNALIKE = (
    "it is compared with a point that counts a new neighbour’s past otherwise, which is part of "
    'the difference; for one rule in both, set observation = { history = "seen" }'
)


def list_tasks(
    study: Study, store: Store, asked_engine: str | None, cores: int
) -> tuple[list[PlayTask], list[str]]:
    """Return the tasks that a study has left, and notices about how they will be played."""
    tasks: list[PlayTask] = []
    notices, seen = [], set()
    dimensions: dict[str, int] = {}
    series_bytes = 0.0
    for condition in study.conditions:
        with located(f'condition "{condition.label}"'):
            engine, notice = choose_engine(condition, asked_engine)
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


def play_study(study: Study, store: Store, runner: Runner) -> list[str]:
    """Play the runs that `store` lacks into it. Give notices about how, and return them."""
    options, cores = runner.options, runner.cores
    tasks, notices = list_tasks(study, store, options.engine, cores)
    for condition in study.conditions:
        with located(f'condition "{condition.label}"'):
            audit_pay(condition, options.engine)
    notify(*notices)
    left = sum(task.decisions for task in tasks)
    whole = sum(each.size.runs * each.decisions_per_run for each in study.conditions)
    if options.shows_progress and any(store.held(each) for each in study.conditions):
        print(f"{1 - left / whole:.0%} of the work is already saved", file=sys.stderr)
    runner.caption = study.name
    with runner.progress(left) as advance:
        for own, at_once in plan.by_engine(tasks, cores):
            is_compiled = own[0].engine == "compiled"
            threads = cores // at_once if is_compiled and not runner.cluster else 1
            calls = [task.for_runner(threads) for task in own]
            for place, chunk in runner.run(calls, at_once, advance, use_threads=is_compiled):
                task = own[place]
                store.put(task.condition, task.runs, chunk)
                if task.runs.start == 0:  # long runs are not rehearsed
                    with located(calls[place].label):
                        plan.check_measures_fit(task.condition, chunk)
    return notices


def notices_of(study: Study) -> Iterator[str]:
    """Yield what a study and its conditions assume, each once however many conditions share it."""
    yield from study.notices
    names: dict[str, dict[str, None]] = {}
    for condition in study.conditions:
        own = condition.setting.notices(condition.size.rounds)
        for notice in (x for x in own if x not in study.moot_notices):
            names.setdefault(notice, {})[condition.name] = None
    for point, condition in enumerate(study.conditions):
        if (other := study.baseline_of(point)) is not None and _count_unalike(
            condition, study.conditions[other]
        ):
            names.setdefault(_UNALIKE, {})[condition.name] = None
    for notice, (first, *others) in names.items():
        more = f" and {counted(len(others), 'other')}" if others else ""
        yield f'condition "{first}"{more}: {notice}'


def _count_unalike(*pair: Condition) -> bool:
    """Return whether just one of two rewired conditions counts what was seen, and not by choice."""
    settings = [each.setting for each in pair]
    seeing = [each.observation for each in settings if each.counts_seen]
    is_chosen = any(each and each.history for each in seeing)
    return all(each.arcs_move_every for each in settings) and len(seeing) == 1 and not is_chosen
