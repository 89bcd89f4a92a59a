"""How a feature's gap and slip change as its two bodies move.

With u the velocity of a's surface over b's at the contact, and n the normal:

    gap′ = n · u        gap″ = n · u′ + n′ · u
"""

from typing import NamedTuple

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, norm, row
from newtonia.core.plan.rigid_body import inverse_inertia_times, is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, gap_tolerance
from newtonia.systems.contacts.geometry.features import Features, direction, locate


class Touch(NamedTuple):
    a: int
    b: int
    gap: float
    tolerance: float
    rate: float  # gap′
    normal: Vec
    arm_a: Vec  # from each centre to the contact
    arm_b: Vec
    slip: Vec  # u
    swing: Vec  # n′
    drift: Vec  # the part of u′ that comes from velocities
    sliding: float  # the speed at which the sphere passes over b
    bend: float  # one over the radius of its path around b


@kernel(inline=True)
def spin_of(state: State, i: int) -> Vec:
    return (
        row(state.angular_velocity, i) if i >= 0 and is_spinning(state, i) else Vec(0.0, 0.0, 0.0)
    )


@kernel
def touch(bodies: Bodies, state: State, features: Features, k: int) -> Touch:
    a, b, radius = features.who[k, 0], features.who[k, 1], features.radius[k]
    gap, normal, point = locate(bodies, state, features, k)
    to_centre = direction(bodies, state, a, row(features.corner, k))
    arm_a, arm_b, relative = to_centre - radius * normal, Vec(0.0, 0.0, 0.0), row(state.velocity, a)
    if b >= 0:
        arm_b = row(state.position, a) - row(state.position, b) + arm_a
        relative -= row(state.velocity, b)
    spin_a, spin_b = spin_of(state, a), spin_of(state, b)
    slip = relative + cross(spin_a, arm_a) - cross(spin_b, arm_b)

    passing = relative + cross(spin_a, to_centre) - cross(spin_b, arm_b + radius * normal)
    passing -= dot(passing, normal) * normal
    swing, bend = cross(spin_b, normal), 0.0
    if not features.flat[k]:
        straight = direction(bodies, state, b, row(features.axis, k))
        bend = 1.0 / max(gap + radius + bodies.radius[b], 1e-3 * (radius + bodies.radius[b]))
        swing += bend * (passing - dot(passing, straight) * straight)
    over_a = (
        cross(spin_a, to_centre) - radius * swing
    )  # how the contact moves, seen from a's centre
    drift = cross(spin_a, over_a) - cross(spin_b, over_a + relative)
    tolerance, rate = gap_tolerance(bodies, state, a, b, point), dot(slip, normal)
    return Touch(
        a, b, gap, tolerance, rate, normal, arm_a, arm_b, slip, swing, drift, norm(passing), bend
    )


@kernel
def accelerations_of(state: State, i: int) -> tuple[Vec, Vec]:
    """Linear and angular: α = I⁻¹ (τ − ω × L)."""
    linear = angular = Vec(0.0, 0.0, 0.0)
    if i >= 0 and state.moves[i]:
        linear = row(state.acceleration, i)
    if i >= 0 and is_spinning(state, i):
        gyroscopic = cross(row(state.angular_velocity, i), row(state.angular_momentum, i))
        angular = inverse_inertia_times(state, i, row(state.torque, i) - gyroscopic)
    return linear, angular


@kernel
def gap_acceleration(state: State, at: Touch) -> float:
    """gap″, under the accelerations that the state now holds."""
    linear_a, angular_a = accelerations_of(state, at.a)
    linear_b, angular_b = accelerations_of(state, at.b)
    change = linear_a - linear_b + cross(angular_a, at.arm_a) - cross(angular_b, at.arm_b)
    return dot(at.normal, change + at.drift) + dot(at.swing, at.slip)


@kernel(inline=True)
def is_approaching(bodies: Bodies, at: Touch) -> bool:
    """Bodies that only brush past each other seem to approach, but never overlap."""
    return bool(at.rate < -bodies.noise - at.sliding * (4.0 * at.tolerance * at.bend) ** 0.5)
