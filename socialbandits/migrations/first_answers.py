"""Answers a reader's questions as releases before format 4 did, which took a file at face value."""

from collections.abc import Callable
from typing import TypeVar

from socialbandits.readers.questions import Question
from socialbandits.scenario.keys import Table

T = TypeVar("T")


def with_first_answers(read: Callable[[Table], T], options: Table) -> tuple[T, Table]:
    """Return what is read when every question gets its first answer, and the options for that."""
    while True:
        try:
            return read(options), options
        except Question as question:
            if not question.answers or question.answers[0].items() <= options.items():
                raise
            options = options | dict(question.answers[0])
