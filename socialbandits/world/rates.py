"""Checks a chance that a condition gives as a plain key, such as `turnover`."""

from numbers import Real
from typing import Any

from socialbandits.errors import require


def checked_rate(key: str, value: Any) -> float:
    """Return the value as a float, or raise `InputError` unless it is a number from 0 to 1."""
    require(
        isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1,
        f"{key} is {value!r}; it is a chance in each round, and should be a number from 0 to 1",
    )
    return float(value)
