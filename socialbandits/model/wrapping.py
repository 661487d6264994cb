"""Wraps a subclass's `step` or `choose`, so that it need not open or close the round itself."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from socialbandits.model.data_collection import rows_in
from socialbandits.model.mesa_versions import show_batch_run_the_last_round


def as_a_round(step: Callable) -> Callable:
    """A subclass's own `step` need only have the agents choose, learn and observe."""

    @wraps(step)
    def whole_step(self: Any, *args: Any, **kwargs: Any) -> Any:
        rows, before, was_due = rows_in(self.datacollector), self.round, self._round_is_due
        self._round_is_due = True
        try:
            result = step(self, *args, **kwargs)
        finally:  # a parent's step that played no round leaves that to the child's
            self._round_is_due = was_due and self.round == before
        if self._is_open:
            self._close_round(collect=rows_in(self.datacollector) == rows)
        if not self.running:
            show_batch_run_the_last_round(self)
        return result

    whole_step.is_wrapped = True  # type: ignore[attr-defined]
    return whole_step


def within_a_round(choose: Callable) -> Callable:
    """The first choice opens the round, so a model's own `step` need not."""

    @wraps(choose)
    def choose_within_a_round(self: Any, *args: Any, **kwargs: Any) -> Any:
        self.model._before_choice(self)
        return choose(self, *args, **kwargs)

    choose_within_a_round.is_wrapped = True  # type: ignore[attr-defined]
    return choose_within_a_round


def wrap_override(cls: type, name: str, decorator: Callable[[Callable], Callable]) -> None:
    """The decorator must set `is_wrapped` on what it returns."""
    if hasattr(getattr(cls, name), "is_wrapped"):
        return

    def from_mixin(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(super(cls, self), name)(*args, **kwargs)

    from_mixin.__name__ = name  # pickle finds a method by its name
    setattr(cls, name, decorator(vars(cls).get(name, from_mixin)))
