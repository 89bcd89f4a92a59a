"""Friction in the impact of two balls, which does not disturb the normal impulse.

The surfaces stop slipping if static friction can make them, and else get μ times that impulse.
"""

from newtonia.core.jit import Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, cross, dot, norm, put, row
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import extent, friction
from newtonia.systems.contacts.flights.paths import Paths


class Grip(Record):
    paths: Paths
    gained: Vectors  # each row's change of angular momentum in this slice
    turned: Vectors  # and the extra turn that this makes by the slice's end

    # The impact in hand:
    normal: Vectors
    a: int = 0
    b: int = 0
    impulse: float = 0.0
    overlap: float = 0.0  # left by a pile. Both arms must still end at one point
    wobbles: bool = False  # it set a body tumbling, which parabolas cannot follow


@kernel
def surface(grip: Grip, state: State, i: int, arm: Vec) -> Vec:
    velocity = row(grip.paths.velocity, i)
    if i < 0 or not is_spinning(state, i):
        return velocity
    momentum = row(state.angular_momentum, i) + row(grip.gained, i)
    return velocity + cross(inverse_inertia_times(state, i, momentum), arm)


@kernel
def compliance(grip: Grip, state: State, i: int, lever: Vec) -> float:
    """How much a unit impulse with this moment changes the speed of the point that it acts on."""
    turning = (
        dot(lever, inverse_inertia_times(state, i, lever))
        if i >= 0 and is_spinning(state, i)
        else 0.0
    )
    return float(grip.paths.bodies.inverse_mass[i] + turning)


@kernel
def push(grip: Grip, state: State, i: int, impulse: Vec, arm: Vec, left: float) -> None:
    add_to(grip.paths.velocity, i, impulse * grip.paths.bodies.inverse_mass[i])
    if i >= 0 and is_spinning(state, i):
        add_to(grip.gained, i, cross(arm, impulse))
        add_to(grip.turned, i, inverse_inertia_times(state, i, cross(arm, impulse)) * left)
        momentum = row(state.angular_momentum, i) + row(grip.gained, i)
        omega = inverse_inertia_times(state, i, momentum)
        grip.wobbles |= extent(cross(omega, momentum)) > 1e-13 * dot(omega, momentum)


@kernel
def rub(grip: Grip, state: State, left: float) -> float:
    """Apply the friction of an impact, with this time left in the slice. Gives the energy lost."""
    bodies, a, b, normal = grip.paths.bodies, grip.a, grip.b, row(grip.normal, 0)
    arm_a, arm_b = -bodies.radius[a] * normal, (bodies.radius[b] - grip.overlap) * normal
    slip = surface(grip, state, a, arm_a) - surface(grip, state, b, arm_b)
    slip -= dot(slip, normal) * normal
    speed = norm(slip)
    if speed <= bodies.noise:
        return 0.0
    along = slip / speed
    give = compliance(grip, state, a, cross(arm_a, along))
    give += compliance(grip, state, b, cross(arm_b, along))
    kinetic, static = friction(bodies, a, b)
    impulse = speed / give if speed <= give * static * grip.impulse else kinetic * grip.impulse
    push(grip, state, a, -impulse * along, arm_a, left)
    push(grip, state, b, impulse * along, arm_b, left)
    return impulse * (speed - 0.5 * give * impulse)


@kernel
def settle_spins(grip: Grip, state: State, keep: float) -> None:
    """Hand the changes of spin to the state, or drop them if `keep` is zero."""
    for i in grip.paths.bodies.movers:
        if extent(row(grip.gained, i)) + extent(row(grip.turned, i)) > 0.0:
            if keep:
                add_to(state.angular_momentum, i, row(grip.gained, i))
                turn(state.orientation, i, row(grip.turned, i))
                update_angular_velocity(state, i)
            put(grip.gained, i, Vec(0.0, 0.0, 0.0))
            put(grip.turned, i, Vec(0.0, 0.0, 0.0))
    grip.wobbles = False
