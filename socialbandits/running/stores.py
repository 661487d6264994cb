"""Where finished work is kept: the interface, and a store in memory."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

Chunk = dict[str, np.ndarray]  # the results of consecutive items of a job, as plain arrays


class Job(Protocol):
    """Numbered items of work, such as the runs of a condition."""

    @property
    def work(self) -> tuple[str, int]:
        """Return the identity under which its chunks are filed, and its number of items."""


class Store(Protocol):
    """Keeps the finished chunks of jobs."""

    lasts: bool  # whether a later process can go on from it

    def held(self, job: Job) -> list[range]:
        """Return the items already done, as ranges in order that do not overlap."""

    def put(self, job: Job, items: range, chunk: Chunk) -> None:
        """Keep the chunk of some items."""

    def get(self, job: Job, items: range) -> Chunk:
        """Return the chunk of some items, which `held` must have listed."""


class MemoryStore:
    """A store for work that has no result folder."""

    lasts = False

    def __init__(self) -> None:
        self._chunks: dict[Job, dict[range, Chunk]] = {}

    def held(self, job: Job) -> list[range]:
        return sorted(self._chunks.get(job, {}), key=lambda items: items.start)

    def put(self, job: Job, items: range, chunk: Chunk) -> None:
        self._chunks.setdefault(job, {})[items] = chunk

    def get(self, job: Job, items: range) -> Chunk:
        return self._chunks[job][items]


def missing_ranges(held: list[range], count: int, size: int) -> Iterator[range]:
    """Yield the numbers below `count` that are not in `held`, in ranges of at most `size`."""
    start = 0
    for done in [*held, range(count, count)]:
        for first in range(start, done.start, size):
            yield range(first, min(first + size, done.start))
        start = done.stop
