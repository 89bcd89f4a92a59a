"""The implicit Radau IIA method with seven stages, for stiff motion. Thirteenth order.

    D z / h = f(t + c h, y + z)

zᵢ is the change of y up to node i, and D differentiates the polynomial through them. Newton's
method solves this with one Jacobian J. In the eigenvectors of D it falls into a system
(λ / h − J) w = r for each eigenvalue λ, as in Hairer and Wanner's RADAU. The error is estimated
from the polynomial's defect, f − dy/dt, between the nodes.
"""

import functools
import math
from typing import Annotated, Any

import numpy as np
from numpy.polynomial import Legendre
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Hook, Record, Shape, Table, kernel, reserve
from newtonia.core.numerics.vectors import add_scaled, all_finite, clear, copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator.band_lu import Complexes, factorise, solve
from newtonia.systems.integrator.equations import rate, selected_length, unpack
from newtonia.systems.integrator.error_size import error_size
from newtonia.systems.integrator.jacobian import Band, find_jacobian
from newtonia.systems.integrator.runge_kutta import Stages
from newtonia.systems.integrator.strides import Stride

ComplexTable = Annotated[NDArray[np.complex128], Shape("complex128", (None, None))]

STAGES = 7
MOST_PASSES = 8
SETTLED = 0.3  # Newton's last correction, as a share of the allowed error
MIDWAY = 0.45  # in the widest gap between the nodes


class Implicit(Record):
    stride: Stride
    stages: Stages  # has y, its slope k₀ and the result
    band: Band
    nodes: Floats  # zero, and then those of the stages
    slopes: Table  # D, and then the rows that give the slope at the start and midway
    eigenvalues: Complexes  # the real one, and one of each conjugate pair
    to_modes: ComplexTable
    from_modes: ComplexTable
    z: Table
    residuals: Table
    corrections: Table
    factors: Complexes = Record.blank()
    mode: Complexes
    spare_mode: Complexes
    point: Floats
    slope: Floats


