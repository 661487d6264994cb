"""Runs tasks on a Dask cluster. Workers need no files, and give the same results as threads."""

import logging
import operator
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import islice
from math import inf
from typing import Any

from socialbandits.errors import InputError, missing_extra, notify, require
from socialbandits.running.tasks import (
    Advance,
    Results,
    Task,
    WorkLost,
    call_in_worker,
    with_payloads,
)

_LEAST_THREADS = 16  # more workers may be on their way
_TASKS_PER_THREAD = 4  # so that none idles, and yet finished chunks never pile up
_COUNT_EVERY, _PATIENCE, _NAP = 1.0, 120.0, 0.05  # seconds


class Cluster:
    """A Dask client, watched for workers that come and go and for a scheduler that is lost."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._address = getattr(client.scheduler, "address", "the cluster's address")
        self._threads, self._counted_at = 0, -inf

    def threads(self) -> int:
        """Return how many threads to plan for."""
        if time.monotonic() > self._counted_at + _COUNT_EVERY:
            with self._explaining():
                by_worker = self._client.nthreads(callback_timeout=_PATIENCE)
            self._threads, self._counted_at = sum(by_worker.values()), time.monotonic()
        return max(_LEAST_THREADS, self._threads)

    def run(self, tasks: list[Task], advance: Advance) -> Results:
        """Run tasks on the cluster, a few for each thread at a time, and yield their results."""
        import distributed

        waiting, had_workers = enumerate(with_payloads(tasks, self._send)), True
        begun: dict[Any, int] = {}
        finished = distributed.as_completed(
            loop=self._client.loop, with_results=True, raise_errors=False
        )
        try:
            while True:
                room = _TASKS_PER_THREAD * self.threads() - len(begun)
                if more := dict(islice(waiting, max(0, room))):
                    futures = self._submit(*zip(*more.values(), strict=True))
                    begun.update(zip(futures, more, strict=True))
                    finished.update(futures)
                if not begun:
                    return
                if had_workers and not self._threads:
                    self._say_no_workers()
                had_workers = bool(self._threads)
                if not finished.has_ready():
                    time.sleep(_NAP)
                for future, result in finished.next_batch(block=False):
                    place = begun.pop(future)
                    if _is_failure(result):
                        self._raise_failure(tasks[place], result)
                    advance(tasks[place].size)
                    yield place, result
        finally:
            for future in begun:
                future.release()

    def _send(self, payload: bytes) -> Any:
        """Put a payload on the cluster as a task, so that it is sent again if a worker dies."""
        with self._explaining():
            return self._client.submit(bytes, payload)

    def _submit(self, payloads: Sequence[Any], tasks: Sequence[Task]) -> list[Any]:
        """Send tasks to the scheduler, and return their futures."""
        # Dask would search a bare task for futures, and rebuild every tuple in it.
        calls = [partial(call_in_worker, task=task) for task in tasks]
        with self._explaining():
            return self._client.map(operator.call, calls, payloads, pure=False)

    def _say_no_workers(self) -> None:
        """Give a notice that the cluster has no workers, and how to start one."""
        notify(
            f"the cluster has no workers, so the work waits for one. Start one with "
            f"`dask worker {self._address}`, or stop with Ctrl-C"
        )

    def _raise_failure(self, task: Task, outcome: Any) -> None:
        """Raise a task's error, in plain words if the cluster is at fault."""
        import distributed

        error = outcome[1].with_traceback(outcome[2]) if isinstance(outcome, tuple) else outcome
        if isinstance(error, distributed.KilledWorker):
            raise WorkLost(
                f"every worker that took on {task.label} died, most likely "
                "for lack of memory; give each worker more memory, or fewer threads"
            ) from None
        if missing := _missing_module(error):
            raise WorkLost(
                f"the cluster cannot import {missing}; install it for the scheduler and all workers"
            ) from None
        if isinstance(error, CancelledError):
            raise self._lost("it dropped the work") from None
        raise error

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turn the error of a lost scheduler into `WorkLost`."""
        try:
            yield
        except Exception as error:  # Dask tells of a closed connection with many types
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            raise self._lost("it does not answer") from error

    def _lost(self, symptom: str) -> WorkLost:
        """Return the error for a scheduler that has gone, with the symptom by which that showed."""
        return WorkLost(
            f"the Dask scheduler at {self._address} was lost or restarted ({symptom}); "
            "see that it is running"
        )


def _is_failure(outcome: Any) -> bool:
    """Return whether Dask gave an error: as `sys.exc_info` does, or bare if it was cancelled."""
    parts = outcome if isinstance(outcome, tuple) else [outcome]
    return any(isinstance(part, BaseException) for part in parts)


def _missing_module(error: BaseException) -> str | None:
    """Return the name of the module whose absence caused an error, if one did."""
    causes = (error, error.__cause__)
    return next((each.name for each in causes if isinstance(each, ModuleNotFoundError)), None)


@contextmanager
def connected(given: Any) -> Iterator[Cluster]:
    """Yield the cluster of a Dask client, which stays open, or of a scheduler's address."""
    if not isinstance(given, str):
        require(
            hasattr(given, "nthreads"),
            f"cluster is of type {type(given).__name__}; give a dask.distributed.Client, as in "
            'Client(my_cluster), or an address such as "tcp://HOST:8786"',
        )
        yield Cluster(given)
        return
    try:
        import distributed
    except ImportError:
        raise InputError(missing_extra("a cluster", "cluster")) from None
    try:
        client = distributed.Client(given, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {given} ({error}); start one with `dask scheduler`"
        ) from None
    try:
        yield Cluster(client)
    finally:
        _close_quietly(client)


def _close_quietly(client: Any) -> None:
    """Close a client without the traceback that it logs if its scheduler is lost."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled
