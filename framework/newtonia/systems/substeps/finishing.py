"""What a projection leaves undone, and matters although it is small."""

import math

from newtonia.core.base.tolerances import EPSILON, SUM_ROUNDING
from newtonia.core.jit import Vec, call, kernel
from newtonia.core.numerics.vectors import add_to, as_vec, assign, cross, dot, row
from newtonia.core.plan.rigid_body import inertia_times, is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.constraints.impossible import is_dropped
from newtonia.systems.constraints.motion import set_motion
from newtonia.systems.constraints.rows import EQUALITY, EVERY_ROW, ONE_SIDED, bodies_of
from newtonia.systems.substeps.bodies import (
    add_angular_momentum,
    has_corners,
    store_shifts,
    work_on,
)
from newtonia.systems.substeps.joints import add_joints
from newtonia.systems.substeps.manifolds import locate_point
from newtonia.systems.substeps.packing import begin_problem
from newtonia.systems.substeps.stepper import Substeps, active_bodies, pairs_of, points_of
from newtonia.systems.substeps.sweeps import OPEN
from newtonia.systems.substeps.tolerances import MOST_CLOSINGS, SLOP, care_for


@kernel
def keep_within_walls(sub: Substeps, state: State) -> float:
    """Move in whatever has sunk into a wall. Gives the applied forces' work on that."""
    zero = Vec(0.0, 0.0, 0.0)
    work = 0.0
    for pair in pairs_of(sub):
        if pair.b < 0 and state.moves[pair.a] and not sub.rows.jointed[pair.a]:
            body = sub.bodies[pair.a]
            for point in points_of(sub, pair):
                gap, normal, _ = locate_point(sub, state, point)
                if gap < 0.0:
                    add_to(state.position, pair.a, -gap * normal)
                    assign(body.shift, as_vec(body.shift) - gap * normal)
                    assign(body.moved, as_vec(body.moved) - gap * normal)
                    work += work_on(state, pair.a, -gap * normal, zero)
    return work


@kernel
def shut_joints(sub: Substeps, state: State) -> None:
    """To rounding, by Newton's method. In a large island, ropes and stops only to within SLOP."""
    last_gap = math.inf
    last_stretch = math.inf
    for closing in range(1, MOST_CLOSINGS + 1):
        call(sub.rows.sources.update, state, EVERY_ROW)
        sub.factorised = False
        gap, stretch = errors_of_joints(sub)
        with_stops = 1.0 < stretch < last_stretch / 2 and closing < MOST_CLOSINGS
        if not (with_stops or 1.0 < gap < last_gap / 2):
            return
        last_gap = math.inf if with_stops else gap  # a stop that gives way opens the joints again
        last_stretch = stretch
        close_joints(sub, state, with_stops)


@kernel(inline=True)
def errors_of_joints(sub: Substeps) -> tuple[float, float]:
    """The worst of an equality, and of a rope or a stop, as multiples of their rounding."""
    gap = 0.0
    stretch = 0.0
    for this in sub.rows.table[: sub.rows.joint_rows]:
        if this.holonomic and this.kind == EQUALITY and not is_dropped(this):
            gap = max(gap, abs(this.error) / this.rounding)
        elif this.holonomic and this.kind == ONE_SIDED:
            stretch = max(stretch, -this.error / this.rounding)
    return gap, stretch


@kernel(inline=True)
def close_joints(sub: Substeps, state: State, with_stops: bool) -> None:
    rows = sub.rows
    zero = Vec(0.0, 0.0, 0.0)
    begin_problem(sub)
    add_joints(sub, state, 0.0)
    for this in rows.table[: rows.joint_rows]:
        this.offset = min(this.error, OPEN) if this.holonomic else 0.0
        if this.kind == ONE_SIDED and not with_stops:
            this.offset = max(this.offset, 0.0)  # it need only grow no worse
    for i in active_bodies(sub):
        set_motion(rows.motion[i], zero, zero)
    sub.is_projection = True
    call(sub.solve, state, max(EPSILON, SLOP / 4 * care_for(sub.extent) ** 6))
    sub.is_projection = False
    store_shifts(sub, state)


