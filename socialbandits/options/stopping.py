"""How a command ends when it is cut short."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from socialbandits.errors import RESUMES, InputError

INTERRUPTED = 130  # the exit code for Ctrl-C
OUT_OF_MEMORY = "out of memory; use fewer agents, edges, arms or workers"


@contextmanager
def resumable() -> Iterator[None]:
    """Say that the work inside can resume, if Ctrl-C or a lack of memory stops it."""
    try:
        yield
    except KeyboardInterrupt:
        print(f"\nStopped. {RESUMES}.", file=sys.stderr)
        raise
    except MemoryError:
        raise InputError(f"{OUT_OF_MEMORY}. {RESUMES}") from None


def exit_at_once() -> None:
    """Exit without cleaning up if a thread of ours still runs: it may be deep in the compiler."""
    if any(thread.name == "socialbandits" for thread in threading.enumerate()):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(INTERRUPTED)
