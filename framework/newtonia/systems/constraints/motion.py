"""The bodies' side of the rows: J times their motion, and M⁻¹ Jᵀ λ added to it."""

from newtonia.core.jit import Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, as_vec, dot, extent, put, row
from newtonia.core.plan.rigid_body import (
    angular_acceleration,
    inverse_inertia_times,
    is_spinning,
    spin_of,
    update_angular_velocity,
)
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import Motion, Row, Rows, bodies_of, ends_of
from newtonia.systems.constraints.sparse import Indices


@kernel(inline=True)
def linear_of(motion: Motion) -> Vec:
    return Vec(motion.x, motion.y, motion.z)


@kernel(inline=True)
def angular_of(motion: Motion) -> Vec:
    return Vec(motion.about_x, motion.about_y, motion.about_z)


@kernel(inline=True)
def set_motion(motion: Motion, linear: Vec, angular: Vec) -> None:
    motion.x = linear.x
    motion.y = linear.y
    motion.z = linear.z
    motion.about_x = angular.x
    motion.about_y = angular.y
    motion.about_z = angular.z


@kernel(inline=True)
def along(rows: Rows, this: Row) -> float:
    """J · motion"""
    total = 0.0
    for e in ends_of(this):
        end = rows.ends[e]
        motion = rows.motion[end.body]
        total += dot(as_vec(end.linear), linear_of(motion))
        if end.turns:
            total += dot(as_vec(end.angular), angular_of(motion))
    return total


@kernel(inline=True)
def residual(rows: Rows, this: Row) -> float:
    """w"""
    return float(along(rows, this) + this.offset + this.compliance * this.force)


@kernel(inline=True)
def push(rows: Rows, this: Row, amount: float) -> None:
    """motion += M⁻¹ Jᵀ amount"""
    for e in ends_of(this):
        end = rows.ends[e]
        motion = rows.motion[end.body]
        linear = linear_of(motion) + as_vec(end.linear) * (amount * end.inverse_mass)
        motion.x = linear.x
        motion.y = linear.y
        motion.z = linear.z
        if end.turns:
            spin = angular_of(motion) + as_vec(end.spin) * amount
            motion.about_x = spin.x
            motion.about_y = spin.y
            motion.about_z = spin.z


@kernel(inline=True)
def set_force(rows: Rows, this: Row, force: float) -> None:
    push(rows, this, force - this.force)
    this.force = force


@kernel
def clear_motion(rows: Rows) -> None:
    for i in bodies_of(rows):
        set_motion(rows.motion[i], Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0))


@kernel
def load_velocities(rows: Rows, state: State) -> None:
    for i in bodies_of(rows):
        linear = row(state.velocity, i) if state.moves[i] else Vec(0.0, 0.0, 0.0)
        set_motion(rows.motion[i], linear, spin_of(state, i))


@kernel
def load_accelerations(rows: Rows, state: State) -> None:
    for i in bodies_of(rows):
        linear = angular = Vec(0.0, 0.0, 0.0)
        if state.moves[i]:
            linear = row(state.acceleration, i)
        if is_spinning(state, i):
            if rows.planar:
                angular = Vec(0.0, 0.0, state.inverse_inertia[i, 2, 2] * state.torque[i, 2])
            else:
                angular = angular_acceleration(state, i)
            if len(rows.inertia_change):
                angular -= inverse_inertia_times(state, i, row(rows.inertia_change, i))
        set_motion(rows.motion[i], linear, angular)


@kernel
def store_motion(
    rows: Rows, state: State, used: Indices, linear: Vectors, angular: Vectors
) -> None:
    """Hand λ to the state: as accelerations and torques, or as velocities and angular momenta."""
    for i in bodies_of(rows):
        if state.moves[i]:
            put(linear, i, linear_of(rows.motion[i]))
    if len(state.spins):
        for r in used:
            this = rows.table[r]
            for e in ends_of(this):
                end = rows.ends[e]
                if end.turns:
                    add_to(angular, end.body, as_vec(end.angular) * this.force)


@kernel
def store_impulses(rows: Rows, state: State, used: Indices) -> None:
    store_motion(rows, state, used, state.velocity, state.angular_momentum)
    for i in bodies_of(rows):
        if is_spinning(state, i):
            update_angular_velocity(state, i)
    state.fresh = False


@kernel
def moves_in_plane(rows: Rows, state: State) -> bool:
    """Whether the bodies' velocities and accelerations keep them in the x-y plane."""
    across = 1.0 * state.drive.leaves_plane
    for i in bodies_of(rows):
        across += abs(state.velocity[i, 2]) + abs(state.acceleration[i, 2])
        if is_spinning(state, i):
            q = state.orientation
            omega = state.angular_velocity
            torque = state.torque
            across += extent(Vec(q[i, 1], omega[i, 0], torque[i, 0]))
            across += extent(Vec(q[i, 2], omega[i, 1], torque[i, 1]))
            across += abs(state.inertia[i, 0, 2]) + abs(state.inertia[i, 1, 2])
    return across == 0.0
