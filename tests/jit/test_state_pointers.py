from typing import NamedTuple

import numpy as np
import pytest

from socialbandits.jit.compiler import compile_function
from socialbandits.jit.state_pointers import StatePointer


class Inner(NamedTuple):
    share: float
    cells: np.ndarray


class Outer(NamedTuple):
    count: int
    inner: Inner
    is_on: bool
    out: np.ndarray


Inner.row_lengths = {"cells": 4}


def read(outer):
    cells = outer.inner.cells
    outer.out[0] = cells[1, 2, -1] + cells[1, :, 2][1] + cells.size + len(cells)
    return outer.count * outer.inner.share if outer.is_on else 0.0


def test_compiled_code_reads_and_writes_a_bundles_fields():
    values = Outer(
        -3, Inner(0.5, np.arange(24, dtype=np.int16).reshape(2, 3, 4)), True, np.zeros(1)
    )
    bundle = StatePointer(values)
    assert compile_function(read, (bundle,))(bundle) == -1.5
    assert values.out[0] == 23 + 18 + 24 + 2


@pytest.mark.parametrize(
    ("cells", "message"), [(np.zeros((2, 8))[:, ::2], "contiguous"), (np.zeros((2, 5)), "length 4")]
)
def test_an_array_that_would_be_misread_is_refused(cells, message):
    with pytest.raises(ValueError, match=message):
        StatePointer(Inner(0.5, cells))
