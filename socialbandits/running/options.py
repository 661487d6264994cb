"""The options that say how an analysis runs. None of them changes a result."""

import sys
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from socialbandits.core.machine import count_cores
from socialbandits.errors import require


@dataclass(frozen=True)
class Options:
    """How to run an analysis, as the user asked for it."""

    engine: str | None = None
    workers: int | None = None
    cluster: Any = None  # an address or a Dask client
    progress: bool | None = None

    def __post_init__(self) -> None:
        check_engine(self.engine)
        require(
            self.workers is None or (isinstance(self.workers, Integral) and self.workers >= 1),
            f"workers is {self.workers!r}; it should be 1 or more",
        )

    @property
    def cores(self) -> int:
        """Return how many cores of this machine may be used."""
        return int(self.workers or count_cores())

    @property
    def shows_progress(self) -> bool:
        """Return whether to show progress, which by default only a terminal gets."""
        return sys.stderr.isatty() if self.progress is None else self.progress


def check_engine(engine: Any) -> None:
    """Raise `InputError` unless `engine` names an engine, or is None."""
    require(engine in (None, "compiled", "mesa"), f'engine is "{engine}"; use compiled or mesa')
