"""Before format 4, a doubtful file was taken at face value, as in a question's first answer."""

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
