"""Newton's law for a few bodies, one pair at a time. With softening ε and s² = r² + ε²:

aᵢ = Σⱼ G mⱼ (xⱼ − xᵢ) / s³
U = −Σ G mᵢ mⱼ / s, once for each pair
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Flags, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, dot, row, unsigned
from newtonia.core.plan.state import State

SAME_PLACE = (
    "Gravity: {a} and {b} are at the same point, where their attraction is infinite. "
    "Move one of them, or give Gravity a softening."
)


class Bodies(Record):
    """Who takes part: first the moving masses, then the still ones, then the test particles."""

    rows: Ints
    moving_count: int
    mass_count: int
    G: float
    softening_squared: float
    residuals: Vectors  # what rounding has left out of each position; often zero


@kernel(inline=True)
def softened_square(bodies: Bodies, state: State, i: int, j: int, apart: Vec) -> float:
    square = dot(apart, apart) + bodies.softening_squared
    if square == 0.0:
        state.culprit = min(i, j)
        state.other = max(i, j)
        raise Fault(SAME_PLACE)
    return square


@kernel
def attract(bodies: Bodies, state: State) -> None:
    rows = bodies.rows
    x = state.position
    mass = state.mass
    acceleration = state.acceleration
    G = bodies.G
    moving = bodies.moving_count
    mass_count = bodies.mass_count
    residuals = bodies.residuals
    for a in range(1, len(rows)):
        i = unsigned(rows[a])
        total = Vec(0.0, 0.0, 0.0)
        here = row(x, i)
        residual = row(residuals, i)
        own_mass = mass[i]
        # A test particle feels every mass. A mass meets each earlier one that moves, just once.
        partners = mass_count if a >= mass_count else min(a, moving)
        for b in range(partners):
            j = unsigned(rows[unsigned(b)])
            apart = (row(x, j) - here) + (row(residuals, j) - residual)
            square = softened_square(bodies, state, i, j, apart)
            pull = apart * (G / (square * math.sqrt(square)))
            total += mass[j] * pull
            add_to(acceleration, j, -own_mass * pull)
        add_to(acceleration, i, total)


@kernel
def pair_energy(bodies: Bodies, state: State) -> float:
    rows = bodies.rows
    x = state.position
    mass = state.mass
    total = 0.0
    for a in range(bodies.mass_count):
        for b in range(a):
            i = rows[a]
            j = rows[b]
            square = softened_square(bodies, state, i, j, row(x, j) - row(x, i))
            total -= bodies.G * mass[i] * mass[j] / math.sqrt(square)
    return total


def energy_on(bodies: Bodies, state: State, marked: Flags) -> float:
    """U of the pairs that have a marked body."""
    rows = bodies.rows[: bodies.mass_count]
    total = 0.0
    for i in rows[marked[rows]]:
        others = rows[~marked[rows] | (rows > i)]
        squares = ((state.position[others] - state.position[i]) ** 2).sum(axis=1)
        total -= (
            state.mass[i] * (state.mass[others] / (squares + bodies.softening_squared) ** 0.5).sum()
        )
    return float(bodies.G * total)
