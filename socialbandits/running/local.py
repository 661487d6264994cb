"""Runs tasks on this machine's threads or processes."""

import signal
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from itertools import islice
from queue import SimpleQueue

from socialbandits.core.threads import ThreadPool, next_finished
from socialbandits.running.tasks import (
    Advance,
    Results,
    Task,
    WorkLost,
    call_in_worker,
    with_payloads,
)


def on_threads(tasks: list[Task], threads: int, advance: Advance) -> Results:
    """Run tasks on so many threads, and yield their results as they finish."""
    with ThreadPool(threads) as pool:
        yield from _as_finished((pool.submit(task.call, advance) for task in tasks), 2 * threads)


def on_processes(tasks: list[Task], pool: Executor, processes: int, advance: Advance) -> Results:
    """Run tasks in a pool of so many processes, and yield their results as they finish."""
    futures = (pool.submit(call_in_worker, *each) for each in with_payloads(tasks, bytes))
    for place, result in _as_finished(futures, 2 * processes):
        advance(tasks[place].size)
        yield place, result


@contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """Start worker processes, and kill them on leaving. Raise `WorkLost` if one has died."""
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
    """Make a worker ignore Ctrl-C, which a terminal sends to each, so that it prints nothing."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _as_finished(futures: Iterator[Future], most: int) -> Results:
    """Yield results as they finish, with only `most` tasks begun at a time, so none pile up."""
    waiting = enumerate(futures)
    begun: dict[Future, int] = {}
    finished: SimpleQueue[Future] = SimpleQueue()
    while True:
        for place, future in islice(waiting, most - len(begun)):
            begun[future] = place
            future.add_done_callback(finished.put)
        if not begun:
            return
        future = next_finished(finished)
        yield begun.pop(future), future.result()
