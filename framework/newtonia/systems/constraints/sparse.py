"""A sparse matrix, and the solution of A x = b by Gaussian elimination: A = L D U.

Its pattern is symmetric. So are its numbers unless some contact slides, and then U = Lᵀ.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Shape, kernel
from newtonia.core.numerics.vectors import unsigned

# Unsigned, so that the compiler need not allow for indices that count from the end.
Indices = Annotated[NDArray[np.uint32], Shape("uint32", (None,))]

LEFT_OUT = 1e300  # as the least pivot of a row, leaves it out


class Matrix(Record):
    """The lower triangle, row by row. Each row ends on its diagonal, and has room for L."""

    size: int = 0
    symmetric: bool = False
    start: Indices = Record.blank()
    column: Indices = Record.blank()
    entry: Floats = Record.blank()
    mirrored: Floats = Record.blank()  # the entry across the diagonal, unless symmetric
    lower: Floats = Record.blank()  # L
    upper: Floats = Record.blank()  # Uᵀ, unless symmetric
    inverse_pivot: Floats = Record.blank()  # 1/D, and zero for a row that is left out
    least: Floats = Record.blank()  # a pivot up to this share of its diagonal leaves its row out
    row_values: Floats = Record.blank()  # all zero between uses
    column_values: Floats = Record.blank()
    weakest: float = 0.0  # the least pivot that was kept, as a share of its diagonal entry
    dropped: int = 0  # how many rows were left out for their pivots


@kernel(inline=True)
def diagonal(matrix: Matrix, i: int) -> float:
    return float(matrix.entry[matrix.start[i + 1] - 1])


@kernel(inline=True)
def off_diagonal(start: Indices, i: int) -> range:
    """The places of row i's entries, but for its last."""
    return range(unsigned(start[unsigned(i)]), unsigned(start[unsigned(i + 1)] - 1))


@kernel(inline=True)
def eliminate(
    matrix: Matrix, i: int, entry: Floats, other: Floats, values: Floats, factor: Floats
) -> None:
    """Row i of L from U, or column i of U from L. `values` is left with D times it."""
    start = matrix.start
    column = matrix.column
    inverse_pivot = matrix.inverse_pivot
    for s in off_diagonal(start, i):
        j = column[s]
        value = entry[s]
        for t in off_diagonal(start, j):
            value -= values[column[t]] * other[t]
        values[j] = value
        factor[s] = value * inverse_pivot[j]


@kernel
def factorise(matrix: Matrix) -> None:
    start = matrix.start
    column = matrix.column
    entry = matrix.entry
    lower = matrix.lower
    upper = lower if matrix.symmetric else matrix.upper
    values = matrix.row_values
    weakest = 1.0
    matrix.dropped = 0
    for i in range(matrix.size):
        last = start[i + 1] - 1
        matrix.inverse_pivot[i] = 0.0
        if matrix.least[i] == LEFT_OUT:
            for s in range(start[i], last):
                lower[s] = upper[s] = 0.0
            continue
        eliminate(matrix, i, entry, upper, values, lower)
        if not matrix.symmetric:
            eliminate(matrix, i, matrix.mirrored, lower, matrix.column_values, upper)
        pivot = entry[last]
        for s in off_diagonal(start, i):
            pivot -= values[column[s]] * upper[s]
            values[column[s]] = matrix.column_values[column[s]] = 0.0
        # Sliding friction can make a pivot negative, and else only rounding can.
        size = pivot if matrix.symmetric else abs(pivot)
        whole = abs(entry[last])
        if size > matrix.least[i] * whole:
            matrix.inverse_pivot[i] = 1.0 / pivot
            if size < weakest * whole:
                weakest = size / whole
        elif whole > 0.0:
            matrix.dropped += 1
    matrix.weakest = weakest


@kernel
def substitute(matrix: Matrix, x: Floats) -> None:
    """Turn b into x, which is zero in the rows that were left out."""
    start = matrix.start
    column = matrix.column
    lower = matrix.lower
    upper = lower if matrix.symmetric else matrix.upper
    size = unsigned(matrix.size)
    for i in range(size):
        value = x[i]
        for s in off_diagonal(start, i):
            value -= lower[s] * x[column[s]]
        x[i] = value
    for i in range(size):
        x[i] *= matrix.inverse_pivot[i]
    for k in range(matrix.size - 1, 0, -1):
        value = x[unsigned(k)]
        for s in off_diagonal(start, unsigned(k)):
            x[column[s]] -= upper[s] * value


@kernel
def multiply(matrix: Matrix, x: Floats, product: Floats) -> None:
    """For a symmetric matrix."""
    start = matrix.start
    column = matrix.column
    entry = matrix.entry
    for i in range(matrix.size):
        last = start[i + 1] - 1
        product[i] = entry[last] * x[i]
        for s in range(start[i], last):
            product[i] += entry[s] * x[column[s]]
            product[column[s]] += entry[s] * x[i]
