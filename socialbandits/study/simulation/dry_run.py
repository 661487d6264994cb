"""What a study will take, before running it."""

import heapq
from collections import defaultdict
from statistics import fmean

import numpy as np

from socialbandits.core.threads import ThreadPool, result_of
from socialbandits.errors import counted, located, notify
from socialbandits.running.options import Options
from socialbandits.running.stores import Store
from socialbandits.scenario.study import Condition, Study
from socialbandits.study.simulation import plan
from socialbandits.study.simulation.plan import PlayTask, by_engine
from socialbandits.study.simulation.play import list_tasks
from socialbandits.study.simulation.timing import seconds_per_run

_TRIALS_PER_FAMILY = 3
_TRIAL_SECONDS, _ALL_TRIALS_SECONDS = 1.0, 8.0


def estimate(study: Study, store: Store, options: Options) -> dict[str, str]:
    """Return the work left, and its likely memory and time, from trials of a few conditions."""
    cores = options.cores
    plan.check_fits(study, options.engine, in_memory=False)
    tasks, notices = list_tasks(study, store, options.engine, cores)
    notify(*study.notices, *notices)
    seconds, memory = _seconds_around(study), 0.0
    for own, at_once in by_engine(tasks, cores):
        per_run = _time_conditions(own, at_once, cores)
        seconds += _on_workers([len(task.runs) * per_run[task.condition] for task in own], at_once)
        heaviest = max(plan.bytes_per_worker(each, own[0].engine) for each in per_run)
        memory = max(memory, heaviest * at_once)
    return {
        "conditions": f"{len(study.conditions):,}",
        "runs left": f"{sum(len(task.runs) for task in tasks):,}",
        "decisions left": f"{sum(task.decisions for task in tasks):,}",
        "memory": f"about {(plan.bytes_kept(study, False) + memory) / 1e9:.1f} GB",
        "time": f"about {_duration(seconds)} on {counted(cores, 'core')}, with the report",
    }


def _seconds_around(study: Study) -> float:
    """Return the seconds for starting, the tables and the report, on an ordinary processor."""
    conditions = len(study.conditions)
    rows = sum(each.size.runs * each.setting.agents for each in study.conditions)
    return 5 + 0.4 * min(conditions, 12) + 0.05 * conditions + 1e-6 * rows


def _time_conditions(tasks: list[PlayTask], at_once: int, cores: int) -> dict[Condition, float]:
    """Return the seconds that a run of each condition takes, from trials of a few.

    Conditions with the same kinds of parts are a family, and differ about as their effort.
    """
    families: dict[tuple, list[PlayTask]] = defaultdict(list)
    for task in tasks:
        setting = task.condition.setting
        families[*map(type, [*setting.modules, *setting.hooked])].append(task)
    tried = [_spread_over(family) for family in families.values()]
    budget = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / sum(map(len, tried)))
    _time(min(tasks, key=lambda task: _effort(task.condition)), 0, 1, 1)  # this may compile
    per_run: dict[Condition, float] = {}
    for family, picked in zip(families.values(), tried, strict=True):
        timed = {each.condition: _time(each, budget, at_once, cores) for each in picked}
        pace = fmean(seconds / _effort(each) for each, seconds in timed.items())
        per_run |= {each: pace * _effort(each) for each in {t.condition for t in family}} | timed
    return per_run


def _effort(condition: Condition) -> float:
    """Return the work in one run, roughly: a decision, its arms, and telling each follower."""
    agents, edges = condition.setting.network.size()
    return condition.size.rounds * (agents * (10 + condition.setting.bandit.all_arms) + edges)


def _spread_over(tasks: list[PlayTask]) -> list[PlayTask]:
    """Return the first tasks of a few conditions, at even steps through a family's effort."""
    first = {task.condition: task for task in reversed(tasks)}
    efforts = {condition: _effort(condition) for condition in first}
    reached = np.cumsum([len(task.runs) * efforts[task.condition] for task in tasks])
    steps = (np.arange(_TRIALS_PER_FAMILY) + 0.5) / _TRIALS_PER_FAMILY * reached[-1]
    picked = dict.fromkeys(tasks[place].condition for place in np.searchsorted(reached, steps))
    return [first[condition] for condition in picked]


def _time(task: PlayTask, budget: float, at_once: int, cores: int) -> float:
    """Return the seconds that one run of a task takes, from a trial.

    Threads share memory and Python, so as many play the trial as would play the study.
    """
    copies = at_once if task.engine == "compiled" else 1

    def play() -> float:
        return seconds_per_run(task, cores // at_once, budget)

    with located(f'condition "{task.condition.label}"'), ThreadPool(copies) as pool:
        return fmean(result_of(each) for each in [pool.submit(play) for _ in range(copies)])


def _on_workers(durations: list[float], workers: int) -> float:
    """Return when the last task ends, if each goes to the first worker that is free."""
    free_at = [0.0] * workers
    for duration in durations:
        heapq.heapreplace(free_at, free_at[0] + duration)
    return max(free_at)


def _duration(seconds: float) -> str:
    """Return seconds as a rough time in words, such as "3 hours"."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")
