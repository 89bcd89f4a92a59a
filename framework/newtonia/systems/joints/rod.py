"""A rod keeps its ends a fixed distance apart. With u the unit vector from b to a:

    c = length − |a − b|        ċ = −u · (vₐ − v_b)        bias = −v⊥² / |a − b|

Its λ is its tension.
"""

from newtonia.components.links import Rod, ends_of
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, norm, unsigned
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.joint import (
    COORDINATE,
    LENGTH,
    STRAIGHT,
    Attachment,
    Description,
    Mechanism,
    Part,
    is_due,
)
from newtonia.systems.link_ends import end_motion


def describe_rod(_: Plan, rod: Rod) -> Description:
    length = rod.length or 0.0
    straight = Part(STRAIGHT, length=length, scale=length, factor=-1.0)
    free = straight._replace(form=COORDINATE, coordinate=LENGTH)
    return Description([Attachment(*end) for end in ends_of(rod)], [straight], free)


@kernel(inline=True)
def leg_of(apart: Vec, velocity: Vec) -> tuple[float, Vec, float]:
    """A straight stretch's length, its direction, and v⊥² / length for its end's velocity."""
    length = norm(apart)
    per_length = 1.0 / length if length > 0.0 else 0.0
    across = cross(velocity, apart * per_length)
    return length, apart * per_length, dot(across, across) * per_length


@kernel
def update_rods(mechanism: Mechanism, state: State, every: float) -> None:
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, STRAIGHT, every):
            update_rod(mechanism, state, r)


@kernel(inline=True)
def update_rod(mechanism: Mechanism, state: State, r: int) -> None:
    this = mechanism.rows.table[unsigned(r)]
    e = mechanism.joints[this.source].start
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, unsigned(e))
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, unsigned(e + 1))
    distance, u, swing = leg_of(a - b, v_a - v_b)
    this.error = this.length - distance
    this.rate = -dot(u, v_a - v_b)
    this.bias = -dot(u, inward_a - inward_b) - swing
    set_gradients(mechanism.rows, state, this, (-u, cross(u, arm_a)), (u, cross(arm_b, u)))
