"""The bodies in a sub-step: their kicks and drifts, and their side of the sweeps."""

import math
from typing import Any

from newtonia.core.base.tolerances import MOST_SWING
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.quaternions import to_body, turn
from newtonia.core.numerics.vectors import (
    add_to,
    as_vec,
    assign,
    cross,
    dot,
    extent,
    norm,
    row,
    transform,
    unsigned,
)
from newtonia.core.plan.rigid_body import (
    inertia_times,
    inverse_inertia_times,
    is_spinning,
    spin_of,
    turn_by_midpoint_rule,
    update_angular_velocity,
)
from newtonia.core.plan.state import State, is_driven, tick
from newtonia.systems.collision.colliders import is_non_spherical
from newtonia.systems.constraints.motion import angular_of, linear_of, set_motion
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.substeps.stepper import Substeps, active_bodies


@kernel
def opening_kick(sub: Substeps, state: State) -> None:
    """Half a sub-step of the applied forces and the joints' reactions, for the drift to use.

    A body that contacts support drifts as it is. They cancel its load only on the whole, and what
    is left would tilt a light body under a heavy one. Its half waits in `reaction`.
    """
    half = sub.h / 2
    zero = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        body = sub.bodies[unsigned(i)]
        acceleration = row(state.acceleration, unsigned(i)) + as_vec(body.reaction)
        assign(body.reaction, acceleration if body.is_supported else zero)
        if not body.is_supported:
            add_to(state.velocity, unsigned(i), half * acceleration)
        if is_spinning(state, i):
            torque = row(state.torque, unsigned(i)) + as_vec(body.reaction_torque)
            assign(body.reaction_torque, torque if body.is_supported else zero)
            if extent(torque) > 0.0 and not body.is_supported:
                add_angular_momentum(sub, state, unsigned(i), half * torque)


@kernel
def closing_kick(sub: Substeps, state: State) -> None:
    half = sub.h / 2
    for i in bodies_of(sub.rows):
        body = sub.bodies[unsigned(i)]
        acceleration = row(state.acceleration, unsigned(i)) + as_vec(body.reaction)
        add_to(state.velocity, unsigned(i), half * acceleration)
        if is_spinning(state, i):
            torque = row(state.torque, unsigned(i)) + as_vec(body.reaction_torque)
            if extent(torque) > 0.0:
                add_angular_momentum(sub, state, unsigned(i), half * torque)


@kernel(inline=True)
def add_angular_momentum(sub: Substeps, state: State, i: int, gain: Vec) -> None:
    if sub.rows.planar:
        state.angular_momentum[i, 2] += gain.z
        state.angular_velocity[i, 2] = state.inverse_inertia[i, 2, 2] * state.angular_momentum[i, 2]
    else:
        add_to(state.angular_momentum, i, gain)
        update_angular_velocity(state, i)


@kernel
def drift(sub: Substeps, state: State) -> None:
    zero = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        body = sub.bodies[unsigned(i)]
        moved = sub.h * row(state.velocity, unsigned(i)) if state.moves[unsigned(i)] else zero
        add_to(state.position, unsigned(i), moved)
        assign(body.moved, moved)
        assign(body.turned, turn_freely(sub, state, i) if is_spinning(state, i) else zero)
        assign(body.shift, zero)
        assign(body.twist, zero)
    tick(state, sub.h)


@kernel(inline=True)
def turn_freely(sub: Substeps, state: State, i: int) -> Vec:
    """Gives the rotation."""
    before = row(state.angular_velocity, unsigned(i))
    if sub.rows.planar:
        turn(state.orientation, unsigned(i), sub.h * before)
    else:
        turn_by_midpoint_rule(state, i, sub.h)
    return (before + row(state.angular_velocity, unsigned(i))) * (sub.h / 2)


@kernel(inline=True)
def clear_reactions(sub: Substeps) -> None:
    for i in bodies_of(sub.rows):
        assign(sub.bodies[unsigned(i)].reaction, Vec(0.0, 0.0, 0.0))
        assign(sub.bodies[unsigned(i)].reaction_torque, Vec(0.0, 0.0, 0.0))


@kernel(inline=True)
def add_reaction(sub: Substeps, i: int, force: Vec, torque: Vec) -> None:
    body = sub.bodies[i]
    assign(body.reaction, as_vec(body.reaction) + force * sub.rows.inverse_mass[i])
    assign(body.reaction_torque, as_vec(body.reaction_torque) + torque)


