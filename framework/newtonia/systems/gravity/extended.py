"""Gravity between bodies that have a size, one pair at a time.

Two uniform balls attract as points do until they overlap, and then by their exact potential. A body
with an inertia tensor I adds MacCullagh's term, with n the direction to the other:

    U = −G m (tr I − 3 n·I n) / 2r³
"""

import math

import numpy as np

from newtonia.components.matter import Inertia, Radius
from newtonia.core.base.errors import Fault
from newtonia.core.jit import Flags, Floats, Hook, Record, Vec, call, kernel
from newtonia.core.numerics.vectors import add_to, cross, dot, norm, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import inertia_times, is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.gravity.pairs import SAME_PLACE, Bodies


class Extended(Record):
    bodies: Bodies
    radius: Floats  # the component's column
    has_inertia: Flags
    counted: Flags  # the energy is that of the pairs which have one of these


def build(plan: Plan, bodies: Bodies) -> tuple[Hook, Hook]:
    """The hooks for the force and for the potential."""
    has_inertia = np.zeros(len(plan.state.ids), np.bool_)
    has_inertia[bodies.rows] = plan.has(Inertia)[bodies.rows]
    plan.torqued |= has_inertia
    data = Extended(
        bodies=bodies,
        radius=plan.values(Radius)[:, 0],
        has_inertia=has_inertia,
        counted=np.ones_like(has_inertia),
    )
    potential = plan.bind(pair_energy, data)

    def energy_on(marked: Flags) -> float:
        data.counted[:] = marked
        try:
            return call(potential, plan.state)
        finally:
            data.counted[:] = True

    plan.potentials.append(energy_on)
    return plan.bind(attract, data), potential


@kernel
def between_balls(r: float, first: float, second: float) -> tuple[float, float]:
    """−U and the attraction, both over G M m, for these two radii."""
    large = max(first, second)
    small = min(first, second)
    if r >= large + small:
        return 1.0 / r, 1.0 / (r * r)
    depth = (3.0 * large**2 - r * r - 0.6 * small**2) / (2.0 * large**3)
    pull = r / large**3
    d = large - small
    if r <= d:
        return depth, pull
    s = r - d  # how far the small ball sticks out
    q = r * r + 4.0 * r * d - 5.0 * (large**2 + 4.0 * large * small + small**2)
    common = s**3 / (160.0 * (large * small) ** 3 * r)
    return depth - common * s * q, pull + common * (4.0 * q + s * (2.0 * r + 4.0 * d - q / r))


@kernel
def tide(data: Extended, state: State, i: int, j: int, r: float) -> tuple[float, float]:
    """The 1/r³ of body i's term and its slope, made continuous where the two overlap.

    Within i it is the r² of a slightly squashed ball. It fades as i sinks into the ball j, since
    there the gradient is alike in all directions.
    """
    size = data.radius[i]
    if size == 0.0 and state.mass[i] > 0.0:
        size = math.sqrt(trace_of(state, i) / (1.2 * state.mass[i]))  # as if it were a ball
    value = 1.0 / r**3 if r >= size else r * r / size**5
    slope = (-3.0 if r >= size else 2.0) * value / r
    other = data.radius[j]
    if other <= size or r >= other + size:
        return value, slope
    if r <= other - size:
        return 0.0, 0.0
    u = (r - other + size) / (2.0 * size)
    outside = u * u * (3.0 - 2.0 * u)
    return outside * value, outside * slope + 3.0 * u * (1.0 - u) / size * value


@kernel(inline=True)
def trace_of(state: State, i: int) -> float:
    return float(state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2])


@kernel
def quadrupole(data: Extended, state: State, i: int, j: int) -> tuple[float, Vec]:
    """The potential and the field at j, from the shape of i."""
    apart = row(state.position, j) - row(state.position, i)
    r = norm(apart)
    if r == 0.0 or not data.has_inertia[i]:
        return 0.0, Vec(0.0, 0.0, 0.0)
    n = apart / r
    turned = inertia_times(state, i, n)
    moment = dot(n, turned)
    oblateness = trace_of(state, i) - 3.0 * moment
    value, slope = tide(data, state, i, j, r)
    field = n * (0.5 * slope * oblateness) - (turned - moment * n) * (3.0 * value / r)
    return -0.5 * data.bodies.G * value * oblateness, data.bodies.G * field


@kernel(inline=True)
def distance_between(data: Extended, state: State, i: int, j: int) -> float:
    r = norm(row(state.position, j) - row(state.position, i))
    if r == 0.0 and data.radius[i] + data.radius[j] == 0.0:
        state.culprit = min(i, j)
        state.other = max(i, j)
        raise Fault(SAME_PLACE)
    return r


@kernel
def attract(data: Extended, state: State) -> None:
    bodies = data.bodies
    for a, i in enumerate(bodies.rows):
        for j in bodies.rows[: min(a, bodies.mass_count)]:
            r = distance_between(data, state, i, j)
            if r == 0.0:
                continue
            pull = bodies.G * between_balls(r, data.radius[i], data.radius[j])[1] / r
            apart = row(state.position, j) - row(state.position, i)
            add_to(state.acceleration, i, apart * (pull * state.mass[j]))
            add_to(state.acceleration, j, apart * (-pull * state.mass[i]))
            if data.has_inertia[i]:
                twist(data, state, i, j)
            if data.has_inertia[j]:
                twist(data, state, j, i)


@kernel
def twist(data: Extended, state: State, i: int, j: int) -> None:
    """The shape of i pulls on j, and takes the opposite force and the opposite torque."""
    field = quadrupole(data, state, i, j)[1]
    add_to(state.acceleration, j, field)
    force = -state.mass[j] * field
    add_to(state.acceleration, i, force * state.inverse_mass[i])
    if is_spinning(state, i):
        add_to(state.torque, i, cross(row(state.position, j) - row(state.position, i), force))


@kernel
def pair_energy(data: Extended, state: State) -> float:
    bodies = data.bodies
    total = 0.0
    for a, i in enumerate(bodies.rows):
        for j in bodies.rows[: min(a, bodies.mass_count)]:
            if data.counted[i] or data.counted[j]:
                r = distance_between(data, state, i, j)
                depth = between_balls(r, data.radius[i], data.radius[j])[0]
                total -= bodies.G * state.mass[i] * state.mass[j] * depth
                total += state.mass[j] * quadrupole(data, state, i, j)[0]
                total += state.mass[i] * quadrupole(data, state, j, i)[0]
    return total
