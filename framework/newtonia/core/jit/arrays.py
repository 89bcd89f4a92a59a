"""The arrays that kernels work on: their annotations, and their place in memory."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes


class Shape(NamedTuple):
    """An array's item type and sizes. A size of None may vary; a fixed one is compiled in."""

    dtype: str
    sizes: tuple[int | None, ...]
    readonly: bool = False


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    """Starting on a cache line, since a vector that straddles two takes half as long again."""
    room = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def structs(**fields: str) -> Shape:
    """An array whose items have named fields, side by side in memory: `table[k].field`."""
    dtype: Any = np.dtype((np.record, np.dtype(list(fields.items()), align=True)))
    return Shape(dtype, (None,))


Floats = Annotated[NDArray[np.float64], Shape("float64", (None,))]
Table = Annotated[NDArray[np.float64], Shape("float64", (None, None))]
Vectors = Annotated[NDArray[np.float64], Shape("float64", (None, 3))]
Quaternions = Annotated[NDArray[np.float64], Shape("float64", (None, 4))]
# A quaternion, and four numbers that count whole turns: see `numerics/quaternions.py`.
Orientations = Annotated[NDArray[np.float64], Shape("float64", (None, 8))]
Matrices = Annotated[NDArray[np.float64], Shape("float64", (None, 3, 3))]
Ints = Annotated[NDArray[np.int64], Shape("int64", (None,))]
IntTable = Annotated[NDArray[np.int64], Shape("int64", (None, None))]
Flags = Annotated[NDArray[np.bool_], Shape("bool", (None,))]
