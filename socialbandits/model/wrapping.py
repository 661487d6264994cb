"""Wraps a subclass's own methods, so that it need not open or close the round itself."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from socialbandits.model.data_collection import rows_in
from socialbandits.model.mesa_versions import show_batch_run_the_last_round


def as_a_round(step: Callable) -> Callable:
    """Wrap a model's `step`, so that a round which it leaves open is closed when it returns."""

    @wraps(step)
    def whole_step(self: Any, *args: Any, **kwargs: Any) -> Any:
        rows, before, was_due = rows_in(self.datacollector), self.round, self._is_round_due
        self._is_round_due = True
        self._let_in()  # now, since `step` may list the agents before any of them chooses
        try:
            result = step(self, *args, **kwargs)
        finally:  # a parent's step that played no round leaves that to the child's
            self._is_round_due = was_due and self.round == before
        if self._is_open:
            self._close_round(collect=rows_in(self.datacollector) == rows)
        if not self.running:
            show_batch_run_the_last_round(self)
        return result

    return whole_step


def only_if(is_due: Callable[[Any], bool]) -> Callable[[Callable], Callable]:
    """Return a decorator under which an agent's method does nothing unless it is due."""

    def decorator(method: Callable) -> Callable:
        @wraps(method)
        def if_due(self: Any, *args: Any, **kwargs: Any) -> Any:
            return method(self, *args, **kwargs) if is_due(self) else None

        return if_due

    return decorator


def wrap_override(cls: Any, base: type, name: str, decorator: Callable) -> None:
    """Apply a decorator to the method that a subclass of `base` defines, or takes from a mixin."""
    owner = next(each for each in cls.__mro__ if name in vars(each))
    if owner is cls:
        setattr(cls, name, decorator(vars(cls)[name]))
    elif not issubclass(owner, base):
        setattr(cls, name, decorator(lambda x, *a, **k: getattr(super(cls, x), name)(*a, **k)))
