"""Threads that Ctrl-C never waits for.

Python acts on Ctrl-C only in the main thread, and only between calls of machine code. So long
calls run on other threads, and a flag tells them when their result is no longer wanted.
"""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

import numpy as np

T = TypeVar("T")
_this_thread = threading.local()
_NAP = 0.1  # seconds


def halt_flag() -> np.ndarray:
    """Return an array of one number, which stops being 0 when this thread should drop its work."""
    return getattr(_this_thread, "halt", np.zeros(1, np.int64))


def check_not_halted() -> None:
    """Raise `CancelledError` if this thread should drop its work."""
    if halt_flag()[0]:
        raise CancelledError


class ThreadPool:
    """A pool of threads. Leaving its `with` block halts them, and does not wait for them.

    A `ThreadPoolExecutor` would be waited for when Python exits.
    """

    def __init__(self, threads: int) -> None:
        self._halt = np.zeros(1, np.int64)
        self._jobs: SimpleQueue[tuple[Future, Callable] | None] = SimpleQueue()
        self._threads = threads

    def __enter__(self) -> Self:
        for _ in range(self._threads):
            threading.Thread(target=self._work, name="socialbandits", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._halt[0] = 1
        for _thread in range(self._threads):
            self._jobs.put(None)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queue a call, and return its future."""
        future: Future[T] = Future()
        self._jobs.put((future, partial(function, *arguments)))
        return future

    def _work(self) -> None:
        """Make the queued calls on this thread, until the pool is left."""
        _this_thread.halt = self._halt
        while self._do(self._jobs.get()):
            pass

    def _do(self, job: tuple[Future, Callable] | None) -> bool:
        """Make one queued call, and return whether to go on."""
        if job is None or self._halt[0]:
            return False
        future, function = job
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)
        return True


def next_finished(finished: SimpleQueue[Future[T]]) -> Future[T]:
    """Wait for the next future in a queue, and return it.

    It waits in naps, because a Ctrl-C that comes just as a thread falls asleep does not wake it.
    """
    while True:
        with suppress(Empty):
            return finished.get(timeout=_NAP)


def result_of(future: Future[T]) -> T:
    """Wait for a future's result, in a way that Ctrl-C can interrupt."""
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    future.add_done_callback(finished.put)
    return next_finished(finished).result()


def interruptibly(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function so that Ctrl-C takes effect at once, whatever it is doing."""
    if threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    with ThreadPool(1) as pool:
        return result_of(pool.submit(function, *arguments))
