"""The bodies' kicks and drifts in a sub-step, under applied forces that change linearly in time."""

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, extent, put, row
from newtonia.core.plan.rigid_body import (
    inertia_times,
    inverse_inertia_times,
    is_spinning,
    turn_by_midpoint_rule,
    update_angular_velocity,
)
from newtonia.core.plan.state import State
from newtonia.systems.constraints.motion import angular_of, linear_of, load_velocities, set_motion
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.substeps.solver import Substeps


@kernel
def load_bodies(sub: Substeps, state: State) -> None:
    rows = sub.rows
    load_velocities(rows, state)
    for i in bodies_of(rows):
        motion, sub.angle[i] = rows.motion[i], 0.0
        motion.inverse_mass = rows.inverse_mass[i]
        motion.inverse_moment = state.inverse_inertia[i, 2, 2] if is_spinning(state, i) else 0.0


@kernel
def kick(sub: Substeps, state: State, h: float, phase: float) -> None:
    """`phase` runs from −1 at the start of the span to 1 at its end."""
    rows, has_torques = sub.rows, len(state.torque) > 0 and not sub.direct.parabolas
    for i in bodies_of(rows):
        motion = rows.motion[i]
        gain = h * (row(state.acceleration, i) + phase * row(sub.growth, i))
        motion.x, motion.y, motion.z = motion.x + gain.x, motion.y + gain.y, motion.z + gain.z
        if has_torques and extent(row(state.torque, i)) > 0.0 and state.spins[i]:
            spin = angular_of(motion) + h * inverse_inertia_times(state, i, row(state.torque, i))
            set_motion(motion, linear_of(motion), spin)


@kernel
def drift(sub: Substeps, state: State, h: float) -> None:
    """Packed contacts never look at the state again, so their bodies are turned only at the end."""
    rows = sub.rows
    for i in bodies_of(rows):
        motion = rows.motion[i]
        add_to(state.position, i, h * linear_of(motion))
        if sub.is_packed and not rows.jointed[i]:
            sub.angle[i] += h * motion.about_z
            continue
        store_velocity(sub, state, i)
        if is_spinning(state, i) and rows.planar:
            turn(state.orientation, i, h * angular_of(motion))
        elif is_spinning(state, i):
            turn_by_midpoint_rule(state, i, h)
            set_motion(motion, linear_of(motion), row(state.angular_velocity, i))


@kernel(inline=True)
def store_velocity(sub: Substeps, state: State, i: int) -> None:
    motion = sub.rows.motion[i]
    if state.moves[i]:
        put(state.velocity, i, linear_of(motion))
    if is_spinning(state, i) and sub.rows.planar:
        state.angular_velocity[i, 2] = motion.about_z
        state.angular_momentum[i, 2] = state.inertia[i, 2, 2] * motion.about_z
    elif is_spinning(state, i):
        gained = angular_of(motion) - row(state.angular_velocity, i)
        add_to(state.angular_momentum, i, inertia_times(state, i, gained))
        update_angular_velocity(state, i)


@kernel
def store_bodies(sub: Substeps, state: State) -> None:
    for i in bodies_of(sub.rows):
        store_velocity(sub, state, i)
        if sub.angle[i]:
            turn(state.orientation, i, Vec(0.0, 0.0, sub.angle[i]))
            sub.angle[i] = 0.0
    state.fresh = False
