"""What numba does not offer: calling a hook by address, and handing it read-only arrays.

Calling by address lets the engine be compiled once for all policies.
"""

from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic

from socialbandits.core.limits import WIDTH


def address_of(compiled: Any) -> int:
    """Return the memory address of a compiled function, for `call_at`."""
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def allocates(compiled: Any) -> bool:
    """Return whether a compiled function allocates memory, as for an array or a list."""
    names = (function.name for function in compiled.library._get_module_for_linking().functions)
    return any(
        name.startswith(("NRT_MemInfo_alloc", "NRT_MemInfo_new", "NRT_Allocate")) for name in names
    )


@intrinsic
def read_only(_: Any, array: Any) -> Any:
    """Return the same array, under a type that no write compiles for."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return imputils.impl_ret_borrowed(context, builder, signature.return_type, values[0])

    return array.copy(readonly=True)(array), generate


@intrinsic
def stack_row(_: Any) -> Any:
    """Return room on the stack for one float for each lane.

    The compiler knows that no other array overlaps it, and so dares to vectorise a loop that fills
    it from scattered places, such as each lane's memory.
    """
    row = types.CPointer(types.float64)

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(row.dtype), size=WIDTH)

    return row(), generate


@intrinsic
def call_at(_: Any, address: Any, arguments: Any) -> Any:
    """Call the code at an address, compiled for just these types. An exception passes through."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        function_type = convention.get_function_type(types.none, kinds)
        function = builder.inttoptr(values[0], function_type.as_pointer())
        status, _ = convention.call_function(
            builder, function, types.none, kinds, cgutils.unpack_tuple(builder, values[1])
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.int64, arguments), generate
