"""Divides a study's runs into tasks, and checks that they fit in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

from socialbandits.core.limits import check_memory
from socialbandits.core.machine import free_memory
from socialbandits.errors import located
from socialbandits.running.stores import Chunk, missing_ranges
from socialbandits.running.tasks import Task
from socialbandits.scenario.study import Condition, Study
from socialbandits.stats.moments import MOST_RUNS
from socialbandits.study.simulation.chunk import (
    Engine,
    bytes_per_run,
    decision_cost,
    play_chunk,
    runs_per_batch,
)

# About half a second of Target-UCB's work. An interruption loses the chunks that are under way.
_CHUNK_DECISIONS = {"compiled": 16 * 10**6, "mesa": 10**5}
_CHUNK_ROWS = 250_000
_WORTH_A_PROCESS = 10**6  # Mesa decisions; fewer take less time than starting one
_LIBRARY_BYTES = 3e8
_BYTES_PER_RUN_KEPT = 400
_BYTES_PER_VALUE, _BYTES_PER_STEP = 40, 2000  # of a user's series, with the copies made on the way
_MESA_BYTES_PER_AGENT, _MESA_BYTES_PER_ARM, _MESA_BYTES_PER_EDGE = 2000, 150, 120


@dataclass(frozen=True)
class PlayTask:
    """Some runs of a condition, and the engine that is to play them."""

    condition: Condition
    runs: range
    engine: Engine

    @property
    def decisions(self) -> int:
        """Return how many choices the agents make in these runs."""
        return len(self.runs) * self.condition.decisions_per_run

    def for_runner(self, threads: int) -> Task:
        """Return the call that plays these runs on so many threads."""
        label = f'condition "{self.condition.label}"'
        arguments = label, self.runs, self.engine, threads
        return Task(_play, self.condition, arguments, self.decisions, label)


def _play(condition: Condition, label: str, *arguments: Any) -> Chunk:
    """Play some runs of a condition, and name it in any error."""
    with located(label):
        return play_chunk(condition, *arguments)


def tasks_for(
    condition: Condition, engine: Engine, held: list[range], workers: int
) -> Iterator[PlayTask]:
    """Yield tasks of about half a second for the runs of a condition that are not `held`."""
    batch = runs_per_batch(condition, engine)
    size = min(
        _CHUNK_DECISIONS[engine]
        // (condition.decisions_per_run * decision_cost(condition.setting)),
        _CHUNK_ROWS // condition.setting.agents,
        ceil(condition.size.runs / (4 * workers)),  # several each, so that workers end together
    )
    size = min(MOST_RUNS, max(1, size // batch) * batch, ceil(condition.size.runs / workers))
    for runs in missing_ranges(held, condition.size.runs, size):
        yield PlayTask(condition, runs, engine)


def by_engine(tasks: list[PlayTask], cores: int) -> Iterator[tuple[list[PlayTask], int]]:
    """Yield each engine's tasks, and how many of them to play at once."""
    for engine in ("compiled", "mesa"):
        if not (own := [task for task in tasks if task.engine == engine]):
            continue
        if engine == "mesa" and sum(task.decisions for task in own) <= _WORTH_A_PROCESS:
            yield own, 1
            continue
        conditions = {task.condition: task.engine for task in own}
        heaviest = max(bytes_per_worker(*pair) for pair in conditions.items())
        yield own, max(1, min(cores, len(own), int(0.8 * free_memory() / heaviest)))


def bytes_per_worker(condition: Condition, engine: Engine) -> float:
    """Return the memory that one worker needs to play a batch of a condition."""
    setting = condition.setting
    needed = bytes_per_run(condition)
    if engine == "mesa":
        agents, edges = setting.network.size()
        edges = agents**2 / 2 if setting.network.kind == "clique" else edges
        edges += setting.most_grown(condition.size.rounds)
        per_agent = _MESA_BYTES_PER_AGENT + _MESA_BYTES_PER_ARM * setting.bandit.all_arms
        needed += agents * per_agent + edges * _MESA_BYTES_PER_EDGE
    if new_arm := setting.bandit.new_arm:
        needed += 2 * setting.agents * min(new_arm.window, condition.size.rounds)
    return needed * runs_per_batch(condition, engine)


def bytes_kept(study: Study, in_memory: bool) -> float:
    """Return the memory for a study's tables. Rows for agents stay on disk, given a folder."""
    return _LIBRARY_BYTES + sum(
        condition.size.runs * (_BYTES_PER_RUN_KEPT + 28 * condition.setting.agents * in_memory)
        + 3e5 * (1 + len(condition.setting.groups))
        for condition in study.conditions
    )


def check_fits(study: Study, engine: Any, in_memory: bool) -> None:
    """Raise `InputError` unless there is memory for a study's result and its largest run."""
    kept = bytes_kept(study, in_memory) - _LIBRARY_BYTES
    fix = "use fewer runs or conditions"
    if in_memory:
        fix = f"give a folder to keep it in, or {fix}"
    check_memory(kept, "the result", fix)
    heaviest = max(study.conditions, key=lambda each: bytes_per_worker(each, engine or "compiled"))
    with located(f'condition "{heaviest.label}"'):
        needed = kept + bytes_per_worker(heaviest, engine or "compiled")
        check_memory(needed, "one run", "use fewer agents, edges, arms or rounds")


def check_measures_fit(condition: Condition, chunk: Chunk, earlier: float = 0) -> float:
    """Raise `InputError` unless there is memory for a user's series, as long as in this chunk.

    Return the bytes that they need, with the `earlier` ones of other conditions.
    """
    shapes = {name: chunk[f"own/{name}"].shape for name in condition.measures}
    if not (steps := {name: shape[1] for name, shape in shapes.items() if len(shape) > 1}):
        return earlier
    name, runs = max(steps, key=steps.__getitem__), condition.size.runs
    needed = earlier + sum(steps.values()) * (_BYTES_PER_STEP + _BYTES_PER_VALUE * runs)
    check_memory(
        needed,
        f'the measure "{name}" gives {steps[name]:,} values a run. Over {runs:,} runs, '
        "and with any other measures and conditions, that",
        "return fewer values, or use fewer runs",
    )
    return needed
