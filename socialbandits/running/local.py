"""Plays tasks on this machine: compiled ones on threads, and Mesa's on processes."""

import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from queue import SimpleQueue

from socialbandits.core.machine import free_memory
from socialbandits.core.threads import Crew, next_finished
from socialbandits.running.payloads import pack, play_parcel
from socialbandits.study.simulation.chunk import OnPlayed
from socialbandits.study.simulation.plan import Done, Task, WorkLost, bytes_per_worker

_WORTH_A_PROCESS = 10**6  # Mesa decisions; fewer take less time than starting one


def by_engine(tasks: list[Task], cores: int) -> Iterator[tuple[list[Task], int]]:
    """Each engine's tasks, and how many of them to play at once."""
    for engine in ("compiled", "mesa"):
        if not (own := [task for task in tasks if task.engine == engine]):
            continue
        if engine == "mesa" and sum(task.decisions for task in own) <= _WORTH_A_PROCESS:
            yield own, 1
            continue
        conditions = {task.condition: task.engine for task in own}
        heaviest = max(bytes_per_worker(*pair) for pair in conditions.items())
        yield own, max(1, min(cores, len(own), int(0.8 * free_memory() / heaviest)))


def on_this_machine(tasks: list[Task], cores: int, on_played: OnPlayed) -> Done:
    for own, at_once in by_engine(tasks, cores):
        if own[0].engine == "compiled":
            yield from _on_threads(own, at_once, cores // at_once, on_played)
        elif at_once > 1:
            yield from _on_processes(own, at_once, on_played)
        else:
            yield from ((task, task.play(1, on_played)) for task in own)


def _on_threads(tasks: list[Task], at_once: int, threads_each: int, on_played: OnPlayed) -> Done:
    with Crew(at_once) as crew:
        yield from _as_done(
            tasks, lambda task: crew.submit(task.play, threads_each, on_played), 2 * at_once
        )


def _on_processes(tasks: list[Task], processes: int, on_played: OnPlayed) -> Done:
    parcel_of = lru_cache(1)(pack)  # a condition's tasks come together
    with process_pool(processes) as pool:

        def submit(task: Task) -> Future:
            return pool.submit(play_parcel, parcel_of(task.condition), task.runs, task.engine)

        for task, chunk in _as_done(tasks, submit, 2 * processes):
            on_played(task.decisions)
            yield task, chunk


@contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    from loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

    pool = ProcessPoolExecutor(processes, initializer=_ignore_ctrl_c)
    try:
        yield pool
    except TerminatedWorkerError:
        raise WorkLost(
            "a worker process was killed, most likely for lack of memory; "
            "use fewer workers, or give them more memory"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def _ignore_ctrl_c() -> None:
    """A terminal sends it to the workers too, and each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _as_done(tasks: list[Task], submit: Callable[[Task], Future], most: int) -> Done:
    """Only a few tasks are out at a time, so finished chunks never pile up in memory."""
    waiting = iter(tasks)
    out: dict[Future, Task] = {}
    finished: SimpleQueue[Future] = SimpleQueue()
    while True:
        for task in islice(waiting, most - len(out)):
            out[future := submit(task)] = task
            future.add_done_callback(finished.put)
        if not out:
            return
        future = next_finished(finished)
        yield out.pop(future), future.result()
