"""Rows on a joint's coordinate q: an angle, a distance or a length.

    c = factor × (q − target)

A stop and a rope are one-sided rows of this form, and a motor's target moves. Dry friction and a
motor with a limit are friction rows, whose λ is bounded by a constant.
"""

from newtonia.core.jit import kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import FRICTION, ONE_SIDED, Row
from newtonia.systems.driving.polynomials import evaluate, integral
from newtonia.systems.joints.capstan import update_capstan
from newtonia.systems.joints.hinge import measure_angle
from newtonia.systems.joints.joint import (
    ANGLE,
    COORDINATE,
    DISTANCE,
    LENGTH,
    NONE,
    POSITION,
    UNDRIVEN,
    Joint,
    Mechanism,
    is_broken,
    is_due,
    set_noted_gradients,
)
from newtonia.systems.joints.pulleys import (
    follow_wheels,
    has_pulleys,
    measure_length,
    note_stretches,
    rim_rounding,
)
from newtonia.systems.joints.slider import measure_along


@kernel
def measure(
    mechanism: Mechanism, state: State, coordinate: int, start: int, stop: int
) -> tuple[float, float, float]:
    """q, q̇ and the bias q̈ − ∇q · a. The gradient is noted in the attachments."""
    if coordinate == ANGLE:
        return measure_angle(mechanism, state, start)
    if coordinate == DISTANCE:
        return measure_along(mechanism, state, start, 0)
    return measure_length(mechanism, state, start, stop)


@kernel(inline=True)
def measure_joint(mechanism: Mechanism, state: State, joint: Joint) -> tuple[float, float, float]:
    return measure(mechanism, state, joint.coordinate, joint.start, joint.stop)


@kernel
def target_of(mechanism: Mechanism, state: State, joint: Joint) -> tuple[float, float, float]:
    """The target, its rate and its acceleration. For a motor on a length, `joint.target` is what
    the link's other parts add to that."""
    if joint.drive == UNDRIVEN:
        return joint.target, 0.0, 0.0
    p = mechanism.polynomials
    k = joint.polynomial
    f, slope, bend = evaluate(p, k, state.time)
    if joint.drive == POSITION and not joint.bound:
        return joint.target + f, slope, bend
    gone = f - p.coefficients[k, 0]
    speed = slope
    gain = bend
    if joint.drive != POSITION:
        gone = integral(p, k, state.time)
        speed = f
        gain = slope
    gone += joint.catch_up * (state.time - p.start) + joint.slipped
    start = 0.0 if joint.memory == NONE else state.memory[joint.memory]
    return joint.target + start + gone, speed + joint.catch_up, gain


@kernel
def update_coordinates(mechanism: Mechanism, state: State, every: float) -> None:
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, COORDINATE, every):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            q, rate, bias = measure_joint(mechanism, state, joint)
            target, speed, gain = target_of(mechanism, state, joint)
            holonomic = joint.holonomic and this.kind != FRICTION
            this.error = joint.factor * (q - target) if holonomic else 0.0
            this.rate = joint.factor * (rate - speed)
            this.bias = joint.factor * (bias - gain)
            joint.known_rate = -joint.factor * speed
            joint.magnitude = abs(joint.factor * target) if holonomic else 0.0
            if joint.coordinate == LENGTH:
                joint.magnitude += rim_rounding(mechanism, state, joint)
            set_noted_gradients(mechanism, state, this, joint.factor)
            if this.row_count > 1:
                update_capstan(mechanism, state, r)


@kernel
def set_laws(mechanism: Mechanism, state: State) -> None:
    """When the rows have been listed."""
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, COORDINATE, 1.0):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            this.restitution = joint.restitution
            if this.kind == FRICTION:
                set_bounds(this, 0.0, joint.bound / abs(joint.factor))
            elif joint.bound and this.error <= this.tolerance:
                engage_winch(joint, this)
            this.is_motor = joint.drive != UNDRIVEN and this.kind != ONE_SIDED
            if has_pulleys(mechanism, joint):
                note_stretches(mechanism, state, joint)


@kernel(inline=True)
def set_bounds(this: Row, centre: float, bound: float) -> None:
    """A bounded force has no time to act in an impact."""
    this.width = 1
    this.resists_impacts = False
    this.centre = centre
    this.static = bound
    this.kinetic = bound


@kernel(inline=True)
def engage_winch(joint: Joint, this: Row) -> None:
    """While its rope is taut, a winch with a limit is a friction row between none and that."""
    joint.slipped += max(0.0, -this.error)
    this.kind = FRICTION
    this.error = 0.0
    set_bounds(this, joint.bound / 2, joint.bound / 2)


@kernel
def follow_ropes(mechanism: Mechanism, state: State) -> None:
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        joint = mechanism.joints[j]
        if has_pulleys(mechanism, joint) and not is_broken(joint, state):
            follow_wheels(mechanism, state, joint)
