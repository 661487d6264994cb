"""The runner that every analysis uses: it shares out work, saves it and shows its progress."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from operator import attrgetter
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from socialbandits.core.fingerprints import fingerprint
from socialbandits.errors import RESUMES
from socialbandits.running.cluster import connected
from socialbandits.running.local import on_processes, on_threads, process_pool
from socialbandits.running.options import Options
from socialbandits.running.stores import Chunk, Store, missing_ranges
from socialbandits.running.tasks import Advance, Results, Task, WorkLost

T = TypeVar("T")
_START = attrgetter("start")

_WORTH_WORKERS = 5.0  # seconds of work, done or foreseen; starting processes takes about two
_SECONDS_IN_A_BATCH = 0.5  # an interruption loses the batches that are under way


class _Step(NamedTuple):
    """One call of `Runner.map` or `Runner.once`, as a job in the store."""

    work: tuple[str, int]


class Runner:
    """Runs the work of one analysis. No result depends on where a task ran.

    Attributes:
        store: Where finished work is kept.
        caption: What the progress bar says is being done.
    """

    def __init__(self, options: Options, store: Store, exits: ExitStack) -> None:
        self.options, self.store, self.caption = options, store, ""
        self._exits = exits
        self.cluster = exits.enter_context(connected(options.cluster)) if options.cluster else None
        self._pools: dict[int, Executor] = {}
        self._saved_steps, self._seconds_mapping = 0, 0.0

    @property
    def cores(self) -> int:
        """Return how many cores to plan for, on the cluster if there is one."""
        return self.cluster.threads() if self.cluster else self.options.cores

    def run(
        self, tasks: list[Task], at_once: int, advance: Advance, use_threads: bool = False
    ) -> Results:
        """Run tasks on the cluster, or else `at_once` at a time here; yield results as they finish.

        Only work that releases Python's lock gains from `use_threads`; the rest needs processes.
        """
        if self.cluster:
            results = self.cluster.run(tasks, advance)
        elif use_threads:
            results = on_threads(tasks, at_once, advance)
        elif at_once > 1:
            if at_once not in self._pools:
                self._pools[at_once] = self._exits.enter_context(process_pool(at_once))
            results = on_processes(tasks, self._pools[at_once], at_once, advance)
        else:
            results = ((place, task.call(advance)) for place, task in enumerate(tasks))
        return self._exits.enter_context(closing(results))  # type: ignore[type-var]

    def map(
        self,
        function: Callable[..., T],
        shared: Any,
        items: Sequence[Any],
        *arguments: Any,
        saved_as: type[T] | None = None,
    ) -> list[T]:
        """Return `function(shared, item, *arguments)` for each item, in order.

        The items are shared out among workers if they would take over 5 s, or there is a cluster.
        `saved_as` is the named tuple that the function returns. If it is given, results are saved
        as they come, and an analysis that makes the same calls again goes on from them.
        """
        step, done = self._resume(saved_as, len(items))
        seconds_each = 0.0  # not known until one item has been timed
        with self.progress(len(items) - sum(map(len, done))) as advance:
            while left := len(items) - sum(map(len, done)):
                size = max(1, int(_SECONDS_IN_A_BATCH / seconds_each)) if seconds_each else 1
                is_shared = left > 1 and self._is_worth_workers(left * seconds_each)
                if is_shared:
                    size = min(size, max(1, left // (2 * self.cores)))
                missing = missing_ranges(sorted(done, key=_START), len(items), size)
                batches = list(missing) if is_shared else [next(missing)]
                parts = [(function, items[each.start : each.stop], arguments) for each in batches]
                tasks = [Task(_call_each, shared, x, len(x[1]), self.caption) for x in parts]
                began = perf_counter()
                if is_shared:
                    results = self.run(tasks, self.cores, advance)
                else:
                    results = enumerate([tasks[0].call(advance)])
                for place, values in results:
                    done[batches[place]] = values
                    self._save(step, batches[place], values)
                self._seconds_mapping += (spent := perf_counter() - began)
                seconds_each = spent / len(batches[0])
        return [value for batch in sorted(done, key=_START) for value in done[batch]]

    def once(self, compute: Callable[[], T], saved_as: type[T]) -> T:
        """Return the named tuple that `compute` returns, which is saved and resumed as in `map`.

        `compute` must save nothing itself, since steps are told apart by their order.
        """
        step, done = self._resume(saved_as, 1)
        if not done:
            done[range(1)] = [compute()]
            self._save(step, range(1), done[range(1)])
        return done[range(1)][0]

    @contextmanager
    def progress(self, total: int) -> Iterator[Advance]:
        """Show a bar for so much work, if that is wanted. Yield the function that advances it."""
        if not (self.options.shows_progress and total):
            yield lambda _: None
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(
            console=console,
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        ) as bar:
            task = bar.add_task(escape(self.caption), total=total)
            yield lambda work: bar.advance(task, work)

    def _is_worth_workers(self, seconds_left: float) -> bool:
        """Return whether to share out the rest. `seconds_left` is 0 until an item is timed."""
        is_long = self._seconds_mapping + seconds_left > _WORTH_WORKERS
        return bool(seconds_left and (self.cluster or self._pools or is_long))

    def _resume(self, kind: Any, count: int) -> tuple[_Step | None, dict[range, list]]:
        """Return the next step, if it is to be saved, and the results that it has saved already."""
        if not (kind and self.store.lasts):
            return None, {}
        self._saved_steps += 1
        step = _Step((fingerprint(self._saved_steps, self.caption, kind.__name__, count), count))
        return step, {x: _decoded(self.store.get(step, x), kind) for x in self.store.held(step)}

    def _save(self, step: _Step | None, items: range, values: list) -> None:
        """Save the results of some items, if their step is one that is saved."""
        if step:
            self.store.put(step, items, _encoded(values))


@contextmanager
def open_runner(options: Options, store: Store) -> Iterator[Runner]:
    """Yield a runner, and stop its workers on leaving. If work is lost, say whether it resumes."""
    try:
        with ExitStack() as exits:
            yield Runner(options, store, exits)
    except WorkLost as lost:
        unsaved = "Nothing was saved: work resumes only if it is run into a folder"
        raise WorkLost(f"{lost}. {RESUMES if store.lasts else unsaved}") from lost.__cause__


def _call_each(
    shared: Any, function: Callable, items: Sequence[Any], arguments: tuple, advance: Advance
) -> list:
    """Return a function's result for each item of a batch, reporting progress as it goes."""
    results = []
    for item in items:
        results.append(function(shared, item, *arguments))
        advance(1)
    return results


def _encoded(values: list) -> Chunk:
    """Return named tuples of numbers, text and arrays as JSON, since loading a pickle runs code."""

    def plain(array: np.ndarray) -> dict[str, Any]:
        return {"values": array.tolist(), "type": array.dtype.str, "shape": array.shape}

    return {"json": np.frombuffer(json.dumps(values, default=plain).encode(), np.uint8)}


def _decoded(chunk: Chunk, kind: type[T]) -> list[T]:
    """Return the named tuples that `_encoded` was given."""

    def array(plain: dict[str, Any]) -> np.ndarray:
        return np.array(plain["values"], plain["type"]).reshape(plain["shape"])

    return [kind(*fields) for fields in json.loads(chunk["json"].tobytes(), object_hook=array)]
