"""`trailing_zeros` in a kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from newtonia.core.jit.bits import trailing_zeros


@type_callable(trailing_zeros)
def type_trailing_zeros(context: Any) -> Any:
    return lambda bits: types.int64


@lower_builtin(trailing_zeros, types.int64)
def count_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], ir.IntType(1)(0))
