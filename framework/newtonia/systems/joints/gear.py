"""A gear ties the coordinates of two hinges or sliders: ċ = q̇_b − ratio × q̇ₐ."""

from newtonia.components.joints import Gear, Hinge, guide_on
from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import as_vec
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.joints.alignment import attachments_of
from newtonia.systems.joints.bodies import lever_of
from newtonia.systems.joints.coordinates import measure
from newtonia.systems.joints.joint import (
    ANGLE,
    DISTANCE,
    GEAR,
    Description,
    Mechanism,
    Part,
    is_due,
    note_gradient,
    set_noted_gradients,
)


def describe_gear(_: Plan, gear: Gear) -> Description:
    guides = guide_on(gear.a), guide_on(gear.b)
    on_a, on_b = map(attachments_of, guides)
    first, second = (ANGLE if isinstance(guide, Hinge) else DISTANCE for guide in guides)
    lever_a = lever_of(on_a) if first == ANGLE else 1.0
    lever_b = lever_of(on_b) if second == ANGLE else 1.0
    factor = 1 / max(1 / lever_b, abs(gear.ratio) / lever_a)
    part = Part(GEAR, stop=4, coordinate=first, second=second, ratio=gear.ratio, factor=factor)
    return Description(on_a + on_b, [part._replace(holonomic=False)])


@kernel
def update_gears(mechanism: Mechanism, state: State, every: float) -> None:
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, GEAR, every):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            e = joint.start
            ratio = joint.ratio
            _, rate_a, bias_a = measure(mechanism, state, joint.coordinate, e, e + 2)
            _, rate_b, bias_b = measure(mechanism, state, joint.second, e + 2, e + 4)
            for k in range(e, e + 2):
                noted = mechanism.attachments[k]
                linear = as_vec(noted.linear)
                angular = as_vec(noted.angular)
                note_gradient(mechanism, k, -ratio * linear, -ratio * angular)
            this.rate = joint.factor * (rate_b - ratio * rate_a)
            this.bias = joint.factor * (bias_b - ratio * bias_a)
            set_noted_gradients(mechanism, state, this, joint.factor)