@kernel
def stray_torque(sub: Substeps, state: State) -> Vec:
    """The angular momentum that the sub-step has added to the island, about where its first body
    began, beyond that of the applied forces."""
    start = sub.start
    origin = row(start.position, sub.rows.bodies[0])
    gain = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        kick = row(state.acceleration, i) * (sub.h / 2)
        before = cross(row(start.position, i) - origin, row(start.velocity, i) + kick)
        after = cross(row(state.position, i) - origin, row(state.velocity, i) - kick)
        gain += state.mass[i] * (after - before)
        if is_spinning(state, i):
            gain += row(state.angular_momentum, i) - row(start.angular_momentum, i)
            gain -= sub.h * row(state.torque, i)
    return gain


@kernel
def keep_angular_momentum(sub: Substeps, state: State) -> None:
    """Of an island that nothing outside has touched. A projection moves bodies with no impulse, and
    so changes it a little. That is taken off as a spin of the whole, which opens no contact."""
    stray = stray_torque(sub, state)
    centre = centre_of_mass(sub, state)
    x = momentum_of_spin(sub, state, centre, Vec(1.0, 0.0, 0.0))
    y = momentum_of_spin(sub, state, centre, Vec(0.0, 1.0, 0.0))
    z = momentum_of_spin(sub, state, centre, Vec(0.0, 0.0, 1.0))
    trace = x.x + y.y + z.z
    if not trace > 0.0:
        return
    x += Vec(SUM_ROUNDING * trace, 0.0, 0.0)  # since bodies in a line have no moment about it
    y += Vec(0.0, SUM_ROUNDING * trace, 0.0)
    z += Vec(0.0, 0.0, SUM_ROUNDING * trace)
    spin = Vec(dot(stray, cross(y, z)), dot(stray, cross(z, x)), dot(stray, cross(x, y)))
    spin /= -dot(x, cross(y, z))  # by Cramer's rule
    if sub.rows.planar:
        spin = Vec(0.0, 0.0, -stray.z / z.z)
    for i in bodies_of(sub.rows):
        add_to(state.velocity, i, cross(spin, row(state.position, i) - centre))
        if is_spinning(state, i):
            add_angular_momentum(sub, state, i, inertia_times(state, i, spin))


@kernel
def centre_of_mass(sub: Substeps, state: State) -> Vec:
    mass = 0.0
    moment = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        mass += state.mass[i]
        moment += state.mass[i] * row(state.position, i)
    return moment / (mass or 1.0)


@kernel
def momentum_of_spin(sub: Substeps, state: State, centre: Vec, spin: Vec) -> Vec:
    """I ω, for the island as one rigid body."""
    total = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        arm = row(state.position, i) - centre
        total += state.mass[i] * cross(arm, cross(spin, arm))
        if is_spinning(state, i):
            total += inertia_times(state, i, spin)
    return total


@kernel
def is_adrift(sub: Substeps, state: State) -> bool:
    """Whether its bodies have pushed each other and nothing else, by forces that keep the angular
    momentum. A body that cannot turn, or cannot move, is held by something outside."""
    if sub.entry_count == 0 or state.cell.wraps:
        return False
    for entry in sub.entries[: sub.entry_count]:
        if entry.rigid:
            return False
    for i in active_bodies(sub):
        needs_torque = sub.materials.rough or has_corners(sub, i)
        if not state.moves[i] or (needs_torque and not turns_freely(state, i)):
            return False
    return True


@kernel(inline=True)
def turns_freely(state: State, i: int) -> bool:
    return is_spinning(state, i) and state.inverse_inertia[i, 2, 2] > 0.0
