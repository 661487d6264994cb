"""Hands compiled code a named tuple of arrays as one pointer.

numba passes a tuple by value. For the engine's state that is hundreds of numbers at every call,
and most of the compiler's work. A field of a pointer is read only where the code names it.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

_WORD = ir.IntType(64)


class StatePointer:
    """Wraps a named tuple of arrays and numbers, so that compiled code gets it as one pointer.

    It points at a table of 64-bit words: each number, and each array's address and shape.

    The tuple's class may have `row_lengths`, which names arrays whose last axis never varies.
    Those lengths are compiled in, and so cost no multiplication.
    """

    def __init__(self, values: Any) -> None:
        self.values = values  # the arrays must outlive the table
        self._table = np.array(list(_words(values)), np.int64)
        self.address = self._table.ctypes.data
        self._numba_type_ = _type_of(_form(values))


def _words(value: Any) -> Iterator[Any]:
    """Yield the 64-bit words that stand for a number, an array or a tuple of them."""
    if isinstance(value, tuple):
        for field in value:
            yield from _words(field)
    elif isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("the arrays behind a StatePointer must be contiguous")
        yield from (value.ctypes.data, *value.shape)
    else:
        yield np.float64(value).view(np.int64) if isinstance(value, float) else value


def _form(value: Any) -> Any:
    """Return a quick, hashable summary of all that decides a value's numba type."""
    if isinstance(value, tuple):
        for field, length in _row_lengths(type(value)).items():
            if getattr(value, field).shape[-1] != length:
                raise ValueError(f"the rows of {field} must have length {length}")
        return type(value), tuple(map(_form, value))
    if isinstance(value, np.ndarray):
        return np.ndarray, (value.dtype, value.ndim)
    return (float if isinstance(value, float) else int), ()


@cache
def _type_of(form: tuple) -> Any:
    """Return the numba type for a summary from `_form`."""
    kind, parts = form
    if kind is np.ndarray:
        return types.Array(from_dtype(parts[0]), parts[1], "C")
    if kind in (int, float):
        return types.int64 if kind is int else types.float64
    fields = dict(zip(kind._fields, map(_type_of, parts), strict=True))
    return StatePointerType(kind.__name__, fields, _row_lengths(kind))


def _row_lengths(owner: type) -> dict[str, int]:
    """Return the fixed lengths of last axes that a tuple's class declares, by field."""
    return getattr(owner, "row_lengths", {})


class StatePointerType(types.Type):
    """Describes a `StatePointer` to numba: each field's type, and its place in the table."""

    def __init__(self, name: str, fields: dict[str, Any], row_lengths: dict[str, int]) -> None:
        self.row_lengths = row_lengths
        self.fields, self.places, self.words = fields, {}, 0
        for field, kind in fields.items():
            self.places[field] = self.words
            self.words += (
                kind.words if isinstance(kind, StatePointerType) else 1 + _dimensions(kind)
            )
        self._short_name = name
        super().__init__(
            f"{name}({', '.join(f'{k}: {v}' for k, v in fields.items())}; {row_lengths})"
        )

    @property
    def mangling_args(self) -> tuple:
        """Return a short name for symbols, since the full one lists every field."""
        return self._short_name, ()


def _dimensions(kind: Any) -> int:
    """Return the number of axes of an array type, or 0 for a number."""
    return kind.ndim if isinstance(kind, types.Array) else 0


@register_model(StatePointerType)
class _Model(models.PrimitiveModel):
    """Tells numba that a `StatePointer` is held as a pointer to 64-bit words."""

    def __init__(self, manager: Any, kind: StatePointerType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())

    def from_argument(self, builder: Any, table: Any) -> Any:
        """Mark a pointer argument as always safe to read, and return it."""
        # It is safe to read early, so even a field that a loop reads under an `if` is read once.
        table.attributes.dereferenceable, table.attributes.align = 8 * self.fe_type.words, 8
        return table


@unbox(StatePointerType)
def _unbox(_: StatePointerType, pointer: Any, call: Any) -> NativeValue:
    """Turn a Python `StatePointer` into the native pointer to its table."""
    address = call.pyapi.object_getattr_string(pointer, "address")
    table = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(table, is_error=call.pyapi.c_api_error())


@infer_getattr
class _Fields(AttributeTemplate):
    """Tells numba the type of each field of a `StatePointer`."""

    key = StatePointerType

    def generic_resolve(self, pointer: StatePointerType, field: str) -> Any:  # type: ignore[override]
        """Return the numba type of a field, or None if there is no such field."""
        return pointer.fields.get(field)


@lower_getattr_generic(StatePointerType)
def _read_field(
    context: Any, builder: Any, pointer: StatePointerType, table: Any, field: str
) -> Any:
    """Emit the code that reads one field from the table: a number, an array or a nested tuple."""

    def word(after: int, kind: Any = _WORD) -> Any:
        """Emit a load of the field's word at this offset."""
        place = builder.gep(table, [_WORD(pointer.places[field] + after)], inbounds=True)
        value = builder.load(builder.bitcast(place, kind.as_pointer()))
        # No store can change it, so a loop that writes to an array still reads it just once.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    kind = pointer.fields[field]
    if isinstance(kind, StatePointerType):
        return builder.gep(table, [_WORD(pointer.places[field])], inbounds=True)
    if not isinstance(kind, types.Array):
        return word(0, context.get_value_type(kind))
    item = context.get_data_type(kind.dtype)
    shape = [word(1 + axis) for axis in range(kind.ndim)]
    if field in pointer.row_lengths:
        shape[-1] = _WORD(pointer.row_lengths[field])
    steps = [_WORD(context.get_abi_sizeof(item))]
    for length in reversed(shape):
        steps.insert(0, builder.mul(steps[0], length))
    count = builder.udiv(steps[0], steps[-1])
    members = [count, steps[-1], word(0, item.as_pointer())]
    members += [cgutils.pack_array(builder, each) for each in (shape, steps[1:])]
    array = context.get_value_type(kind)(None)  # it has no owner, so nothing counts references
    for place, member in enumerate(members, start=2):
        array = builder.insert_value(array, member, place)
    return array
