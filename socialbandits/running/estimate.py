"""What a study will take, before running it."""

import time

import numpy as np

from socialbandits.errors import counted, notify
from socialbandits.running import plan
from socialbandits.running.chunk import open_batch, runs_per_batch
from socialbandits.running.plan import Store, Task
from socialbandits.running.runner import Options, list_tasks
from socialbandits.scenario.study import Study

_TRIAL_DECISIONS = {"compiled": 10**7, "mesa": 10**4}


def estimate(study: Study, store: Store, options: Options) -> dict[str, str]:
    """The work left, and its likely memory and time, from a short trial of a few conditions."""
    cores = plan.count_workers(options.workers)
    tasks, notices = list_tasks(study, store, options, cores)
    notify(*notices)
    conditions = {task.condition: task for task in tasks}
    tried = list(conditions.values())[:: max(1, len(conditions) // 6)]
    paces = {task.condition: _seconds_per_decision(task) for task in tried}
    usual = sum(paces.values()) / max(1, len(paces))
    seconds = sum(task.decisions * paces.get(task.condition, usual) for task in tasks) / cores
    heaviest = max((plan.bytes_per_worker(c, t.engine) for c, t in conditions.items()), default=0)
    memory = plan.bytes_kept(study, False) + heaviest * min(cores, len(tasks))
    return {
        "conditions": f"{len(study.conditions):,}",
        "runs left": f"{sum(len(task.runs) for task in tasks):,}",
        "decisions left": f"{sum(task.decisions for task in tasks):,}",
        "memory": f"about {memory / 1e9:.1f} GB",
        "time": f"about {_duration(seconds)} on {counted(cores, 'core')}, and then the report",
    }


def _seconds_per_decision(task: Task) -> float:
    """Times the first rounds, which are the slowest, so the estimate errs on the long side."""
    runs = task.runs[: runs_per_batch(task.condition, task.engine)]
    batch = open_batch(task.condition, runs, task.engine)
    agents = batch.runs.membership.size
    first_change = min(task.condition.setting.bandit.turning_points, default=2**62)
    last = min(task.condition.size.rounds, first_change - 1)
    rounds = min(last, max(20, _TRIAL_DECISIONS[task.engine] // agents))
    batch.advance(np.array([1]))  # this may compile
    started = time.perf_counter()
    if rounds > 1:
        batch.advance(np.array([rounds]))
    return (time.perf_counter() - started) / (agents * max(1, rounds - 1))


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")
