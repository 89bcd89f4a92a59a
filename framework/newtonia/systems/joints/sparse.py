"""A sparse symmetric matrix, and the solution of A x = b through A = L D Lᵀ."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Shape, kernel

# Unsigned, so that the compiler need not allow for indices that count from the end.
Indices = Annotated[NDArray[np.uint32], Shape("uint32", (None,))]


class Matrix(Record):
    """The lower triangle, row by row. Each row ends on its diagonal, and has room for L."""

    start: Indices
    column: Indices
    entry: Floats
    factor: Floats  # L
    inverse_pivot: Floats  # 1/D, and zero for a row that is left out
    work: Floats
    weakest: float = 0.0  # the least pivot, as a share of its diagonal entry

    @staticmethod
    def with_pattern(start: Indices, column: Indices) -> "Matrix":
        entry, factor = np.zeros((2, len(column)))
        inverse_pivot, work = np.zeros((2, len(start) - 1))
        return Matrix(
            start=start,
            column=column,
            entry=entry,
            factor=factor,
            inverse_pivot=inverse_pivot,
            work=work,
        )


@kernel(inline=True)
def diagonal(matrix: Matrix, i: int) -> float:
    return float(matrix.entry[matrix.start[i + 1] - 1])


@kernel
def factorise(matrix: Matrix, least: Floats) -> None:
    """Find L and D, leaving out each row i whose pivot is no more than the share `least[i]`."""
    start, column, entry, factor = matrix.start, matrix.column, matrix.entry, matrix.factor
    inverse_pivot, work, weakest = matrix.inverse_pivot, matrix.work, 1.0
    for i in range(len(least)):
        last = start[i + 1] - 1
        pivot = entry[last]
        for s in range(start[i], last):
            j, value = column[s], entry[s]
            for t in range(start[j], start[j + 1] - 1):
                value -= work[column[t]] * factor[t]
            work[j], factor[s] = value, value * inverse_pivot[j]
            pivot -= value * factor[s]
        for s in range(start[i], last):
            work[column[s]] = 0.0
        inverse_pivot[i] = 1.0 / pivot if pivot > least[i] * entry[last] else 0.0
        if inverse_pivot[i] > 0.0 and pivot < weakest * entry[last]:
            weakest = pivot / entry[last]
    matrix.weakest = weakest


@kernel
def solve(matrix: Matrix, b: Floats, x: Floats) -> None:
    """Solve the rows that were kept, with x = 0 for the others. x may be b itself."""
    start, column, factor = matrix.start, matrix.column, matrix.factor
    inverse_pivot = matrix.inverse_pivot
    for i in range(len(x)):
        value = b[i]
        for s in range(start[i], start[i + 1] - 1):
            value -= factor[s] * x[column[s]]
        x[i] = value
    for i in range(len(x)):
        x[i] *= inverse_pivot[i]
    for i in range(len(x) - 1, 0, -1):
        for s in range(start[i], start[i + 1] - 1):
            x[column[s]] -= factor[s] * x[i]


@kernel
def multiply(matrix: Matrix, x: Floats, product: Floats) -> None:
    start, column, entry = matrix.start, matrix.column, matrix.entry
    for i in range(len(x)):
        last = start[i + 1] - 1
        product[i] = entry[last] * x[i]
        for s in range(start[i], last):
            product[i] += entry[s] * x[column[s]]
            product[column[s]] += entry[s] * x[i]
