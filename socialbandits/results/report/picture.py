"""A figure of a report, with its heading and its explanation."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Picture(NamedTuple):
    """A figure, with what a page says about it."""

    name: str  # of its file
    heading: str
    figure: "Figure"
    text: str = ""  # how to read it
    shows: tuple[str, ...] = ()  # columns, whose meanings are given beneath it