@kernel(inline=True)
def acceleration_of(sub: Substeps, state: State, i: int) -> Vec:
    """Of any body or wall, as the next drift will have it."""
    if is_driven(state, i):
        return row(state.drive.acceleration, i)
    if i < 0 or not state.moves[i] or sub.bodies[i].is_supported:
        return Vec(0.0, 0.0, 0.0)
    return row(state.acceleration, i) + as_vec(sub.bodies[i].reaction)


@kernel(inline=True)
def velocity_of(state: State, i: int) -> Vec:
    if i >= 0 and (state.moves[i] or is_driven(state, i)):
        return row(state.velocity, i)
    return Vec(0.0, 0.0, 0.0)


@kernel(inline=True)
def activate(sub: Substeps, state: State, i: int) -> None:
    """Make a body part of the current problem."""
    body = sub.bodies[unsigned(i)]
    if body.packed_in == sub.packings:
        return
    body.packed_in = sub.packings
    sub.active[sub.active_count] = i
    sub.active_count += 1
    motion = sub.rows.motion[unsigned(i)]
    set_motion(motion, velocity_of(state, i), spin_of(state, i))
    motion.inverse_mass = sub.rows.inverse_mass[unsigned(i)]
    if not is_spinning(state, i):
        return
    if sub.rows.planar:
        body.inverse_inertia[2] = state.inverse_inertia[unsigned(i), 2, 2]
    else:
        orient_inertia(state, i, body)


@kernel
def orient_inertia(state: State, i: int, body: Any) -> None:
    """R I⁻¹ Rᵀ, from the world's axes as the body sees them."""
    x = to_body(state.orientation, i, Vec(1.0, 0.0, 0.0))
    y = to_body(state.orientation, i, Vec(0.0, 1.0, 0.0))
    z = cross(x, y)
    about_x = transform(state.inverse_inertia, i, x)
    about_y = transform(state.inverse_inertia, i, y)
    about_z = transform(state.inverse_inertia, i, z)
    assign(body.inverse_inertia, Vec(dot(x, about_x), dot(y, about_y), dot(z, about_z)))
    assign(body.coupling, Vec(dot(y, about_z), dot(z, about_x), dot(x, about_y)))


@kernel(inline=True)
def momentum_of(sub: Substeps, state: State, i: int, spin: Vec) -> Vec:
    """I ω"""
    if sub.rows.planar:
        return Vec(0.0, 0.0, state.inertia[i, 2, 2] * spin.z)
    return inertia_times(state, i, spin)


@kernel
def note_changes(sub: Substeps, state: State) -> None:
    """Each body's `shift` and `twist` get what the sweeps have added to its velocity and spin."""
    for i in active_bodies(sub):
        body = sub.bodies[unsigned(i)]
        motion = sub.rows.motion[unsigned(i)]
        assign(body.shift, linear_of(motion) - velocity_of(state, i))
        assign(body.twist, angular_of(motion) - spin_of(state, i))


@kernel
def store_velocities(sub: Substeps, state: State) -> None:
    """Take over what the sweeps have found."""
    for i in active_bodies(sub):
        motion = sub.rows.motion[unsigned(i)]
        add_to(state.velocity, unsigned(i), linear_of(motion) - velocity_of(state, i))
        if is_spinning(state, i):
            gain = angular_of(motion) - row(state.angular_velocity, unsigned(i))
            add_angular_momentum(sub, state, unsigned(i), momentum_of(sub, state, i, gain))


@kernel
def energy_of_changes(sub: Substeps, state: State) -> float:
    """The kinetic energy that `store_velocities` would add."""
    total = 0.0
    for i in active_bodies(sub):
        motion = sub.rows.motion[i]
        before = velocity_of(state, i)
        total += state.mass[i] * dot(linear_of(motion) + before, linear_of(motion) - before)
        if is_spinning(state, i):
            before = row(state.angular_velocity, i)
            gain = momentum_of(sub, state, i, angular_of(motion) - before)
            total += dot(angular_of(motion) + before, gain)
    return total / 2


