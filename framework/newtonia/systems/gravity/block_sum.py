"""Newton's law summed over blocks of bodies with SIMD, for the direct method and the tree.

A block of bodies stands side by side in lanes, and each source pulls on all the lanes at once. So
every body's sum is taken in one order, and neither blocks nor threads can change a bit of it.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Hook, Ints, Record, Shape, Vec, Vectors, call, kernel
from newtonia.core.jit.arrays import aligned_zeros
from newtonia.core.numerics.vectors import add_to, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.gravity.pairs import Bodies, softened_square
from newtonia.systems.gravity.tolerances import LANES, LANES_AT_ONCE

# The first rows in a block of a position, its residual, Σ m (xⱼ − x) / s³ and Σ m / s.
PLACE = 0
RESIDUAL = 3
PULL = 6
DEPTH = 9
Block = Annotated[NDArray[np.float64], Shape("float64", (DEPTH + 1, LANES))]


class ManyBodies(Record):
    bodies: Bodies
    order: Ints  # the rows, in the order in which they fill the lanes
    depths: Floats  # Σ m / s, in that order
    pushing: bool = False  # the pulls are to be added to the accelerations
    work: Hook = Record.blank()  # sums every block

    @staticmethod
    def of(bodies: Bodies) -> "ManyBodies":
        return ManyBodies(
            bodies=bodies, order=bodies.rows.copy(), depths=np.empty(len(bodies.rows))
        )


class Sources(Record):
    """What pulls on a block: these rows of these arrays. Each thread has its own."""

    crowd: ManyBodies
    rows: Ints
    position: Vectors
    residuals: Vectors
    mass: Floats
    block: Block

    @staticmethod
    def of(
        crowd: ManyBodies, rows: Ints, x: Vectors, residuals: Vectors, mass: Floats
    ) -> "Sources":
        block = aligned_zeros((DEPTH + 1, LANES))
        return Sources(
            crowd=crowd, rows=rows, position=x, residuals=residuals, mass=mass, block=block
        )


@kernel(inline=True)
def lane(block: Block, first_row: int, k: int) -> Vec:
    return Vec(block[first_row, k], block[first_row + 1, k], block[first_row + 2, k])


@kernel(inline=True)
def set_lane(block: Block, first_row: int, k: int, v: Vec) -> None:
    block[first_row, k] = v.x
    block[first_row + 1, k] = v.y
    block[first_row + 2, k] = v.z


@kernel(fastmath={"contract"})
def sum_block(sources: Sources, state: State, start: int, size: int, count: int, own: int) -> None:
    """Sum the pulls of `count` sources on `size` bodies, which are the sources from `own` on."""
    crowd = sources.crowd
    block = sources.block
    width = (size + LANES_AT_ONCE - 1) // LANES_AT_ONCE * LANES_AT_ONCE
    for k in range(width):
        block[PLACE, k] = math.nan  # in a spare lane, this passes quietly through the arithmetic
        set_lane(block, PULL, k, Vec(0.0, 0.0, 0.0))
        block[DEPTH, k] = 0.0
    order = crowd.order
    x = state.position
    residuals = crowd.bodies.residuals
    for k in range(size):
        i = unsigned(order[unsigned(start + k)])
        set_lane(block, PLACE, k, row(x, i))
        set_lane(block, RESIDUAL, k, row(residuals, i))

    rows = sources.rows
    x = sources.position
    residuals = sources.residuals
    masses = sources.mass
    softening_squared = crowd.bodies.softening_squared
    for n in range(count):
        j = unsigned(rows[n])
        there = row(x, j)
        residual = row(residuals, j)
        mass = masses[j]
        if mass > 0.0:
            for k in range(width):
                apart = (there - lane(block, PLACE, k)) + (residual - lane(block, RESIDUAL, k))
                square = (
                    softening_squared + apart.x * apart.x + apart.y * apart.y + apart.z * apart.z
                )
                nearness = 1.0 / math.sqrt(math.inf if k == n - own else square)
                pull = apart * (mass * nearness * (nearness * nearness))
                set_lane(block, PULL, k, lane(block, PULL, k) + pull)
                block[DEPTH, k] += mass * nearness

    G = crowd.bodies.G
    depths = crowd.depths
    acceleration = state.acceleration
    pushing = crowd.pushing
    for k in range(size):
        depths[unsigned(start + k)] = block[DEPTH, k]
        if pushing:
            add_to(acceleration, unsigned(order[unsigned(start + k)]), G * lane(block, PULL, k))


@kernel(inline=True)
def take_sums(crowd: ManyBodies, state: State, pushing: bool) -> None:
    crowd.pushing = pushing
    call(crowd.work, state)
    for k, depth in enumerate(crowd.depths):
        if depth == math.inf:  # this betrays two bodies at one point, at no cost to the inner loop
            name_the_pair(crowd.bodies, state, crowd.order[k])


@kernel
def name_the_pair(bodies: Bodies, state: State, i: int) -> None:
    for j in bodies.rows[: bodies.mass_count]:
        if j != i:
            softened_square(bodies, state, i, j, row(state.position, j) - row(state.position, i))


@kernel
def attract(crowd: ManyBodies, state: State) -> None:
    take_sums(crowd, state, True)


@kernel
def total_energy(crowd: ManyBodies, state: State) -> float:
    """U = −½ Σ G mᵢ Σ mⱼ / s, since the sums meet each pair from both ends."""
    if not state.fresh:  # otherwise the forces have just been found, and the depths with them
        take_sums(crowd, state, False)
    total = 0.0
    for k, i in enumerate(crowd.order):
        total -= 0.5 * state.mass[i] * crowd.depths[k]
    return crowd.bodies.G * total
