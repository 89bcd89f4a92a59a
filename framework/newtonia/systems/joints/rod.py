"""A rod keeps its ends a fixed distance apart. With u the unit vector from b to a:

    c = length − |a − b|        ċ = −u · (vₐ − v_b)        bias = −v⊥² / |a − b|

Its λ is its tension.
"""

from newtonia.components.links import Rod
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, extent, norm
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.joint import STRAIGHT, Description, Mechanism, set_tolerance
from newtonia.systems.link_ends import centripetal_acceleration, end_velocity, locate


def describe_rod(rod: Rod) -> Description:
    return Description(STRAIGHT, length=rod.length or 0.0)


@kernel(inline=True)
def leg_of(apart: Vec, velocity: Vec) -> tuple[float, Vec, float]:
    """A straight stretch's length and direction, and the speed v⊥ of its end across it."""
    length = norm(apart)
    along = apart * (1.0 / length) if length > 0.0 else apart
    return length, along, norm(cross(velocity, along))


@kernel(inline=True)
def update_straight(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    ends, this, e = mechanism.ends, mechanism.rows.table[r], 2 * j
    (a, arm_a), (b, arm_b) = locate(ends, state, e), locate(ends, state, e + 1)
    velocity = end_velocity(ends, state, e, arm_a) - end_velocity(ends, state, e + 1, arm_b)
    inward = centripetal_acceleration(ends, state, e, arm_a)
    inward -= centripetal_acceleration(ends, state, e + 1, arm_b)
    distance, u, this.passing = leg_of(a - b, velocity)
    this.error, this.rate, this.radius = this.length - distance, -dot(u, velocity), this.length
    this.bias = -dot(u, inward) - (this.passing**2 / distance if distance > 0.0 else 0.0)
    set_gradients(mechanism.rows, state, this, (-u, cross(u, arm_a)), (u, cross(arm_b, u)))
    set_tolerance(mechanism, state, this, a, b, this.length + extent(arm_a) + extent(arm_b))
