"""What only compiled code can call: a float's bits as a whole number and back, and two hints."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _reinterpret(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit the instruction that reads a value's bits as the return type."""
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


def _bits_of(_: Any, number: Any) -> Any:
    """Return a float's 64 bits as a whole number."""
    return types.int64(types.float64), _reinterpret


def _float_of(_: Any, bits: Any) -> Any:
    """Return the float that has these 64 bits."""
    return types.float64(types.int64), _reinterpret


def _usually(_: Any, condition: Any) -> Any:
    """Return a condition, and tell the compiler that it is nearly always true.

    Unless it is told, the compiler takes every check to end half of all calls, and then thinks the
    code after several checks too rare to be worth vectorising.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [values[0], cgutils.true_bit])

    return types.boolean(types.boolean), generate


def _in_vectors(_: Any, lanes: Any) -> Any:
    """Tell the compiler to vectorise the loop that this call ends, so many lanes at a time.

    Its own estimate often keeps a draft scalar, and several times slower.
    """

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        module = builder.module
        width = module.add_metadata(
            ["llvm.loop.vectorize.width", cgutils.int32_t(lanes.literal_value)]
        )
        hints = ir.MDValue(module, [], name=str(len(module.metadata)))
        hints.operands = hints, width

        def jump_back(target: Any) -> None:  # numba has yet to write the jump that takes the hints
            del builder.branch
            builder.branch(target).set_metadata("llvm.loop", hints)

        builder.branch = jump_back
        return context.get_dummy_value()

    return types.none(lanes), generate


in_vectors: Any = intrinsic(prefer_literal=True)(_in_vectors)
usually: Any = intrinsic(_usually)
bits_of: Any = intrinsic(_bits_of)
float_of: Any = intrinsic(_float_of)
