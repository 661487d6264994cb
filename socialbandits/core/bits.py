"""A float's 64 bits as a whole number, and back. Only compiled code can call these."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _reinterpret(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


def _bits_of(_: Any, number: Any) -> Any:
    return types.int64(types.float64), _reinterpret


def _float_of(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), _reinterpret


bits_of: Any = intrinsic(_bits_of)
float_of: Any = intrinsic(_float_of)
