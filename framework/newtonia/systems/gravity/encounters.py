"""Close encounters in a crowd, by the particle–particle particle–tree scheme of Oshino, Funato and
Makino. The pull between two bodies is handed over smoothly as they near each other:

    near pull = whole pull × (1 − K(r / reach))

The crowd's common step kicks with the rest. The near pulls are followed by `hermite.py`.
"""

import math

import numpy as np

from newtonia.core.jit import Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours import Neighbours, find_pairs
from newtonia.core.numerics.vectors import clear, dot, norm, put, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.gravity.pairs import Bodies
from newtonia.systems.gravity.tolerances import (
    CENTRAL_STEPS,
    FASTEST_PASSER,
    FEW_MASSES,
    INNER_REACH,
    NEGLIGIBLE_KICK,
    REACH_OF_FALL,
    REACH_OF_FLIGHT,
    SPEED_CHANGE,
)


class Near(Record):
    """Bodies are numbered as in `Bodies.rows`."""

    bodies: Bodies
    generosity: float  # a factor on all reaches
    speed: float = 0.0  # a typical one, which changes seldom so that the reaches do too
    reach: Floats  # each body's part of that of a pair
    pulls: Vectors  # by row
    # Body k's partners are partner[first[k]:first[k + 1]].
    first: Ints
    partner: Ints = Record.blank()

    centre: Vectors
    radius: Floats
    found: Neighbours = Record.blank()

    @staticmethod
    def of(bodies: Bodies, state: State, generosity: float) -> "Near":
        count = len(bodies.rows)
        return Near(
            bodies=bodies,
            generosity=generosity,
            reach=np.zeros(count),
            pulls=np.zeros_like(state.position),
            first=np.zeros(count + 2, np.int64),
            centre=np.zeros((count, 3)),
            radius=np.zeros(count),
        )


@kernel(inline=True)
def near_share(distance: float, reach: float) -> tuple[float, float]:
    """1 − K, and its slope. K rises from 0 to 1 with three derivatives that end at zero."""
    width = (1.0 - INNER_REACH) * reach
    x = min(max((distance - INNER_REACH * reach) / width, 0.0), 1.0)
    share = 1.0 - x * x * x * x * (35.0 - x * (84.0 - x * (70.0 - 20.0 * x)))
    both = x * (1.0 - x)
    return share, -140.0 * both * both * both / width


@kernel
def find_partners(near: Near, state: State, h: float) -> None:
    """Those that could come within reach in this step."""
    bodies = near.bodies
    mean = update_speed(near, state)
    whole_mass = 0.0
    for i in bodies.rows:
        whole_mass += state.mass[i]
    for k, i in enumerate(bodies.rows):
        # A reach shrinks with the step. That of a central mass must not, or a shorter step would
        # only meet a stronger pull, and be shortened again.
        step = max(state.inner_step, CENTRAL_STEPS * state.dt * state.mass[i] / whole_mass)
        reach = reach_of(bodies.G * state.mass[i], near.speed, step)
        near.reach[k] = near.generosity * reach
        put(near.centre, k, row(state.position, i))
        speed = min(norm(row(state.velocity, i) - mean), FASTEST_PASSER * near.speed)
        near.radius[k] = near.reach[k] + h * speed
    if bodies.mass_count > FEW_MASSES:
        find_pairs(near.found, near.centre, near.radius)
    else:
        pair_with_masses(near)
    list_partners(near)


@kernel(inline=True)
def update_speed(near: Near, state: State) -> Vec:
    """Gives the mean velocity."""
    rows = near.bodies.rows
    mean = Vec(0.0, 0.0, 0.0)
    for i in rows:
        mean += row(state.velocity, i) / len(rows)
    speed = 0.0
    for i in rows:
        speed += norm(row(state.velocity, i) - mean) / len(rows)
    if not near.speed / SPEED_CHANGE <= speed <= near.speed * SPEED_CHANGE:
        near.speed = speed
    return mean


@kernel(inline=True)
def reach_of(gm: float, speed: float, h: float) -> float:
    """Many steps of a flight past the body, if its kick matters there; or of a fall towards it."""
    flight = REACH_OF_FLIGHT * speed * h
    matters = math.sqrt(gm * h / (NEGLIGIBLE_KICK * speed)) if speed else 0.0
    return max(min(flight, matters), REACH_OF_FALL * math.pow(gm * h * h, 1 / 3))


@kernel
def pair_with_masses(near: Near) -> None:
    """A search would mostly find test particles that are near each other."""
    found = near.found
    found.count = 0
    for a in range(near.bodies.mass_count):
        for b in range(a + 1, len(near.radius)):
            apart = row(near.centre, a) - row(near.centre, b)
            if dot(apart, apart) <= (near.radius[a] + near.radius[b]) ** 2:
                reserve(found, "pairs", found.count + 1)
                found.pairs[found.count, 0] = a
                found.pairs[found.count, 1] = b
                found.count += 1


@kernel(inline=True)
def is_pulled(bodies: Bodies, body: int, partner: int) -> bool:
    is_still = bodies.moving_count <= body < bodies.mass_count
    return partner < bodies.mass_count and not is_still


@kernel
def list_partners(near: Near) -> None:
    """By counting sort. Each start moves on as it is filled, to become the next one."""
    pairs = near.found.pairs[: near.found.count]
    first = near.first
    for k in range(len(first)):
        first[k] = 0
    for pair in pairs:
        for side in range(2):
            first[pair[side] + 2] += is_pulled(near.bodies, pair[side], pair[1 - side])
    for k in range(1, len(first)):
        first[k] += first[k - 1]
    reserve(near, "partner", first[len(first) - 1])
    for pair in pairs:
        for side in range(2):
            if is_pulled(near.bodies, pair[side], pair[1 - side]):
                near.partner[first[pair[side] + 1]] = pair[1 - side]
                first[pair[side] + 1] += 1


@kernel(inline=True)
def partners_of(near: Near, k: int) -> Ints:
    return near.partner[near.first[k] : near.first[k + 1]]


@kernel
def find_pulls(near: Near, state: State) -> None:
    bodies = near.bodies
    clear(near.pulls)
    for k, i in enumerate(bodies.rows):
        total = Vec(0.0, 0.0, 0.0)
        for partner in partners_of(near, k):
            j = unsigned(bodies.rows[unsigned(partner)])
            apart = row(state.position, j) - row(state.position, i)
            square = dot(apart, apart) + bodies.softening_squared
            distance = math.sqrt(square)
            share = near_share(distance, near.reach[k] + near.reach[unsigned(partner)])[0]
            total += apart * (share * state.mass[j] / (square * distance))
        put(near.pulls, i, bodies.G * total)
