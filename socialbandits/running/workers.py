"""Sends tasks to threads, processes or a Dask cluster. All give the same chunks."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import lru_cache
from itertools import islice
from typing import Any

import cloudpickle

from socialbandits import __version__
from socialbandits.core.machine import free_memory
from socialbandits.errors import InputError, located, missing_extra, require
from socialbandits.measures.outcome import Chunk
from socialbandits.running.chunk import Engine, OnPlayed, play_chunk
from socialbandits.running.plan import Task, bytes_per_worker

Done = Iterator[tuple[Task, Chunk]]
_WORTH_A_PROCESS = 10**6  # Mesa decisions; fewer take less time than starting one


def on_this_machine(tasks: list[Task], workers: int, on_played: OnPlayed) -> Done:
    compiled = [task for task in tasks if task.engine == "compiled"]
    mesa = [task for task in tasks if task.engine == "mesa"]
    if compiled:
        yield from _on_threads(compiled, workers, on_played)
    worth_it = sum(task.decisions for task in mesa) > _WORTH_A_PROCESS
    if worth_it and (processes := _at_once(mesa, workers)) > 1:
        yield from _on_processes(mesa, processes, on_played)
    else:
        yield from ((task, _play(task, 1, on_played)) for task in mesa)


def _at_once(tasks: list[Task], workers: int) -> int:
    conditions = {task.condition: task.engine for task in tasks}
    heaviest = max(bytes_per_worker(*pair) for pair in conditions.items())
    return max(1, min(workers, len(tasks), int(0.8 * free_memory() / heaviest)))


def _play(task: Task, threads: int, on_played: OnPlayed | None) -> Chunk:
    with located(f'condition "{task.condition.label}"'):
        return play_chunk(task.condition, task.runs, task.engine, threads, on_played)


def _on_threads(tasks: list[Task], workers: int, on_played: OnPlayed) -> Done:
    at_once, stopping = _at_once(tasks, workers), threading.Event()
    if at_once == 1:
        yield from ((task, _play(task, workers, on_played)) for task in tasks)
        return

    def report(decisions: int) -> None:
        if stopping.is_set():
            raise CancelledError
        on_played(decisions)

    pool = ThreadPoolExecutor(at_once)
    try:
        yield from _as_done(
            tasks, lambda task: pool.submit(_play, task, workers // at_once, report), 2 * at_once
        )
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


def _on_processes(tasks: list[Task], workers: int, on_played: OnPlayed) -> Done:
    import loky

    pool, parcels = loky.ProcessPoolExecutor(workers), _parcels(tasks)

    def submit(task: Task) -> Any:
        return pool.submit(play_parcel, parcels[task.condition], task.runs, task.engine)

    try:
        for task, chunk in _as_done(tasks, submit, 2 * workers):
            on_played(task.decisions)
            yield task, chunk
    finally:
        pool.shutdown(kill_workers=True)


def on_cluster(tasks: list[Task], client: Any, on_played: OnPlayed) -> Done:
    """Graphs and users' classes travel inside each condition, so workers need no files."""
    import distributed

    # Sent as tasks rather than scattered, so that the scheduler can resend them if a worker dies.
    parcels = {key: client.submit(bytes, parcel) for key, parcel in _parcels(tasks).items()}

    def submit(task: Task) -> Any:
        parcel = parcels[task.condition]
        return client.submit(play_parcel, parcel, task.runs, task.engine, pure=False)

    def first_done(futures: Iterable[Any]) -> Any:
        return next(distributed.as_completed(list(futures), loop=client.loop))

    for task, chunk in _as_done(tasks, submit, 4 * count_threads(client), first_done):
        on_played(task.decisions)
        yield task, chunk


def count_threads(client: Any) -> int:
    return max(16, sum(client.nthreads().values()))  # more workers may be on their way


def connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(missing_extra("a cluster", "cluster")) from None
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`"
        ) from None


def _first_done(futures: Iterable[Any]) -> Any:
    return next(as_completed(futures))


def _as_done(
    tasks: list[Task], submit: Callable, most: int, first_done: Callable = _first_done
) -> Done:
    """Only a few tasks are out at a time, so finished chunks never pile up in memory."""
    waiting = iter(tasks)
    out: dict[Any, Task] = {}
    try:
        while True:
            out.update({submit(task): task for task in islice(waiting, most - len(out))})
            if not out:
                return
            future = first_done(out)
            yield out.pop(future), future.result()
    finally:
        for future in out:
            future.cancel()


def _parcels(tasks: list[Task]) -> dict[Any, bytes]:
    conditions = {task.condition for task in tasks}
    return {each: cloudpickle.dumps((__version__, each)) for each in conditions}


@lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Any:
    sender, condition = cloudpickle.loads(parcel)
    require(
        sender == __version__,
        f"a worker has socialbandits {__version__}; install {sender} there too",
    )
    return condition


def play_parcel(parcel: bytes, runs: range, engine: Engine) -> Chunk:
    return _play(Task(_unpack(parcel), runs, engine), 1, None)
