"""Wraps a subclass's `step` or `choose`, so that it need not open or close the round itself."""

from collections.abc import Callable
from typing import Any


def wrap_override(cls: type, name: str, decorator: Callable[[Callable], Callable]) -> None:
    """The decorator must set `is_wrapped` on what it returns."""
    if hasattr(getattr(cls, name), "is_wrapped"):
        return

    def from_mixin(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(super(cls, self), name)(*args, **kwargs)

    from_mixin.__name__ = name  # pickle finds a method by its name
    setattr(cls, name, decorator(vars(cls).get(name, from_mixin)))
