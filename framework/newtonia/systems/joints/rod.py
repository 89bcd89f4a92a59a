"""A rod keeps its ends a fixed distance apart. With u the unit vector from b to a:

    c = length − |a − b|        ċ = −u · (vₐ − v_b)        bias = −v⊥² / |a − b|

Its λ is its tension.
"""

from newtonia.components.links import Rod
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, norm, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.joint import STRAIGHT, Description, Mechanism
from newtonia.systems.link_ends import end_motion


def describe_rod(rod: Rod) -> Description:
    return Description(STRAIGHT, length=rod.length or 0.0)


@kernel(inline=True)
def leg_of(apart: Vec, velocity: Vec) -> tuple[float, Vec, float]:
    """A straight stretch's length, its direction, and v⊥² / length for its end's velocity."""
    length = norm(apart)
    per_length = 1.0 / length if length > 0.0 else 0.0
    across = cross(velocity, apart * per_length)
    return length, apart * per_length, dot(across, across) * per_length


@kernel(inline=True)
def update_straight(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, unsigned(2 * j))
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, unsigned(2 * j + 1))
    this, (distance, u, swing) = mechanism.rows.table[unsigned(r)], leg_of(a - b, v_a - v_b)
    this.error, this.rate = this.length - distance, -dot(u, v_a - v_b)
    this.bias = -dot(u, inward_a - inward_b) - swing
    set_gradients(mechanism.rows, state, this, (-u, cross(u, arm_a)), (u, cross(arm_b, u)))
