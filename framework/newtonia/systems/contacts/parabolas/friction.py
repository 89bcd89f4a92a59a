"""Friction in the impact of two balls, which does not disturb the normal impulse."""

from newtonia.core.jit import Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, cross, dot, extent, norm, put, row
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import Rows, bodies_of
from newtonia.systems.constraints.tolerances import SPEED_NOISE
from newtonia.systems.contacts.parabolas.paths import Paths, motion_at
from newtonia.systems.laws.friction import coefficient, coefficients, coulomb_friction


class Spins(Record):
    rows: Rows
    paths: Paths
    gained: Vectors  # each body's change of angular momentum in this span
    turned: Vectors  # and the extra turn that this makes by the span's end

    # The current impact:
    normal: Vectors
    a: int = 0
    b: int = 0
    now: float = 0.0
    impulse: float = 0.0
    wobbles: bool = False  # it set a body tumbling, which parabolas cannot follow


@kernel
def surface_velocity(spins: Spins, state: State, i: int, arm: Vec) -> Vec:
    velocity = motion_at(spins.paths, i, spins.now)[1]
    if i < 0 or not is_spinning(state, i):
        return velocity
    momentum = row(state.angular_momentum, i) + row(spins.gained, i)
    return velocity + cross(inverse_inertia_times(state, i, momentum), arm)


@kernel
def inverse_effective_mass(spins: Spins, state: State, i: int, lever: Vec) -> float:
    spinning = i >= 0 and is_spinning(state, i)
    turning = dot(lever, inverse_inertia_times(state, i, lever)) if spinning else 0.0
    return float(spins.paths.inverse_mass[i] + turning)


@kernel
def push(spins: Spins, state: State, i: int, impulse: Vec, arm: Vec, left: float) -> None:
    add_to(spins.paths.velocity, i, impulse * spins.paths.inverse_mass[i])
    if i >= 0 and is_spinning(state, i):
        add_to(spins.gained, i, cross(arm, impulse))
        add_to(spins.turned, i, inverse_inertia_times(state, i, cross(arm, impulse)) * left)
        momentum = row(state.angular_momentum, i) + row(spins.gained, i)
        omega = inverse_inertia_times(state, i, momentum)
        spins.wobbles |= extent(cross(omega, momentum)) > SPEED_NOISE * dot(omega, momentum)


@kernel
def apply_friction(spins: Spins, state: State, left: float) -> float:
    """For an impact with this time left in the span. Gives the energy lost."""
    radius = spins.paths.colliders.radius
    a = spins.a
    b = spins.b
    normal = row(spins.normal, 0)
    arm_a = -radius[a] * normal
    arm_b = radius[b] * normal
    slip = surface_velocity(spins, state, a, arm_a) - surface_velocity(spins, state, b, arm_b)
    slip -= dot(slip, normal) * normal
    speed = norm(slip)
    if speed <= spins.paths.noise:
        return 0.0
    along = slip / speed
    weight = inverse_effective_mass(spins, state, a, cross(arm_a, along))
    weight += inverse_effective_mass(spins, state, b, cross(arm_b, along))
    kinetic, static = coefficients(spins.paths.materials, a, b)
    mu = coefficient(speed / weight > static * spins.impulse, static, kinetic)
    impulse = coulomb_friction(speed / weight, mu * spins.impulse)
    push(spins, state, a, -impulse * along, arm_a, left)
    push(spins, state, b, impulse * along, arm_b, left)
    return float(impulse * (speed - 0.5 * weight * impulse))


@kernel
def store_spins(spins: Spins, state: State, keep: float) -> None:
    """Hand the changes of spin to the state, or drop them if `keep` is zero."""
    for i in bodies_of(spins.rows):
        if extent(row(spins.gained, i)) + extent(row(spins.turned, i)) > 0.0:
            if keep:
                add_to(state.angular_momentum, i, row(spins.gained, i))
                turn(state.orientation, i, row(spins.turned, i))
                update_angular_velocity(state, i)
            put(spins.gained, i, Vec(0.0, 0.0, 0.0))
            put(spins.turned, i, Vec(0.0, 0.0, 0.0))
    spins.wobbles = False
