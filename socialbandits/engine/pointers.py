"""What numba does not offer: calling a hook by address, and handing it read-only arrays.

Calling by address lets the engine be compiled once for all policies.
"""

from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic


def address_of(compiled: Any) -> int:
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic
def read_only(_: Any, array: Any) -> Any:
    """The same array, under a type that no write compiles for."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return imputils.impl_ret_borrowed(context, builder, signature.return_type, values[0])

    return array.copy(readonly=True)(array), generate


@intrinsic
def call_pass(_: Any, address: Any, minds: Any, desk: Any, hooks: Any, where: Any) -> Any:
    """`where` is (row, tile, start, stop, arms, t). An exception in the hook passes through.

    The three arguments before it may be of any types, if the code was compiled for those.
    """
    argument_types = (minds, desk, hooks, types.UniTuple(types.int64, 6))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        function_type = convention.get_function_type(types.none, argument_types)
        function = builder.inttoptr(values[0], function_type.as_pointer())
        status, _ = convention.call_function(
            builder, function, types.none, argument_types, values[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.int64, *argument_types), generate
