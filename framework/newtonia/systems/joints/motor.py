"""A motor drives a link's coordinate: as a row with a moving target, or as a plain effort."""

import numpy as np

from newtonia.components.drives import Motor, setting_of
from newtonia.components.links import Link
from newtonia.core.base.checks import number
from newtonia.core.base.errors import Fault, SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Ints, Record, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import EQUALITY, FRICTION, ONE_SIDED
from newtonia.systems.driving.feedback import add_feedback, reads_world
from newtonia.systems.driving.polynomials import JUMP, SMOOTH, evaluate, join
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.joints.coordinates import measure_joint, target_of
from newtonia.systems.joints.guide import without_rows
from newtonia.systems.joints.joint import (
    ANGLE,
    EFFORT,
    LENGTH,
    NONE,
    POSITION,
    SPEED,
    Description,
    Joint,
    Mechanism,
    is_broken,
)
from newtonia.systems.joints.tolerances import CATCH_UP_STEPS, MISPLACED, ROUNDING

DRIVES = {"position": POSITION, "speed": SPEED, "torque": EFFORT, "force": EFFORT}

ELSEWHERE = (
    "The Motor of {a} has a position that is not where its link is, and cannot get there in no "
    "time. A position must begin at the link's angle, distance or length, and never jump. Give the "
    "Motor a `limit`, and it will travel there instead."
)
USED_UP = "The Motor of {a} has drawn its link in to no length at all. Stop it before then."


def add_motor(
    plan: Plan, entity: Entity, link: Link, found: Description, owner: int
) -> Description:
    motor = entity[Motor]
    free = found.free
    assert free is not None
    name, setting = setting_of(motor)
    kind = type(link).__name__
    if name in ("torque", "force") and (name == "torque") != (free.coordinate == ANGLE):
        other = "force" if name == "torque" else "torque"
        raise SceneError(
            f"A Motor drives a {kind} with a {other}, not a {name}. Give it `{other}=`."
        )
    label = f"Motor.{name} of {entity}"
    if DRIVES[name] == EFFORT and reads_world(plan, setting):
        row = add_feedback(plan, setting, label)
    else:
        row = plan.shared(Schedule).add(setting, number, label)
    part = free._replace(drive=DRIVES[name], polynomial=row, bound=motor.limit or 0.0)
    others = found.parts
    if free.coordinate == LENGTH:  # it takes the place of the length that was fixed
        memory = plan.track(type(link), "length", np.array([plan.row(entity)]), np.array([owner]))
        rest = free.target - link.length if free.kind == ONE_SIDED else 0.0  # type: ignore[attr-defined]
        part = part._replace(memory=int(memory[0]), target=rest)
        others = others[1:]
    if part.drive == EFFORT:
        part = without_rows(part)
    elif part.kind == EQUALITY:
        holonomic = part.drive == POSITION and not motor.limit
        part = part._replace(kind=FRICTION if motor.limit else EQUALITY, holonomic=holonomic)
    return found._replace(parts=[part, *others])


class Motors(Record):
    mechanism: Mechanism
    joints: Ints
    entities: Ints  # the row of each


@kernel
def begin_piece(motors: Motors, state: State, span: float) -> None:
    """See how each function of time follows on from the motion."""
    mechanism = motors.mechanism
    p = motors.mechanism.polynomials
    for j, entity in zip(motors.joints, motors.entities):  # noqa: B905
        joint = mechanism.joints[j]
        if joint.drive == EFFORT or is_broken(joint, state):
            continue
        k = joint.polynomial
        q, rate = present_motion(mechanism, state, joint)
        joint.catch_up = joint.slipped = 0.0
        if joint.drive == SPEED:
            follows = join(p, k, rate, evaluate(p, k, state.time)[1])
        else:
            p.noise[k] += ROUNDING * (abs(q) + 1.0 * (joint.coordinate == ANGLE))
            follows = join(p, k, q, rate)
            lag = p.coefficients[k, 0] - q
            if follows == JUMP and joint.bound:
                joint.catch_up = lag / (CATCH_UP_STEPS * state.dt)
            elif follows == JUMP and abs(lag) > MISPLACED * scale_of(mechanism, state, joint, q):
                state.culprit = entity
                raise Fault(ELSEWHERE)
        state.drive.jolted |= follows != SMOOTH and not joint.bound and joint.kind == EQUALITY
        if joint.memory != NONE and not joint.bound:
            require_length_left(mechanism, state, joint, span, entity)


@kernel(inline=True)
def present_motion(mechanism: Mechanism, state: State, joint: Joint) -> tuple[float, float]:
    """What the motor sets, as it now is. A rope may be slack, so its own length counts."""
    q, rate, _ = measure_joint(mechanism, state, joint)
    return state.memory[joint.memory] if joint.kind == ONE_SIDED else q, rate


@kernel(inline=True)
def scale_of(mechanism: Mechanism, state: State, joint: Joint, q: float) -> float:
    """A radian; or the lengths in the scene, and the way that the motor goes in a step."""
    way = abs(evaluate(mechanism.polynomials, joint.polynomial, state.time)[1]) * state.dt
    return 1.0 if joint.coordinate == ANGLE else abs(q) + state.length + way


@kernel(inline=True)
def require_length_left(
    mechanism: Mechanism, state: State, joint: Joint, span: float, entity: int
) -> None:
    now = state.time
    state.time = state.time + span
    length = target_of(mechanism, state, joint)[0] - joint.target
    state.time = now
    if length <= 0.0:
        state.culprit = entity
        raise Fault(USED_UP)


@kernel
def finish_piece(motors: Motors, state: State) -> None:
    """Note the length that each rod or rope now has."""
    for j in motors.joints:
        joint = motors.mechanism.joints[j]
        if joint.memory != NONE:
            length = measure_joint(motors.mechanism, state, joint)[0]
            if joint.kind == ONE_SIDED and joint.drive != EFFORT:
                wound = target_of(motors.mechanism, state, joint)[0]
                length = max(length, wound) if joint.bound else wound
            state.memory[joint.memory] = length - joint.target
        joint.catch_up = joint.slipped = 0.0
