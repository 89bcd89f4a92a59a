"""Compilable versions of NumPy functions that forces often need and Numba lacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import overload

from newtonia.core.jit import Floats, Table

# These are given and make arrays of the user's, so they count references as a kernel does not.
helper: Callable[[Callable[..., Any]], Any]
helper = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def implements(function: Any) -> Callable[[Any], Any]:
    register: Callable[[Any], Any] = overload(function, prefer_literal=True, strict=False)
    return register


def norm(x: Any, *, axis: Any = None, keepdims: Any = None) -> Any:
    """Stands for `np.linalg.norm` in compiled code, and takes an axis."""


def array(x: Any, dtype: Any = None) -> Any:
    """Stands for `np.array`, and takes an array, which is how a tuple in a field arrives."""


def total(x: Any, axis: Any = None, *, keepdims: Any = None) -> Any:
    """Stands for `np.sum`, and takes `keepdims`."""


def tile(x: Any, reps: Any) -> Any:
    """Stands for `np.tile(vector, (rows, 1))`."""


def column_stack(columns: Any) -> Any:
    """Stands for `np.column_stack`, and takes a list."""


STAND_INS = {
    id(np.linalg.norm): norm,
    id(np.array): array,
    id(np.sum): total,
    id(np.tile): tile,
    id(np.column_stack): column_stack,
}


@implements(array)
def array_in_kernel(x: Any, dtype: Any = None) -> Any:
    if not isinstance(x, types.Array):
        return lambda x, dtype=None: np.array(x, dtype)
    if dtype is None:
        return lambda x, dtype=None: x.copy()
    return lambda x, dtype=None: np.asarray(x, dtype).copy()


@helper
def length(x: Floats) -> float:
    total = 0.0
    for part in x.flat:
        total += part * part
    return math.sqrt(total)


@helper
def lengths(x: Table, axis: int) -> Floats:
    _, _ = x.shape  # more axes than two are refused as it compiles
    if not -2 <= axis < 2:
        raise ValueError("axis")
    along_rows = axis % 2 == 1
    found = np.empty(x.shape[0] if along_rows else x.shape[1])
    for k in range(len(found)):
        found[k] = length(x[k]) if along_rows else length(x[:, k])
    return found


@helper
def keep_axis(values: Floats, axis: int) -> Table:
    return values.reshape((-1, 1) if axis % 2 else (1, -1))


def is_true(keepdims: Any) -> bool:
    return keepdims is not None and bool(keepdims.literal_value)


@implements(norm)
def norm_in_kernel(x: Any, axis: Any = None, keepdims: Any = None) -> Any:
    if is_true(keepdims):
        return lambda x, axis=None, keepdims=None: keep_axis(lengths(x, axis), axis)
    if axis is None or x.ndim == 1:
        return lambda x, axis=None, keepdims=None: length(x)
    return lambda x, axis=None, keepdims=None: lengths(x, axis)


@implements(total)
def total_in_kernel(x: Any, axis: Any = None, keepdims: Any = None) -> Any:
    if is_true(keepdims):
        return lambda x, axis=None, keepdims=None: np.expand_dims(np.sum(x, axis), axis)
    if axis is None:
        return lambda x, axis=None, keepdims=None: np.sum(x)
    return lambda x, axis=None, keepdims=None: np.sum(x, axis)


@implements(tile)
def tile_in_kernel(x: Any, reps: Any) -> Any:
    def implementation(x: Any, reps: Any) -> Any:
        vector = np.asarray(x)
        rows, across = reps
        tiled = np.empty((rows, across * len(vector)), vector.dtype)
        for i in range(rows):
            for j in range(tiled.shape[1]):
                tiled[i, j] = vector[j % len(vector)]
        return tiled

    return implementation


@implements(column_stack)
def column_stack_in_kernel(columns: Any) -> Any:
    def implementation(columns: Any) -> Any:
        table = np.empty((len(columns[0]), len(columns)))
        for j, column in enumerate(columns):
            if len(column) != len(table):
                raise ValueError("lengths")
            for i in range(len(table)):
                table[i, j] = column[i]
        return table

    listed = isinstance(columns, types.List)
    return implementation if listed else lambda columns: np.column_stack(columns)
