"""What is left to do, on which engine, and what it will take."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from numbers import Integral
from typing import Any, Protocol

from socialbandits.core.limits import check_memory
from socialbandits.core.machine import count_cores
from socialbandits.errors import InputError, located, require
from socialbandits.scenario.study import Condition, Study
from socialbandits.stats.moments import MOST_RUNS
from socialbandits.study.measures.outcome import Chunk
from socialbandits.study.simulation.chunk import (
    Engine,
    OnPlayed,
    bytes_per_run,
    dearness,
    play_chunk,
    runs_per_batch,
)
from socialbandits.world.observation import check_delay_fits

# About half a second of Target-UCB's work. An interruption loses the chunks that are under way.
_CHUNK_DECISIONS = {"compiled": 16 * 10**6, "mesa": 10**5}
_CHUNK_ROWS = 250_000
_LIBRARY_BYTES = 3e8
_BYTES_PER_RUN_KEPT = 400
_BYTES_PER_VALUE, _BYTES_PER_STEP = 40, 2000  # of a user's series, with the copies made on the way
_TILE = 128  # the compiled engine fills each group up to so many agents
_MESA_BYTES_PER_AGENT, _MESA_BYTES_PER_ARM, _MESA_BYTES_PER_EDGE = 2000, 150, 120


class Store(Protocol):
    """Where finished chunks are kept."""

    lasts: bool  # whether a later process can go on from it

    def held(self, condition: Condition) -> list[range]:
        """The runs already done: in order, apart, and within the condition's runs."""

    def put(self, condition: Condition, runs: range, chunk: Chunk) -> None: ...

    def get(self, condition: Condition, runs: range) -> Chunk: ...


class MemoryStore:
    lasts = False

    def __init__(self) -> None:
        self._chunks: dict[Condition, dict[range, Chunk]] = {}

    def held(self, condition: Condition) -> list[range]:
        return sorted(self._chunks.get(condition, {}), key=lambda runs: runs.start)

    def put(self, condition: Condition, runs: range, chunk: Chunk) -> None:
        self._chunks.setdefault(condition, {})[runs] = chunk

    def get(self, condition: Condition, runs: range) -> Chunk:
        return self._chunks[condition][runs]


@dataclass(frozen=True)
class Task:
    condition: Condition
    runs: range
    engine: Engine

    @property
    def decisions(self) -> int:
        return len(self.runs) * self.condition.decisions_per_run

    def play(self, threads: int = 1, on_played: OnPlayed | None = None) -> Chunk:
        with located(f'condition "{self.condition.label}"'):
            return play_chunk(self.condition, self.runs, self.engine, threads, on_played)


Done = Iterator[tuple[Task, Chunk]]


class WorkLost(InputError):
    """A worker or a scheduler has gone, through no fault of the study."""


def count_workers(workers: Any) -> int:
    if workers is None:
        return count_cores()
    require(
        isinstance(workers, Integral) and int(workers) >= 1,
        f"workers is {workers!r}; it should be 1 or more",
    )
    return int(workers)


def tasks_for(
    condition: Condition, engine: Engine, held: list[range], workers: int
) -> Iterator[Task]:
    batch = runs_per_batch(condition, engine)
    size = min(
        _CHUNK_DECISIONS[engine] // (condition.decisions_per_run * dearness(condition.setting)),
        _CHUNK_ROWS // condition.setting.agents,
        ceil(condition.size.runs / (4 * workers)),  # several each, so that workers end together
    )
    size = min(MOST_RUNS, max(1, size // batch) * batch, ceil(condition.size.runs / workers))
    start = 0
    for done in [*held, range(condition.size.runs, condition.size.runs)]:
        for first in range(start, done.start, size):
            yield Task(condition, range(first, min(first + size, done.start)), engine)
        start = done.stop


def bytes_per_worker(condition: Condition, engine: Engine) -> float:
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
    return needed * runs_per_batch(condition, engine) + _bytes_of_delay(condition, engine)


def _bytes_of_delay(condition: Condition, engine: Engine) -> float:
    """Return what a batch takes for a delay, beyond two bytes for each agent and round."""
    setting = condition.setting
    if engine == "mesa":  # it holds each action by a pointer
        return 6 * setting.delay * setting.agents * runs_per_batch(condition, engine)
    return 2 * setting.delay * _TILE * sum(map(bool, setting.group_sizes))


def bytes_kept(study: Study, in_memory: bool) -> float:
    """The tables that grow with the runs. Rows for agents stay on disk if there is a folder."""
    return _LIBRARY_BYTES + sum(
        condition.size.runs * (_BYTES_PER_RUN_KEPT + 28 * condition.setting.agents * in_memory)
        + 3e5 * (1 + len(condition.setting.groups))
        for condition in study.conditions
    )


def check_fits(study: Study, engine: Any, in_memory: bool) -> None:
    kept = bytes_kept(study, in_memory) - _LIBRARY_BYTES
    fix = "use fewer runs or conditions"
    if in_memory:
        fix = f"give a folder to keep it in, or {fix}"
    check_memory(kept, "the result", fix)
    heaviest = max(study.conditions, key=lambda each: bytes_per_worker(each, engine or "compiled"))
    with located(f'condition "{heaviest.label}"'):
        setting, engine = heaviest.setting, engine or "compiled"
        delayed = 2 * setting.agents * setting.delay + _bytes_of_delay(heaviest, engine)
        check_delay_fits(setting.delay, delayed)
        needed = kept + bytes_per_worker(heaviest, engine)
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