@functools.cache
def tables() -> dict[str, Any]:
    roots = (Legendre.basis(STAGES, (0, 1)) - Legendre.basis(STAGES - 1, (0, 1))).roots()
    nodes = np.array([0.0, *roots.real[:-1], 1.0])  # NumPy 2.6 gives them as complex numbers

    def slope(j: int, s: float) -> float:
        """Of the Lagrange polynomial that is 1 at node j."""
        others = np.delete(nodes, j)
        terms = (np.prod(s - np.delete(others, k)) for k in range(STAGES))
        return math.fsum(terms) / float(np.prod(nodes[j] - others))

    slopes = np.array([[slope(j + 1, s) for j in range(STAGES)] for s in (*nodes[1:], 0, MIDWAY)])
    values, vectors = np.linalg.eig(slopes[:STAGES])
    kept = np.argsort(values.imag)[STAGES // 2 :]
    return {
        "nodes": nodes,
        "slopes": slopes,
        "eigenvalues": values[kept],
        "to_modes": np.linalg.inv(vectors)[kept],
        "from_modes": (vectors[:, kept] * np.where(values[kept].imag, 2, 1)).T,
    }


def build(stride: Stride, stages: Stages, band: Band, z: Table) -> Implicit:
    """`z` is where to keep the polynomial for later steps, if that is wanted."""
    size = len(stages.y)
    return Implicit(
        stride=stride,
        stages=stages,
        band=band,
        z=z if len(z) else np.zeros((STAGES, size)),
        residuals=np.zeros((STAGES, size)),
        corrections=np.zeros((STAGES, size)),
        mode=np.zeros(size, complex),
        spare_mode=np.zeros(size, complex),
        point=np.zeros(size),
        slope=np.zeros(size),
        **tables(),
    )


def build_attempt(plan: Plan, stride: Stride, stages: Stages, band: Band, z: Table) -> Hook:
    return plan.bind(attempt, build(stride, stages, band, z))


def build_reading(plan: Plan, stride: Stride, stages: Stages, band: Band, z: Table) -> Hook:
    return plan.bind(read, build(stride, stages, band, z))


@kernel
def attempt(method: Implicit, state: State, tolerance: float) -> float:
    stages = method.stages
    h = method.stride.h
    n = selected_length(state)
    linearise(method, state)
    if not settle(method, state, tolerance):
        return math.inf
    interpolate(method, 1.0, stages.trial[:n])
    interpolate(method, MIDWAY, method.point[:n])
    rate(state, method.stride.start + MIDWAY * h, method.point, method.slope)
    midway = defect_size(method, state, method.slope[:n], STAGES + 1, tolerance)
    return max(midway, defect_size(method, state, stages.k[0, :n], STAGES, tolerance))


@kernel
def linearise(method: Implicit, state: State) -> None:
    band = method.band
    stride = method.stride
    y = method.stages.y
    n = selected_length(state)
    slope = method.stages.k[0]
    find_jacobian(band, state, stride.start, stride.h, y[:n], slope, method.point, method.slope)
    reserve(method, "factors", len(method.eigenvalues) * band.size * (2 * band.width + 1))
    for k in range(len(method.eigenvalues)):
        factorise(band, shift_of(method, k), factors_of(method, k))


@kernel(inline=True)
def shift_of(method: Implicit, k: int) -> complex:
    return complex(method.eigenvalues[k] * (1.0 / method.stride.h))


@kernel(inline=True)
def factors_of(method: Implicit, k: int) -> Complexes:
    return method.factors[k * method.band.size * (2 * method.band.width + 1) :]


@kernel
def settle(method: Implicit, state: State, tolerance: float) -> bool:
    """Newton's method, from z = 0."""
    y = method.stages.y
    n = selected_length(state)
    last = math.inf
    clear(method.z)
    for _ in range(MOST_PASSES):
        for i in range(STAGES):
            copy_into(method.point, y[:n])
            add_scaled(method.point, 1.0, method.z[i, :n])
            time = method.stride.start + method.nodes[i + 1] * method.stride.h
            rate(state, time, method.point, method.residuals[i])
            subtract_slope(method, i, method.residuals[i, :n])
        find_corrections(method, n)
        size = 0.0
        for i in range(STAGES):
            correction = method.corrections[i, :n]
            if not all_finite(correction):
                return False
            add_scaled(method.z[i], 1.0, correction)
            found = error_size(state, y, method.point, correction, method.stride.h, tolerance, 1.0)
            size = max(size, found)
        if size <= SETTLED or size >= last:  # then rounding is all that is left, or it diverges
            return size <= 1.0
        last = size
    return False


@kernel
def subtract_slope(method: Implicit, i: int, f: Floats) -> None:
    """That of the polynomial, by row i of `slopes`."""
    for j in range(STAGES):
        add_scaled(f, -method.slopes[i, j] / method.stride.h, method.z[j, : len(f)])


@kernel
def find_corrections(method: Implicit, n: int) -> None:
    mode = method.mode[:n]
    clear(method.corrections)
    for k in range(len(method.eigenvalues)):
        for j in range(n):
            mode[j] = 0.0
            for i in range(STAGES):
                mode[j] += method.to_modes[k, i] * method.residuals[i, j]
        solve(method.band, shift_of(method, k), factors_of(method, k), mode, method.spare_mode)
        for i in range(STAGES):
            for j in range(n):
                method.corrections[i, j] += (method.from_modes[k, i] * mode[j]).real


@kernel
def defect_size(method: Implicit, state: State, f: Floats, i: int, tolerance: float) -> float:
    """The error that a defect causes: little in a stiff motion, which damps it at once."""
    stages = method.stages
    error = method.corrections[0, : len(f)]
    mode = method.mode[: len(f)]
    copy_into(error, f)
    subtract_slope(method, i, error)
    for j in range(len(f)):
        mode[j] = error[j]
    solve(method.band, shift_of(method, 0), factors_of(method, 0), mode, method.spare_mode)
    for j in range(len(f)):
        error[j] = mode[j].real
    if not all_finite(error):
        return math.inf
    return error_size(state, stages.y, stages.trial, error, method.stride.h, tolerance, 1.0)


@kernel
def interpolate(method: Implicit, s: float, result: Floats) -> None:
    """By Lagrange's formula."""
    nodes = method.nodes
    clear(result)
    for i in range(1, STAGES + 1):
        weight = 1.0
        for j in range(STAGES + 1):
            weight *= (s - nodes[j]) / (nodes[i] - nodes[j]) if j != i else 1.0
        add_scaled(result, weight, method.z[i - 1, : len(result)])
    add_scaled(result, 1.0, method.stages.y[: len(result)])


@kernel
def read(method: Implicit, state: State, s: float) -> None:
    interpolate(method, s, method.point)
    unpack(state, method.point)
