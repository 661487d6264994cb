"""Shares out work on people among processes, once it is plain that they would pay."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import lru_cache
from time import perf_counter
from typing import Any

import cloudpickle

from socialbandits.core.threads import result_of
from socialbandits.running.local import process_pool

_WORTH_A_POOL = 5.0  # seconds of work, done or foreseen; starting the processes takes about two
_SECONDS_IN_A_BATCH = 0.5


class Team(ExitStack):
    """Every task has its own key, so results never depend on who does it."""

    def __init__(self, workers: int = 1, progress: bool = False) -> None:
        super().__init__()
        self.doing = ""  # the progress bar's caption
        self._workers, self._bar = workers, self._progress_bar() if progress else None
        self._pool: Executor | None = None
        self._seconds_alone = 0.0

    def each(self, shared: Any, function: Callable, tasks: Sequence[Any], *options: Any) -> list:
        """`function(shared, task, *options)` for each task, in order."""
        done, spent = [], 0.0
        for task in tasks:
            began = perf_counter()
            done.append(function(shared, task, *options))
            self._show(len(done), len(tasks))
            spent += perf_counter() - began
            each, left = spent / len(done), tasks[len(done) :]
            is_large = self._pool or self._seconds_alone + each * len(tasks) > _WORTH_A_POOL
            if self._workers > 1 and len(left) > 1 and is_large:
                size = max(
                    1, min(int(_SECONDS_IN_A_BATCH / each), len(left) // (2 * self._workers))
                )
                for batch in self._in_batches(shared, function, left, options, size):
                    done += batch
                    self._show(len(done), len(tasks))
                return done
        self._seconds_alone += spent
        return done

    def _in_batches(
        self, shared: Any, function: Callable, tasks: Sequence[Any], options: tuple, size: int
    ) -> Iterator[list]:
        pool = self._pool = self._pool or self.enter_context(process_pool(self._workers))
        parcel = cloudpickle.dumps(shared)
        batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        for future in [pool.submit(_do, parcel, function, batch, options) for batch in batches]:
            yield result_of(future)

    def _progress_bar(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        console = Console(stderr=True)
        how: Any = {"transient": True, "redirect_stdout": False, "disable": not console.is_terminal}
        bar = Progress(
            "{task.description}", BarColumn(), MofNCompleteColumn(), console=console, **how
        )
        bar.add_task("", total=None)
        return self.enter_context(bar)

    def _show(self, done: int, total: int) -> None:
        if self._bar:
            from rich.markup import escape

            self._bar.update(0, total=total, completed=done, description=escape(self.doing))


_unpack = lru_cache(maxsize=4)(cloudpickle.loads)


def _do(parcel: bytes, function: Callable, tasks: Sequence[Any], options: tuple) -> list:
    return [function(_unpack(parcel), task, *options) for task in tasks]
