"""Forms of NumPy functions that forces often need and Numba lacks."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from newtonia.core.jit import Floats, Table, kernel


def norm(x: Any, *, axis: Any = None, keepdims: Any = None) -> Any:
    """Stands for `np.linalg.norm` in compiled code, and takes an axis."""


def array(x: Any, dtype: Any = None) -> Any:
    """Stands for `np.array`, and takes an array, which is how a tuple in a field arrives."""


STAND_INS = {id(np.linalg.norm): norm, id(np.array): array}


@overload(array, strict=False)
def array_in_kernel(x: Any, dtype: Any = None) -> Any:
    if not isinstance(x, types.Array):
        return lambda x, dtype=None: np.array(x, dtype)
    if dtype is None:
        return lambda x, dtype=None: x.copy()
    return lambda x, dtype=None: np.asarray(x, dtype).copy()


@kernel
def length(x: Floats) -> float:
    total = 0.0
    for part in x.flat:
        total += part * part
    return math.sqrt(total)


@kernel
def lengths(x: Table, axis: int) -> Floats:
    if not -2 <= axis < 2:
        raise ValueError("axis")
    along_rows = axis % 2 == 1
    found = np.empty(x.shape[0] if along_rows else x.shape[1])
    for k in range(len(found)):
        found[k] = length(x[k]) if along_rows else length(x[:, k])
    return found


@overload(norm, prefer_literal=True, strict=False)
def norm_in_kernel(x: Any, axis: Any = None, keepdims: Any = None) -> Any:
    if not isinstance(x, types.Array) or not isinstance(keepdims, types.BooleanLiteral | None):
        return None
    keeps = keepdims is not None and keepdims.literal_value
    if axis is None and not keeps:
        return lambda x, axis=None, keepdims=None: length(x)
    if x.ndim == 2 and not keeps:
        return lambda x, axis=None, keepdims=None: lengths(x, axis)
    if x.ndim == 2:
        return lambda x, axis=None, keepdims=None: lengths(x, axis).reshape(
            (-1, 1) if axis % 2 else (1, -1)
        )
    return None
