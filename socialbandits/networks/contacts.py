"""The network kind `contacts`: who met whom, and when."""

from copy import copy
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from socialbandits.core.components import Count, file_name, implied, parameter_values
from socialbandits.core.graph import Graph
from socialbandits.core.input_files import UsedColumns, reading_instead
from socialbandits.core.timeline import Schedule
from socialbandits.errors import require
from socialbandits.readers.columns import Column
from socialbandits.readers.frames import file_options, is_frame
from socialbandits.readers.graphs.options import ContactOptions
from socialbandits.world.network import Network

if TYPE_CHECKING:
    from socialbandits.readers.contacts import ContactsRead


def as_step(length: timedelta) -> str:
    """Return a length of time as the text that `step` takes."""
    return f"{length.total_seconds():.15g}s"


@dataclass(frozen=True)
class Contacts(Network):
    """A network that changes in every round, from a list of who met whom and when.

    Time is cut into windows from the earliest time on, and each window is a round. In it, the
    pairs who meet see each other's plays. The arguments not listed are those of `read_graph`.

    Attributes:
        path: A table, a dynamic GEXF file, or a pandas DataFrame.
        time: The column of the times, which are numbers or dates. `"date+time"` joins two.
        source: The column of one who meets, by its name or its position from 1.
        target: The column of the other.
        step: The length of a window: a number, or for dates a length such as `"15min"`.
        repeat: Whether the windows start again after the last.
        shuffle: Whether each run plays the windows in a random order. A number shuffles only so
            many of the first.
        end: A column of the times at which contacts are over. Each then counts in every window
            that it reaches into.
        day_first: Whether 03/04/2024 is the third of April.

    Examples:
        >>> import pandas as pd, socialbandits as sb
        >>> rows = [(0, "Ana", "Ben"), (5, "Ben", "Cy"), (25, "Ana", "Cy")]
        >>> met = pd.DataFrame(rows, columns=["time", "a", "b"])
        >>> sb.Contacts(met, step=10).counts().tolist()
        [2, 0, 1]
    """

    kind = "contacts"
    path: Any
    _: KW_ONLY
    time: Column | None = None
    source: Column | None = None
    target: Column | None = None
    step: int | float | str | None = implied()
    repeat: bool = False
    shuffle: bool | Count = False
    end: Column | None = None
    day_first: bool | None = None
    directed: bool | None = implied()
    reverse: bool = False
    header: bool | None = None
    layout: Literal["edges"] | None = None
    tie: Column | None = None
    all_ties: bool = False
    nodes: str | None = file_name()
    separator: str | None = None
    encoding: str | None = None
    na: Literal["name", "nobody"] | None = None
    merge_spellings: bool | None = None
    relation: str | int | None = None
    part: str | int | None = None

    def __post_init__(self) -> None:
        """Take a DataFrame as the file that it would be saved as, and check the fields."""
        if is_frame(self.path):
            vars(self).update(file_options(parameter_values(self)))
        if isinstance(self.step, timedelta):
            vars(self).update(step=as_step(self.step))
        super().__post_init__()

    def validate(self) -> None:
        """Raise `InputError` unless it has a file, and options that fit together."""
        require(
            isinstance(self.path, str),
            f"network.path is a {type(self.path).__name__}; give a file or a pandas DataFrame",
        )
        _ = self._options

    def counts(self) -> np.ndarray:
        """Return how many pairs meet in each window.

        Returns:
            A count for each window, in order of time.
        """
        return self._read.timeline.counts()

    @cached_property
    def schedule(self) -> Schedule:
        """Return its windows, and the order in which they are played."""
        windows = self._read.timeline.windows
        shuffled = windows if self.shuffle is True else min(windows, int(self.shuffle))
        return Schedule(self._read.timeline, self.repeat, shuffled)

    def draw(self, key: int) -> Graph:
        """Return the graph that links all who ever meet, whatever the key."""
        return self._read.timeline.graph

    @cached_property
    def _options(self) -> ContactOptions:
        """Return the options for the reader, with the files as they were when this was made."""
        given = {k: v for k, v in parameter_values(self).items() if k not in ("repeat", "shuffle")}
        with reading_instead({given[name]: file for name, file in self._input_files.items()}):
            return ContactOptions(**given, merge_times=True)

    @cached_property
    def _read(self) -> "ContactsRead":
        """Return what the file holds, which is read only once."""
        from socialbandits.readers.contacts import read_contacts

        return read_contacts(self._options)

    def _as_read(self) -> str:
        """Return a digest of the agents and of their contacts in each window."""
        return self._read.timeline.digest

    def _used_parts(self) -> dict[str, UsedColumns]:
        """Return which columns of its tables were read, by the option that names each file."""
        return self._read.used

    def _with(self, **changes: Any) -> Self:
        """Return a copy that plays the same contacts in another order, without reading again."""
        _, other = self._read, copy(self)
        vars(other).update(changes)
        vars(other).pop("schedule", None)
        return other
