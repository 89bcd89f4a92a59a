"""A hinge is a pivot whose bodies also keep one axis n in common. Its coordinate is their angle:

θ̇ = n · (ωₐ − ω_b)
"""

import math

from newtonia.components.drives import Driven
from newtonia.components.joints import Hinge
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import turned, unwrap
from newtonia.core.numerics.vectors import as_vec, cross, dot
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.joints.alignment import alignment, attachments_of
from newtonia.systems.joints.bodies import can_turn, lever_of
from newtonia.systems.joints.guide import fittings
from newtonia.systems.joints.joint import (
    ANGLE,
    COORDINATE,
    Description,
    Mechanism,
    Part,
    axis_of,
    note_gradient,
)
from newtonia.systems.joints.pivot import BALL_JOINT
from newtonia.systems.link_ends import FIXED_POINT


def describe_hinge(plan: Plan, hinge: Hinge) -> Description:
    attachments = attachments_of(hinge)
    bodies = [end for end in (hinge.a, hinge.b) if end]
    if not any(can_turn(body) or Driven in body for body in bodies):
        plan.warnings.append(
            f"{hinge.a} cannot turn about its Hinge. Give it an Inertia, and do not make it Fixed."
        )
    lever = lever_of(attachments)
    free = Part(COORDINATE, coordinate=ANGLE, scale=lever, factor=lever)
    parts = [BALL_JOINT, *alignment(attachments, rows=2), *fittings(hinge, free)]
    return Description(attachments, parts, free)


@kernel(inline=True)
def turns_about(mechanism: Mechanism, state: State, e: int, k: int) -> float:
    """∫ ω dt about an attachment's axis k, since spawn."""
    i = mechanism.ends.body[e]
    attachment = mechanism.attachments[e]
    made = (
        0.0 if i == FIXED_POINT else dot(as_vec(attachment.axes[k]), turned(state.orientation, i))
    )
    return float(made - attachment.turns)


@kernel
def measure_angle(mechanism: Mechanism, state: State, e: int) -> tuple[float, float, float]:
    spoke = axis_of(mechanism, state, e, 0)
    n = axis_of(mechanism, state, e + 1, 2)
    u = axis_of(mechanism, state, e + 1, 0)
    v = axis_of(mechanism, state, e + 1, 1)
    roughly = turns_about(mechanism, state, e, 2) - turns_about(mechanism, state, e + 1, 2)
    spin_a = spin_of(state, mechanism.ends.body[e])
    spin_b = spin_of(state, mechanism.ends.body[e + 1])
    note_gradient(mechanism, e, Vec(0.0, 0.0, 0.0), n)
    note_gradient(mechanism, e + 1, Vec(0.0, 0.0, 0.0), -n)
    angle = unwrap(math.atan2(dot(spoke, v), dot(spoke, u)), roughly)
    return angle, dot(n, spin_a - spin_b), dot(cross(spin_b, n), spin_a)
