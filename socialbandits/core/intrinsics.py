"""What only compiled code can call: a float's bits as a whole number and back, and a hint."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _reinterpret(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


def _bits_of(_: Any, number: Any) -> Any:
    return types.int64(types.float64), _reinterpret


def _float_of(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), _reinterpret


def _usually(_: Any, condition: Any) -> Any:
    """Unless it is told, the compiler takes every check to end half of all calls, and then
    thinks the code after several checks too rare to be worth vectorising."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [values[0], cgutils.true_bit])

    return types.boolean(types.boolean), generate


usually: Any = intrinsic(_usually)
bits_of: Any = intrinsic(_bits_of)
float_of: Any = intrinsic(_float_of)
