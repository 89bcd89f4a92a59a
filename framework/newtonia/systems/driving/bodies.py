"""`Driven` bodies, which follow functions of time or keep their velocities."""

import numpy as np

from newtonia.components.drives import FIXED_AND_DRIVEN, Driven
from newtonia.components.motion import Fixed
from newtonia.core.base.checks import number, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Hook, Ints, Record, Vec, call, kernel
from newtonia.core.numerics.quaternions import total_angle, turn
from newtonia.core.numerics.vectors import add_to, extent, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, copy_body
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.systems.driving.polynomials import (
    JUMP,
    SMOOTH,
    Polynomials,
    evaluate,
    join,
    steepest,
)
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.energy_change import book_energy_change

KEEPS = -1  # in place of a polynomial
ANGLE_ROUNDING = 4 * EPSILON  # of an angle that is read from a quaternion


class DrivenBodies(Record):
    polynomials: Polynomials
    rows: Ints
    position: Ints  # the first of three polynomials
    angle: Ints
    start: Checkpoint  # of the piece
    potential: Hook = Record.blank()


def add_driven_bodies(plan: Plan) -> None:
    if not len(rows := plan.rows(Driven)):
        return
    for i in plan.rows(Driven, Fixed)[:1]:
        raise SceneError(FIXED_AND_DRIVEN.format(plan.entity(i)))
    plan.handled.add(Driven)
    plan.upkeep.pin(rows)
    schedule = plan.shared(Schedule)

    def add(field: str, i: int) -> int:
        if (setting := getattr(plan.entity(i)[Driven], field)) is None:
            return KEEPS
        label = f"Driven.{field} of {plan.entity(i)}"
        return schedule.add(setting, vector if field == "position" else number, label)

    bodies = DrivenBodies(
        polynomials=schedule.polynomials,
        rows=rows,
        position=np.array([add("position", i) for i in rows]),
        angle=np.array([add("angle", i) for i in rows]),
        start=Checkpoint.sized_for(plan.state),
    )
    motion = "position", "velocity", "orientation", "angular_velocity", "angular_momentum"
    schedule.remembered.append((bodies.start, motion))
    for event, work in (("begin", begin), ("place", place), ("look", find_accelerations)):
        schedule.on(event, plan.bind(work, bodies))
    plan.later(Stage.INTEGRATION, lambda: book_work(plan, bodies))


def book_work(plan: Plan, bodies: DrivenBodies) -> None:
    """Links and contacts book their own. A driven star or charge works through its potential."""
    bodies.potential = Hook.chain(force.potential for force in plan.forces)
    if felt := [
        force.potential
        for force in plan.forces
        if force.potential and not (force.local or force.itemised)
    ]:
        book_energy_change(plan, Hook.chain(felt), bodies.rows)


@kernel
def begin(bodies: DrivenBodies, state: State, span: float) -> None:
    p = bodies.polynomials
    worst = SMOOTH
    state.drive.leaves_plane = False
    for k, i in enumerate(bodies.rows):
        measure_piece(bodies, state, k, span)
        first = bodies.position[k]
        if first != KEEPS:
            for axis in range(3):
                worst = max(
                    worst, join(p, first + axis, state.position[i, axis], state.velocity[i, axis])
                )
        if bodies.angle[k] != KEEPS:
            angle = total_angle(state.orientation, i)
            spin = state.angular_velocity[i, 2]
            p.noise[bodies.angle[k]] += ANGLE_ROUNDING
            worst = max(worst, join(p, bodies.angle[k], angle, spin))
        copy_body(bodies.start, state, i)
    before = call(bodies.potential, state) if worst == JUMP else 0.0
    place(bodies, state)
    if worst == JUMP:
        state.supplied += call(bodies.potential, state) - before
    state.drive.jolted |= worst != SMOOTH


@kernel(inline=True)
def measure_piece(bodies: DrivenBodies, state: State, k: int, span: float) -> None:
    """How fast a body can move and turn in it."""
    p = bodies.polynomials
    drive = state.drive
    i = bodies.rows[k]
    first = bodies.position[k]
    speeds = row(state.velocity, i)
    spins = row(state.angular_velocity, i)
    degree = 1
    if first != KEEPS:
        speeds = Vec(
            steepest(p, first, span), steepest(p, first + 1, span), steepest(p, first + 2, span)
        )
        degree = max(p.degree[first], p.degree[first + 1], p.degree[first + 2])
    if bodies.angle[k] != KEEPS:
        spins = Vec(0.0, 0.0, steepest(p, bodies.angle[k], span))
    drive.top_speed[i] = norm(speeds)
    drive.top_spin[i] = norm(spins)
    drive.on_parabola[i] = degree <= 2
    drive.leaves_plane |= extent(Vec(speeds.z, spins.x, spins.y)) > 0.0


@kernel
def place(bodies: DrivenBodies, state: State) -> None:
    p = bodies.polynomials
    q = state.orientation
    elapsed = state.time - bodies.polynomials.start
    for k, i in enumerate(bodies.rows):
        copy_body(state, bodies.start, i)
        if bodies.position[k] == KEEPS:
            add_to(state.position, i, elapsed * row(state.velocity, i))
        else:
            for axis in range(3):
                x, v, a = evaluate(p, bodies.position[k] + axis, state.time)
                state.position[i, axis] = x
                state.velocity[i, axis] = v
                state.drive.acceleration[i, axis] = a
        if bodies.angle[k] == KEEPS:
            turn(q, i, elapsed * row(state.angular_velocity, i))
        else:
            angle, omega, alpha = evaluate(p, bodies.angle[k], state.time)
            turn(q, i, Vec(0.0, 0.0, angle - total_angle(q, i)))
            put(state.angular_velocity, i, Vec(0.0, 0.0, omega))
            state.drive.angular_acceleration[i, 2] = alpha


@kernel
def find_accelerations(bodies: DrivenBodies, state: State) -> None:
    p = bodies.polynomials
    drive = state.drive
    for k, i in enumerate(bodies.rows):
        if bodies.position[k] != KEEPS:
            for axis in range(3):
                drive.acceleration[i, axis] = evaluate(p, bodies.position[k] + axis, state.time)[2]
        if bodies.angle[k] != KEEPS:
            drive.angular_acceleration[i, 2] = evaluate(p, bodies.angle[k], state.time)[2]
