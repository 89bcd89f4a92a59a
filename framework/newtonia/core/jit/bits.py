"""`trailing_zeros`: the place of a whole number's lowest bit, which takes one instruction."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable


def trailing_zeros(bits: int) -> int:
    """Of a number that is not zero."""
    return int(bits & -bits).bit_length() - 1


@type_callable(trailing_zeros)
def type_trailing_zeros(context: Any) -> Any:
    return lambda bits: types.int64


@lower_builtin(trailing_zeros, types.int64)
def count_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], ir.IntType(1)(0))
