"""Exact motion along any conic, by Gauss's f and g functions in universal variables.

    r₀ X + η G₂ + ζ G₃ = h                            Kepler's equation, for X = ∫ dt / r
    r = r₀ + η G₁ + ζ G₂                              its derivative
    x' = x − (μ G₂ / r₀) x + (h − μ G₃) v
    v' = v − (μ G₁ / r₀ r) x − (μ G₂ / r) v

Here η = x·v, β = 2μ / r₀ − v², ζ = μ − β r₀, and Gₙ = Xⁿ cₙ(β X²) with Stumpff's functions cₙ.
Short arcs are solved side by side in vector lanes, and the rest one by one.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Shape, Vec, kernel
from newtonia.core.jit.arrays import aligned_zeros
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import dot, norm, unsigned
from newtonia.systems.integrator.wisdom_holman.tolerances import (
    LARGEST_SERIES_ARGUMENT,
    LAST_CORRECTION,
    MOST_ITERATIONS,
    MOST_QUARTERINGS,
)

# The rows of a block of orbits. A vector takes three.
PLACE, MOTION, MU, NEARNESS, ETA, BETA, ZETA, DISTANCE, ANOMALY, UNSOLVED = 0, 3, *range(6, 14)
Orbits = Annotated[NDArray[np.float64], Shape("float64", (None, UNSOLVED + 1, WIDTH))]

# cₙ(z) = Σ (−z)ᵏ / (n + 2k)!
C2, C3 = (tuple((-1) ** k / math.factorial(n + 2 * k) for k in range(7)) for n in (2, 3))


def make_orbits(count: int) -> Orbits:
    """A spare lane holds a body at rest with nothing to pull it."""
    orbits: Orbits = aligned_zeros((-(-count // WIDTH), UNSOLVED + 1, WIDTH))
    orbits[:, PLACE] = 1.0
    return orbits


@kernel(inline=True)
def lane_of(n: int) -> tuple[int, int]:
    """The block and the lane of the n-th orbit."""
    return unsigned(n) // unsigned(WIDTH), unsigned(n) % unsigned(WIDTH)


@kernel(inline=True)
def vector(orbits: Orbits, b: int, first: int, k: int) -> Vec:
    return Vec(orbits[b, first, k], orbits[b, first + 1, k], orbits[b, first + 2, k])


@kernel(inline=True)
def set_vector(orbits: Orbits, b: int, first: int, k: int, v: Vec) -> None:
    orbits[b, first, k] = v.x
    orbits[b, first + 1, k] = v.y
    orbits[b, first + 2, k] = v.z


@kernel(inline=True, fastmath={"contract"})
def series(c: tuple[float, ...], z: float) -> float:
    """By Estrin's scheme, whose products need not wait for each other."""
    square = z * z
    tail = (c[3] + c[4] * z) + square * (c[5] + c[6] * z)
    return c[0] + z * ((c[1] + c[2] * z) + square * tail)


@kernel(inline=True, fastmath={"contract"})
def short_g(beta: float, X: float) -> tuple[float, float, float]:
    """G₁, G₂ and G₃ on a short arc."""
    square = X * X
    G3 = square * X * series(C3, beta * square)
    return X - beta * G3, square * series(C2, beta * square), G3


@kernel
def any_g(beta: float, X: float) -> tuple[float, float, float]:
    """The same on any arc: halve X until it is short, and then use the double-angle formulas."""
    halvings = 0
    while abs(beta * X * X) > LARGEST_SERIES_ARGUMENT and halvings < MOST_QUARTERINGS:
        X = X / 2
        halvings = halvings + 1
    G1, G2, G3 = short_g(beta, X)
    for _ in range(halvings):
        G1, G2, G3 = 2 * G1 * (1 - beta * G2), 2 * G1 * G1, 2 * (G3 + G1 * G2)
    return G1, G2, G3


@kernel(inline=True)
def coefficients(orbits: Orbits, b: int, k: int) -> tuple[float, float, float, float]:
    return orbits[b, DISTANCE, k], orbits[b, ETA, k], orbits[b, BETA, k], orbits[b, ZETA, k]


@kernel(inline=True, fastmath={"contract"})
def begin(orbits: Orbits, b: int, k: int, h: float) -> None:
    """Find the equation's coefficients, and guess X from its series in h."""
    x = vector(orbits, b, PLACE, k)
    v = vector(orbits, b, MOTION, k)
    mu = orbits[b, MU, k]
    r0 = norm(x)
    eta = dot(x, v)
    nearness = r0 * (1.0 / dot(x, x))  # the root and the division run at once
    beta = 2 * mu * nearness - dot(v, v)
    zeta = r0 * dot(v, v) - mu
    u = h * nearness
    rise = eta * nearness * u
    bend = zeta * nearness * u * u
    orbits[b, ANOMALY, k] = u * (1 - 0.5 * rise + (0.5 * rise * rise - bend * (1 / 6)))
    orbits[b, DISTANCE, k] = r0
    orbits[b, NEARNESS, k] = nearness
    orbits[b, ETA, k] = eta
    orbits[b, BETA, k] = beta
    orbits[b, ZETA, k] = zeta


