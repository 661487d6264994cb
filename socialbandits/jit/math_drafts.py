"""What `log`, `exp` and `cos` are within a draft: series, which compile to vector instructions."""

import math
from collections.abc import Callable

import numpy as np

from socialbandits.core.drafts import Unsure
from socialbandits.jit.intrinsics import bits_of, float_of, usually

_FRACTION_BITS, _BIAS = 52, 1023  # of a 64-bit float
_FRACTION = 2**_FRACTION_BITS - 1
_WHOLE = 2.0**_FRACTION_BITS  # from here the last bit is worth 1, so bits convert by adding
_ROOT_OF_HALF = math.sqrt(0.5)
_LN_2 = math.log(2.0)
_12_FACTORIAL, _19_FACTORIAL = math.factorial(12), math.factorial(19)


def log(x: float) -> float:
    """Return ln x to 12 digits, or raise `Unsure`.

    x = 2ⁿ · m with m near 1, and ln m = 2 artanh((m − 1) / (m + 1)).
    """
    if not usually((x > 1e-300) & (x < 1e300)):
        raise Unsure
    bits = bits_of(x) + bits_of(1.0) - bits_of(_ROOT_OF_HALF)  # the exponent now rounds at √2
    exponent = np.uint64(bits) >> np.uint64(_FRACTION_BITS)
    n = float_of(bits_of(_WHOLE) + np.int64(exponent)) - (_WHOLE + _BIAS)
    m = float_of((bits & _FRACTION) + bits_of(_ROOT_OF_HALF))
    s, total = (m - 1.0) / (m + 1.0), 2.0 / 17
    for power in range(15, 0, -2):
        total = total * (s * s) + 2.0 / power
    return n * _LN_2 + s * total


def exp(x: float) -> float:
    """Return eˣ to 12 digits, or raise `Unsure`.

    x = n · ln 2 + r with r near 0, and Taylor's series serves for r.
    """
    if not usually(abs(x) < 700.0):
        raise Unsure
    n = np.rint(x * (1.0 / _LN_2))
    r, term = x - n * _LN_2, 1.0 / _12_FACTORIAL
    total = term
    for power in range(12, 0, -1):
        term *= power
        total = total * r + term
    return total * float_of(bits_of(n + (_WHOLE + _BIAS)) << _FRACTION_BITS)


def cos(x: float) -> float:
    """Return cos x to 12 digits, or raise `Unsure`.

    It is the sine of an angle within a quarter turn of 0, for which Taylor's series serves.
    """
    if not usually(abs(x) < 100.0):
        raise Unsure
    turns = x * (0.5 / math.pi)
    angle, term = 2.0 * math.pi * (0.25 - abs(turns - np.rint(turns))), -1.0 / _19_FACTORIAL
    total = term
    for power in range(19, 1, -2):
        term *= -power * (power - 1)
        total = total * (angle * angle) + term
    return angle * total


SERIES: dict[str, Callable] = {"log": log, "exp": exp, "cos": cos}
