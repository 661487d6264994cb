"""A user's compiled arithmetic gives Python's result, or raises."""

import math
from math import floor, inf, nan

import numpy as np
import pytest

from socialbandits.jit.compiler import compile_source

DECAY = -2


def compiled(function, *example):
    source = "def entry(a, b, c):\n    return function(a, b, c)\n"
    return compile_source(source, {"function": function}, example, checked=True).entry_point


def call(function, argument):
    return function(argument)


def powers(n, k, x):
    in_place = n
    in_place **= -3
    inner = sum([(n + each) ** -1 for each in [0] * 2])
    passed_on = call(lambda each: each**-1, n)
    perhaps = n if n else None
    return (
        perhaps**-1 + perhaps * 2,
        pow(n, -2),
        in_place,
        n**DECAY,
        n**-k,
        10**-k,
        inner,
        passed_on,
        x**-0.5,
    )


def test_a_power_with_a_minus_is_pythons_to_the_last_digit():
    function = compiled(powers, 1, 1, 1.0)
    for n in range(1, 5000):
        assert function(n, n % 30, n / 7) == powers(n, n % 30, n / 7)


def operate(name, a, b):
    """All in one function, which is compiled once."""
    whole, other = int(a) if abs(a) < 1e18 else 0, int(b)
    if name == 0:
        return whole // other
    if name == 1:
        return whole % other
    if name == 2:
        return divmod(whole, other)[1]
    if name == 3:
        return a // b
    if name == 4:
        return whole**other
    if name == 5:
        return pow(whole, other)
    if name == 6:
        whole *= other
        return whole + whole % 2  # a mask on one use does not excuse the other
    if name == 7:
        return whole << other
    if name == 8:
        return whole >> other
    if name == 9:
        return int(a)
    if name == 10:
        return round(a)
    if name == 11:
        return floor(a)
    if name == 12:
        return math.ceil(a)
    if name == 13:
        return np.int64(a)
    if name == 14:
        return np.int32(whole)
    if name == 15:
        counts = np.zeros(1, np.int64)
        counts[0] = a
        return counts[0]
    return np.power(whole, other)


NAMES = "// % divmod float// ** pow *= << >> int round floor ceil int64 int32 store power".split()  # noqa: SIM905
EDGES = [
    *((name, (-7, 2), (10, 0), "by zero") for name in ("//", "%", "divmod", "float//")),
    *((name, (3, 0), (3, -1), r"write float\(x\) \*\* n") for name in ("**", "pow", "power")),
    ("**", (2, 62), (2, 63), "make it a float"),
    ("**", (-1, 1001), (-2, 1001), "make it a float"),
    ("**", (-6000, 5), (-6209, 5), "make it a float"),
    ("*=", (-(2**31), 2**31), (2**32, 2**31), "make it a float"),
    ("*=", (2**58, 3), (3, -(2**62)), "make it a float"),
    ("<<", (-3, 61), (3, 62), "make it a float"),
    ("<<", (3, 0), (3, -1), "0 to 63 bits"),
    ("int32", (-(2**31), 0), (2**31, 0), "cannot be made a whole number"),
    (">>", (-3, 63), (3, 64), "0 to 63 bits"),
    *(
        (name, (-2.5, 0), (bad, 0), "cannot be made a whole number")
        for name in ("int", "round", "floor", "ceil", "int64", "store")
        for bad in (nan, -inf, 1e19)
    ),
]


@pytest.mark.parametrize(("name", "fine", "bad", "message"), EDGES)
def test_an_operation_is_right_up_to_its_edge_and_raises_past_it(name, fine, bad, message):
    function, number = compiled(operate, 0, 1.0, 1.0), NAMES.index(name)
    assert function(number, *map(float, fine)) == float(operate(number, *map(float, fine)))
    with pytest.raises(ArithmeticError, match=message):
        function(number, *map(float, bad))


def hashed(key, turns, _):
    bits = key
    for _ in range(turns):
        bits = bits * 6364136223846793005 + 1442695040888963407
    mixed = (key << 40) ^ key * key
    mixed &= 0xFFFFFFFF
    return (
        bits % 2**48,
        mixed,
        (key * 1103515245 >> 16) & 0x7FFF,
        int(np.uint64(key) * np.uint64(key) >> np.uint64(40)),
    )


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_hash_that_is_masked_or_unsigned_may_wrap():
    key = 2**62 + 123456789012345
    assert compiled(hashed, 0, 0, 0)(key, 3, 0) == hashed(key, 3, 0)


def on_arrays(counts, k, _):
    return (
        ((counts + 1) ** -1)[0],
        ((counts + 1) ** k)[0],
        (7 // (counts - 1))[0] + (counts * counts)[0],
    )


def test_arrays_of_counts_are_guarded_too():
    function = compiled(on_arrays, np.ones(1, np.int32), 0, 0)
    assert function(np.array([3], np.int32), 2, 0) == (0.25, 16, 12)
    cases = (3, -1, "negative"), (3, 40, "64 bits"), (1, 2, "by zero"), (50_000, 2, "32 bits")
    for count, k, message in cases:
        with pytest.raises(ArithmeticError, match=message):
            function(np.array([count], np.int32), k, 0)