@kernel(inline=True, fastmath={"contract"})
def improve(orbits: Orbits, b: int, k: int, h: float) -> None:
    """One step of Halley's method."""
    r0, eta, beta, zeta = coefficients(orbits, b, k)
    X = orbits[b, ANOMALY, k]
    G1, G2, G3 = short_g(beta, X)
    late = (r0 * X - h) + eta * G2 + zeta * G3
    r = r0 + eta * G1 + zeta * G2
    curvature = eta * (1 - beta * G2) + zeta * G1
    orbits[b, ANOMALY, k] = X - late * r / (r * r - 0.5 * late * curvature)


@kernel(inline=True, fastmath={"contract"})
def finish(orbits: Orbits, b: int, k: int, h: float) -> bool:
    """One step of Newton's method, and then the move, if that step was small enough."""
    r0, eta, beta, zeta = coefficients(orbits, b, k)
    X = orbits[b, ANOMALY, k]
    G1, G2, G3 = short_g(beta, X)
    G0 = 1 - beta * G2
    nearness = 1.0 / (r0 + eta * G1 + zeta * G2)
    change = -((r0 * X - h) + eta * G2 + zeta * G3) * nearness
    solved = (abs(change) <= LAST_CORRECTION * abs(X)) & (
        abs(beta * X * X) <= LARGEST_SERIES_ARGUMENT
    )
    nearness -= nearness * nearness * (eta * G0 + zeta * G1) * change
    G3 = G3 + G2 * change
    G2 = G2 + G1 * change
    G1 = G1 + G0 * change
    if not solved:
        G1 = G2 = G3 = h = 0.0
        nearness = orbits[b, NEARNESS, k]
    move(orbits, b, k, h, G1, G2, G3, nearness)
    orbits[b, UNSOLVED, k] = 0.0 if solved else 1.0
    return bool(solved)


@kernel(inline=True, fastmath={"contract"})
def move(
    orbits: Orbits, b: int, k: int, h: float, G1: float, G2: float, G3: float, nearness: float
) -> None:
    """Add the small changes last, so that rounding does not drift. `nearness` is the new 1 / r."""
    x = vector(orbits, b, PLACE, k)
    v = vector(orbits, b, MOTION, k)
    mu = orbits[b, MU, k]
    depth = mu * orbits[b, NEARNESS, k]
    set_vector(orbits, b, PLACE, k, x + ((h - mu * G3) * v - depth * G2 * x))
    set_vector(orbits, b, MOTION, k, v - nearness * (depth * G1 * x + mu * G2 * v))
    orbits[b, NEARNESS, k] = nearness


@kernel
def solve_alone(orbits: Orbits, b: int, k: int, h: float) -> None:
    """Any arc, by Newton's method within a bracket. The time only grows with X."""
    r0, eta, beta, zeta = coefficients(orbits, b, k)
    low = 0.0
    high = math.inf
    if beta > 0.0:  # whole turns change nothing
        high = math.tau / math.sqrt(beta)
        h %= high * orbits[b, MU, k] / beta
    X = h / max(r0, h * math.sqrt(abs(beta)))
    last_change = math.inf
    for _ in range(MOST_ITERATIONS):
        G1, G2, G3 = any_g(beta, X)
        late = (r0 * X - h) + eta * G2 + zeta * G3
        low, high = (X, high) if late < 0.0 else (low, X)  # an overflow is too late as well
        change = -late / (r0 + eta * G1 + zeta * G2)
        if abs(change) <= LAST_CORRECTION**1.5 * X:
            X += change
            break
        if not (low < X + change < min(high, 2 * X) and abs(change) < last_change / 2):
            change = min((low + high) / 2, 2 * X) - X
        if X + change == X:
            break
        X = X + change
        last_change = abs(change)
    G1, G2, G3 = any_g(beta, X)
    move(orbits, b, k, h, G1, G2, G3, 1.0 / (r0 + eta * G1 + zeta * G2))


@kernel(fastmath={"contract"})
def follow_conics(orbits: Orbits, h: float) -> int:
    """Move every orbit on by h ≥ 0. Gives the number of one that starts at its focus, or -1."""
    blocks = unsigned(len(orbits))
    unsolved = 0
    # In two loops, the processor overlaps the blocks. In three, LLVM would not vectorise them.
    for b in range(blocks):
        for k in range(WIDTH):
            begin(orbits, b, k, h)
            improve(orbits, b, k, h)
    for b in range(blocks):
        for k in range(WIDTH):
            unsolved += not finish(orbits, b, k, h)
    if unsolved:
        for n in range(len(orbits) * WIDTH):
            b, k = lane_of(n)
            if orbits[b, DISTANCE, k] == 0.0:
                return n
            if orbits[b, UNSOLVED, k]:
                solve_alone(orbits, b, k, h)
    return -1
