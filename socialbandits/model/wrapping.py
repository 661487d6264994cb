"""Wraps a subclass's `step` or `choose`, so that it need not open or close the round itself."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from socialbandits.errors import require
from socialbandits.model.data_collection import rows_in
from socialbandits.model.mesa_versions import show_batch_run_the_last_round


def as_a_round(step: Callable) -> Callable:
    """Wrap a model's `step`, so that a round which it leaves open is closed when it returns."""

    @wraps(step)
    def whole_step(self: Any, *args: Any, **kwargs: Any) -> Any:
        rows, before, was_due = rows_in(self.datacollector), self.round, self._is_round_due
        self._is_round_due = True
        try:
            result = step(self, *args, **kwargs)
        finally:  # a parent's step that played no round leaves that to the child's
            self._is_round_due = was_due and self.round == before
        if self._is_open:
            self._close_round(collect=rows_in(self.datacollector) == rows)
        if not self.running:
            show_batch_run_the_last_round(self)
        return result

    whole_step.is_wrapped = True  # type: ignore[attr-defined]
    return whole_step


def within_a_round(choose: Callable) -> Callable:
    """Wrap an agent's `choose`, so that the first choice opens the round."""

    @wraps(choose)
    def choose_within_a_round(self: Any, *args: Any, **kwargs: Any) -> Any:
        self.model._before_choice(self)
        return choose(self, *args, **kwargs)

    choose_within_a_round.is_wrapped = True  # type: ignore[attr-defined]
    return choose_within_a_round


def wrap_override(cls: type, name: str, decorator: Callable[[Callable], Callable]) -> None:
    """Apply a decorator to a subclass's own method, or raise `InputError` if a mixin supplies it.

    The decorator must set `is_wrapped` on what it returns.
    """
    if hasattr(getattr(cls, name), "is_wrapped"):
        return
    require(
        name in vars(cls),
        f"{cls.__name__} takes {name} from a mixin; give it a method {name} of its own, "
        f"even one that only calls super().{name}()",
    )
    setattr(cls, name, decorator(vars(cls)[name]))