@kernel
def load_shifts(sub: Substeps, state: State) -> None:
    """What the solve has added to a velocity came about all through the sub-step, and so has moved
    the body for ½ h. A supported body goes to where the mean of its two velocities puts it."""
    half = sub.h / 2
    for i in active_bodies(sub):
        body = sub.bodies[unsigned(i)]
        gain = as_vec(body.shift)
        spin = as_vec(body.twist)
        if body.is_supported and state.moves[unsigned(i)]:
            gain = row(state.velocity, unsigned(i)) - row(sub.start.velocity, unsigned(i))
        if body.is_supported and is_spinning(state, i):
            before = row(sub.start.angular_velocity, unsigned(i))
            spin = before + row(state.angular_velocity, unsigned(i)) - as_vec(body.turned) / half
        set_motion(sub.rows.motion[unsigned(i)], half * gain, half * spin)


@kernel
def store_shifts(sub: Substeps, state: State) -> float:
    """Move the bodies by what the projection has found. Gives the applied forces' work on that."""
    sharpest = MOST_SWING
    for i in active_bodies(sub):
        sharpest = max(sharpest, extent(angular_of(sub.rows.motion[unsigned(i)])))
    for i in active_bodies(sub):
        body = sub.bodies[unsigned(i)]
        motion = sub.rows.motion[unsigned(i)]
        shift = linear_of(motion) * (MOST_SWING / sharpest)  # further than that, J does not hold
        twist = angular_of(motion) * (MOST_SWING / sharpest)
        assign(body.shift, shift)
        assign(body.twist, twist)
        assign(body.moved, as_vec(body.moved) + shift)
        assign(body.turned, as_vec(body.turned) + twist)
        add_to(state.position, unsigned(i), shift)
        if is_spinning(state, i):
            turn(state.orientation, unsigned(i), twist)
            if not sub.rows.planar:
                update_angular_velocity(state, i)
    return work_of_motion(sub, state) * (MOST_SWING / sharpest)


@kernel
def work_of_motion(sub: Substeps, state: State) -> float:
    """That of the applied forces, if the active bodies move by their `Rows.motion`."""
    work = 0.0
    for i in active_bodies(sub):
        motion = sub.rows.motion[unsigned(i)]
        work += work_on(state, i, linear_of(motion), angular_of(motion))
    return work


@kernel(inline=True)
def work_on(state: State, i: int, moved: Vec, turned: Vec) -> float:
    work = state.mass[unsigned(i)] * dot(row(state.acceleration, unsigned(i)), moved)
    if is_spinning(state, i):
        work += dot(row(state.torque, unsigned(i)), turned)
    return float(work)


@kernel
def applied_work(sub: Substeps, state: State) -> float:
    """In the sub-step that has just ended."""
    work = 0.0
    for i in bodies_of(sub.rows):
        body = sub.bodies[unsigned(i)]
        work += work_on(state, i, as_vec(body.moved), as_vec(body.turned))
    return work


@kernel
def island_energy(sub: Substeps, state: State) -> float:
    """The kinetic."""
    total = 0.0
    for i in bodies_of(sub.rows):
        velocity = velocity_of(state, i)
        total += state.mass[unsigned(i)] * dot(velocity, velocity)
        if is_spinning(state, i):
            spin = row(state.angular_velocity, unsigned(i))
            total += dot(spin, row(state.angular_momentum, unsigned(i)))
    return total / 2


@kernel
def measure_bodies(sub: Substeps, state: State) -> float:
    """Note the greatest speed and load. Gives the sub-step in which none turns or falls too far."""
    sub.speed = 0.0
    sub.load = 0.0
    longest = math.inf
    for i in bodies_of(sub.rows):
        speed = extent(velocity_of(state, i))
        load = extent(row(state.acceleration, unsigned(i)))
        if is_spinning(state, i):
            spin = norm(row(state.angular_velocity, unsigned(i)))
            torque = row(state.torque, unsigned(i))
            gain = norm(inverse_inertia_times(state, i, torque)) if extent(torque) else 0.0
            speed += spin * sub.rows.reach[unsigned(i)]
            load += gain * sub.rows.reach[unsigned(i)]
            if sub.rows.jointed[unsigned(i)] or has_corners(sub, i):
                longest = min(longest, time_to_close(MOST_SWING, -spin, -gain))
        sub.speed = max(sub.speed, speed)
        sub.load = max(sub.load, load)
    return min(longest, time_to_close(sub.size / 2, 0.0, -sub.load))


@kernel(inline=True)
def has_corners(sub: Substeps, i: int) -> bool:
    """Whether it matters to its contacts which way it is turned."""
    return len(sub.narrow.colliders.first) > 0 and is_non_spherical(sub.narrow.colliders, i)
