"""A task: one call that any worker can make, on this machine or on another."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cloudpickle

from socialbandits import __version__
from socialbandits.core.input_files import InputFile
from socialbandits.errors import InputError, require

Advance = Callable[[int], None]  # is told how much more work is done
Results = Iterator[tuple[int, Any]]  # each task's place in the list, and what it returned


class WorkLost(InputError):
    """A worker or a scheduler has gone, through no fault of the analysis."""


class Task(NamedTuple):
    """The call `function(shared, *arguments, advance)`."""

    function: Callable[..., Any]
    shared: Any  # may be large, so it is packed once for all the tasks that have it
    arguments: tuple
    size: int  # its work, in the units that it reports to `advance`
    label: str  # names it in an error

    def call(self, advance: Advance) -> Any:
        """Make the call in this process, and return its result."""
        return self.function(self.shared, *self.arguments, advance)


class _Pickler(cloudpickle.Pickler):
    """Pickles input files without their bytes."""

    def reducer_override(self, value: Any) -> Any:
        """Return how to rebuild a value; an input file gets only its name and checksum."""
        if isinstance(value, InputFile):  # what was read from it travels already
            return InputFile, (value.name, b""), {"digest": value.digest}
        return super().reducer_override(value)


def pack(shared: Any) -> bytes:
    """Return what tasks share as bytes for another process, with any graph and classes in it."""
    packed = io.BytesIO()
    _Pickler(packed).dump(shared)
    # The version is packed apart, so that a worker with another one can still read it.
    return cloudpickle.dumps((__version__, packed.getvalue()))


def with_payloads(tasks: list[Task], send: Callable[[bytes], Any]) -> Iterator[tuple[Any, Task]]:
    """Yield `send(pack(task.shared))` and the rest of each task. Neighbours share one payload."""
    payload = None
    for place, task in enumerate(tasks):
        if place == 0 or task.shared is not tasks[place - 1].shared:
            payload = send(pack(task.shared))
        yield payload, task._replace(shared=None)


@lru_cache(maxsize=4)
def _unpack(payload: bytes) -> Any:
    """Return what `pack` was given. Raise `InputError` if another version packed it."""
    sender, packed = cloudpickle.loads(payload)
    require(
        sender == __version__,
        f"a worker has socialbandits {__version__}; install {sender} there too",
    )
    return cloudpickle.loads(packed)


def call_in_worker(payload: bytes, task: Task) -> Any:
    """Unpack a task's shared value in a worker process, and return the task's result."""
    return task._replace(shared=_unpack(payload)).call(lambda _: None)
