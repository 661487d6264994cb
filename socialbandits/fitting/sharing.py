"""Shares out work on people among processes, once it is plain that they would pay."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import lru_cache
from time import perf_counter
from typing import Any

import cloudpickle

from socialbandits.running.workers import process_pool

_WORTH_A_POOL = 5.0  # seconds of work, done or foreseen; starting the processes takes about two
_SECONDS_IN_A_BATCH = 0.5


class Team(ExitStack):
    """Every task has its own key, so results never depend on who does it."""

    def __init__(self, workers: int, on_done: Callable[[int], None] = lambda _: None) -> None:
        super().__init__()
        self._workers, self._on_done = workers, on_done
        self._pool: Executor | None = None
        self._seconds_alone = 0.0

    def each(self, shared: Any, function: Callable, tasks: Sequence[Any], *options: Any) -> list:
        """`function(shared, task, *options)` for each task, in order."""
        done, spent = [], 0.0
        for task in tasks:
            began = perf_counter()
            done.append(function(shared, task, *options))
            self._on_done(1)
            spent += perf_counter() - began
            each, left = spent / len(done), tasks[len(done) :]
            is_large = self._pool or self._seconds_alone + each * len(tasks) > _WORTH_A_POOL
            if self._workers > 1 and len(left) > 1 and is_large:
                size = max(
                    1, min(int(_SECONDS_IN_A_BATCH / each), len(left) // (2 * self._workers))
                )
                return done + self._in_batches(shared, function, left, options, size)
        self._seconds_alone += spent
        return done

    def _in_batches(
        self, shared: Any, function: Callable, tasks: Sequence[Any], options: tuple, size: int
    ) -> list:
        pool = self._pool = self._pool or self.enter_context(process_pool(self._workers))
        parcel, done = cloudpickle.dumps(shared), []
        batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        for future in [pool.submit(_do, parcel, function, batch, options) for batch in batches]:
            done += future.result()
            self._on_done(len(future.result()))
        return done


_unpack = lru_cache(maxsize=4)(cloudpickle.loads)


def _do(parcel: bytes, function: Callable, tasks: Sequence[Any], options: tuple) -> list:
    return [function(_unpack(parcel), task, *options) for task in tasks]
