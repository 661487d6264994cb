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
    """Around work that is saved as it goes."""
    try:
        yield
    except KeyboardInterrupt:
        print(f"\nStopped. {RESUMES}.", file=sys.stderr)
        raise SystemExit(INTERRUPTED) from None
    except MemoryError:
        raise InputError(f"{OUT_OF_MEMORY}. {RESUMES}") from None


def exit_at_once() -> None:
    """A thread may be deep in the compiler, which an orderly exit would pull down around it."""
    if any(thread.name == "socialbandits" for thread in threading.enumerate()):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(INTERRUPTED)
