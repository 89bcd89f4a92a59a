"""The bodies' kicks and drifts in a sub-step, under applied forces that change linearly in time."""

from newtonia.core.jit import Vec, kernel, reserve
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, extent, put, row, unsigned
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
from newtonia.systems.constraints.substeps.planar import complete_planar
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
def load_packed(sub: Substeps, state: State) -> None:
    rows, count = sub.rows, len(state.ids) + 1 + sub.surface_count
    reserve(rows, "motion", count)
    reserve(sub, "drifted", count)
    reserve(sub, "pushed", count)
    for k in range(len(state.ids), count):  # a step that failed may have left a NaN here
        rows.motion[k].x = rows.motion[k].y = rows.motion[k].about_z = 0.0
    for i in bodies_of(rows):
        motion, pushed = rows.motion[unsigned(i)], sub.pushed[unsigned(i)]
        pushed.x, pushed.y, pushed.about_z = -motion.x, -motion.y, -motion.about_z
        pushed.inverse_mass = motion.inverse_mass
    complete_planar(sub.pushed, sub.packed)


@kernel(inline=True)
def set_aside(sub: Substeps, sign: float) -> None:
    """Called with 1 before the joints push and with −1 after, it keeps that out of `pushed`."""
    for i in bodies_of(sub.rows) if sub.is_packed and sub.rows.count else sub.rows.bodies[:0]:
        if sub.rows.jointed[i]:
            motion, pushed = sub.rows.motion[i], sub.pushed[i]
            pushed.x, pushed.y = pushed.x + sign * motion.x, pushed.y + sign * motion.y
            pushed.about_z += sign * motion.about_z


@kernel
def kick(sub: Substeps, state: State, share: float, phase: float) -> None:
    """For this share of a sub-step. `phase` runs from −1 to 1 over the span."""
    rows, has_torques = sub.rows, len(state.torque) > 0 and not sub.direct.parabolas
    h, sub.unbooked_share = share * sub.h, share
    for body in bodies_of(rows):
        i = unsigned(body)
        motion = rows.motion[i]
        gain = h * (row(state.acceleration, i) + phase * row(sub.growth, i))
        if sub.is_packed:
            pushed = sub.pushed[i]
            x, y = share * (pushed.x + motion.x) + gain.x, share * (pushed.y + motion.y) + gain.y
            spin_z = share * (pushed.about_z + motion.about_z)
            spin_z += h * motion.inverse_moment * state.torque[i, 2] if has_torques else 0.0
            motion.x, motion.y, motion.about_z = motion.x + x, motion.y + y, motion.about_z + spin_z
            pushed.x, pushed.y, pushed.about_z = pushed.x - x, pushed.y - y, pushed.about_z - spin_z
            continue
        motion.x, motion.y, motion.z = motion.x + gain.x, motion.y + gain.y, motion.z + gain.z
        if has_torques and extent(row(state.torque, i)) > 0.0 and state.spins[i]:
            spin = angular_of(motion) + h * inverse_inertia_times(state, i, row(state.torque, i))
            set_motion(motion, linear_of(motion), spin)


@kernel
def drift(sub: Substeps, state: State, h: float) -> None:
    """Packed contacts never look at the state again, so their bodies are turned only at the end."""
    rows, sub.unbooked = sub.rows, h
    for k in range(len(state.ids) + 1, len(state.ids) + 1 + sub.surface_count):
        sub.drifted[k].x, sub.drifted[k].y = rows.motion[k].x, rows.motion[k].y
    for body in bodies_of(rows):
        i = unsigned(body)
        motion = rows.motion[i]
        add_to(state.position, i, h * linear_of(motion))
        if sub.is_packed:
            drifted = sub.drifted[i]
            drifted.x, drifted.y, drifted.about_z = motion.x, motion.y, motion.about_z
            if not rows.jointed[i]:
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
