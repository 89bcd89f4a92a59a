"""Solving (σ − J) x = b for a complex σ and a banded J, by Gaussian elimination.

There is no pivoting, which would widen the band. A mechanical J with damping does not need it, and
if any other does, the stride fails and a shorter one has a larger σ on the diagonal.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Shape, kernel
from newtonia.systems.integrator.jacobian import Band, entry

Complexes = Annotated[NDArray[np.complex128], Shape("complex128", (None,))]


@kernel(inline=True)
def reciprocal(z: complex) -> complex:
    square = z.real * z.real + z.imag * z.imag
    return complex(z.real / square, -z.imag / square)


@kernel
def factorise(band: Band, shift: complex, factors: Complexes) -> None:
    """L U, with the reciprocals of U's diagonal in its place."""
    for k in range(band.size * (2 * band.width + 1)):
        factors[k] = complex(-band.entries[k], 0.0)
    for k in range(band.size):
        pivot = entry(band, k, k)
        last = min(band.size, k + band.width + 1)
        factors[pivot] = reciprocal(shift + factors[pivot])
        for row in range(k + 1, last):
            first = entry(band, row, k)
            factors[first] = multiple = factors[first] * factors[pivot]
            if multiple.real or multiple.imag:
                for j in range(1, last - k):
                    factors[first + j] -= multiple * factors[pivot + j]


@kernel
def solve(band: Band, shift: complex, factors: Complexes, x: Complexes, spare: Complexes) -> None:
    """x holds b, as y is laid out, and then the solution. J is zero outside the band's unknowns."""
    for row in range(band.size):
        total = x[band.order[row]]
        for column in range(max(0, row - band.width), row):
            total -= factors[entry(band, row, column)] * spare[column]
        spare[row] = total
    for k in range(len(x)):
        x[k] *= reciprocal(shift)
    for row in range(band.size - 1, -1, -1):
        total = spare[row]
        for column in range(row + 1, min(band.size, row + band.width + 1)):
            total -= factors[entry(band, row, column)] * spare[column]
        x[band.order[row]] = spare[row] = total * factors[entry(band, row, row)]
