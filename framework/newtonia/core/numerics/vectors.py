"""Vector algebra for kernels."""

import math
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, Matrices, Vec, Vectors, kernel

# An index that cannot be negative spares each use the test for counting from the end.
unsigned: Any = np.uint64
signed: Any = np.int64


@kernel(inline=True)
def row(vectors: Vectors, i: int) -> Vec:
    return Vec(vectors[i, 0], vectors[i, 1], vectors[i, 2])


@kernel(inline=True)
def put(vectors: Vectors, i: int, v: Vec) -> None:
    vectors[i, 0] = v.x
    vectors[i, 1] = v.y
    vectors[i, 2] = v.z


@kernel(inline=True)
def add_to(vectors: Vectors, i: int, v: Vec) -> None:
    vectors[i, 0] += v.x
    vectors[i, 1] += v.y
    vectors[i, 2] += v.z


@kernel(inline=True)
def as_vec(three: Floats) -> Vec:
    return Vec(three[0], three[1], three[2])


@kernel(inline=True)
def assign(three: Floats, v: Vec) -> None:
    three[0] = v.x
    three[1] = v.y
    three[2] = v.z


@kernel(inline=True)
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel(inline=True)
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel(inline=True)
def norm(v: Vec) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y + v.z * v.z)


@kernel(inline=True)
def extent(v: Vec) -> float:
    """The 1-norm: roughly the length, with no root to take."""
    return abs(v.x) + abs(v.y) + abs(v.z)


@kernel(inline=True)
def transform(matrices: Matrices, i: int, v: Vec) -> Vec:
    """The i-th matrix times v."""
    m = matrices
    return Vec(
        m[i, 0, 0] * v.x + m[i, 0, 1] * v.y + m[i, 0, 2] * v.z,
        m[i, 1, 0] * v.x + m[i, 1, 1] * v.y + m[i, 1, 2] * v.z,
        m[i, 2, 0] * v.x + m[i, 2, 1] * v.y + m[i, 2, 2] * v.z,
    )


@kernel(inline=True)
def copy_into(target: Floats, source: Floats) -> None:
    """`target[:] = source` for two arrays of one shape, but far quicker to compile."""
    to = target.flat
    values = source.flat
    for k in range(source.size):
        to[k] = values[k]


@kernel(inline=True)
def clear(array: Floats) -> None:
    values = array.flat
    for k in range(array.size):
        values[k] = 0.0


@kernel(inline=True)
def add_scaled(target: Floats, factor: float, source: Floats) -> None:
    """`target += factor * source` for two arrays of one shape, with no temporary array."""
    to = target.flat
    values = source.flat
    for k in range(source.size):
        to[k] += factor * values[k]


@kernel(inline=True)
def all_finite(array: Floats) -> bool:
    values = array.flat
    finite = True
    for k in range(array.size):
        finite &= bool(abs(values[k]) < math.inf)
    return finite


@kernel(inline=True)
def across(v: Vec, n: Vec) -> Vec:
    """The part of v that is square to the unit vector n."""
    return v - dot(v, n) * n
