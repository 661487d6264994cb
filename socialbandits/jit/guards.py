"""Checks that raise where an operation in compiled code would make up a number.

Each takes the operands, and runs just before the operation. `guard_passes.py` puts them there.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

_TOO_LARGE = "a whole number is past the 64 bits that compiled code has; make it a float first"
_TOO_LARGE_FOR_ARRAY = "a product of counts is past their array's 32 bits; write 1.0 * a * b"
_NEGATIVE_POWER = (
    "compiled code cannot take a whole number to a negative whole power; write float(x) ** n"
)
_NOT_WHOLE = "NaN, infinity or a number past its bits cannot be made a whole number"
_MOST = 9.2e18  # short of 2⁶³ by more than a float's rounding
_LARGEST_BASE = np.array([2**63 - 1] * 2 + [int(_MOST ** (1 / n)) for n in range(2, 65)])


class CompiledLimit(ArithmeticError):
    """Raised where compiled code has no result, though Python may have one."""


def anywhere(condition: Any) -> bool:
    """Return whether a condition holds, or for an array whether it holds anywhere."""
    return bool(np.any(condition))


@overload(anywhere, strict=False)
def _anywhere(condition: Any) -> Callable:
    """Return numba's implementation of `anywhere` for this type."""
    if isinstance(condition, types.Array):
        return lambda condition: condition.any()
    return lambda condition: condition


def _divisor(_: Any, divisor: Any) -> None:
    """Raise if the divisor is zero."""
    if anywhere(divisor == 0):
        raise ZeroDivisionError("//, % or divmod by zero")


def _exponent(_: Any, exponent: Any) -> None:
    """Raise if a whole number's exponent is negative."""
    if anywhere(exponent < 0):
        raise CompiledLimit(_NEGATIVE_POWER)


def _power(base: int, exponent: int) -> None:
    """Raise if a whole power would pass 64 bits."""
    largest = _LARGEST_BASE[np.int64(min(exponent, 64))]
    if base > largest or base < -largest:
        raise CompiledLimit(_TOO_LARGE)


def _powers(base: Any, exponent: Any) -> None:
    """Raise if any of an array's whole powers would pass 64 bits."""
    if anywhere(np.abs(1.0 * base) ** exponent > _MOST):
        raise CompiledLimit(_TOO_LARGE)


def _product(left: int, right: int) -> None:
    """Raise if a product of whole numbers would pass 64 bits."""
    # Counts have 32 bits, so for most products the compiler can drop the whole guard.
    if (np.int32(left) != left or np.int32(right) != right) and abs(1.0 * left * right) > _MOST:
        raise CompiledLimit(_TOO_LARGE)


def _narrow_products(left: Any, right: Any) -> None:
    """Raise if any product of 32-bit arrays would overflow."""
    if anywhere(np.abs(1.0 * left * right) >= 2.0**31):
        raise CompiledLimit(_TOO_LARGE_FOR_ARRAY)


def _shift(_: Any, count: Any) -> None:
    """Raise unless a shift is by 0 to 63 bits."""
    if anywhere((count < 0) | (count > 63)):
        raise CompiledLimit("compiled code shifts by 0 to 63 bits; use floats, as in x * 2.0 ** n")


def _left_shift(number: Any, count: Any) -> None:
    """Raise if a left shift would lose bits."""
    if anywhere((number << count) >> count != number):
        raise CompiledLimit(_TOO_LARGE)


@cache
def _within(kind: Any) -> Callable:
    """Return a guard that raises unless a number fits that integer type."""
    below, above = kind.minval - 1.0, kind.maxval + 1.0

    def within(number: float) -> None:
        if not below < number < above:
            raise CompiledLimit(_NOT_WHOLE)

    within.__qualname__ = f"within_{kind}"  # machine code is linked by name
    return within


_DIVISIONS = (operator.floordiv, operator.ifloordiv, operator.mod, operator.imod, divmod)
POWERS = (operator.pow, operator.ipow, pow)
PRODUCTS = (operator.mul, operator.imul)
_LEFT_SHIFTS = (operator.lshift, operator.ilshift)
SHIFTS = (*_LEFT_SHIFTS, operator.rshift, operator.irshift)
_CASTS = (
    int,
    round,
    math.floor,
    math.ceil,
    math.trunc,
    *(np.dtype(code).type for code in np.typecodes["AllInteger"]),
)


def guards_for(operation: Any, operands: Sequence[Any], result: Any, may_wrap: bool) -> list:
    """Return the guards of one operation, given numba's types of its operands and its result.

    `may_wrap` says that only the result's low bits are wanted, as in a hash.
    """
    result = result[0] if operation is divmod else result
    is_array = isinstance(result, types.Array)
    item = result.dtype if is_array else result
    is_whole = isinstance(item, types.Integer)
    must_fit = is_whole and item.signed and not may_wrap
    if len(operands) == 1:
        return guards_for_cast(operands[0], result) if operation in _CASTS else []
    if len(operands) != 2 or not isinstance(item, types.Number):
        return []
    if operation in _DIVISIONS:
        return [_divisor]
    if operation in (*POWERS, np.power) and is_whole:
        return [_exponent, _powers if is_array else _power] if must_fit else [_exponent]
    if operation in SHIFTS:
        return [_shift, _left_shift] if must_fit and operation in _LEFT_SHIFTS else [_shift]
    if operation in PRODUCTS and must_fit and (item == types.int32 or not is_array):
        return [_narrow_products if is_array else _product]
    return []


def guards_for_cast(given: Any, wanted: Any) -> list:
    """Return the guards for turning a number into another type. Unsigned ones wrap in NumPy too."""
    if not isinstance(wanted, types.Integer):
        return []
    is_narrowed = isinstance(given, types.Integer) and given.minval < wanted.minval
    return [_within(wanted)] if is_narrowed or isinstance(given, types.Float) else []
