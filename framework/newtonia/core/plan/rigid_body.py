"""A rigid body's angular momentum, kinetic energy and response to an impulse."""

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import add_to, cross, dot, put, row, transform
from newtonia.core.plan.state import State


@kernel
def inverse_inertia_times(state: State, i: int, momentum: Vec) -> Vec:
    """ω = R I⁻¹ Rᵀ L: the angular velocity that an angular momentum gives body i."""
    q = state.orientation
    return to_world(q, i, transform(state.inverse_inertia, i, to_body(q, i, momentum)))


@kernel
def inertia_times(state: State, i: int, omega: Vec) -> Vec:
    """L = R I Rᵀ ω."""
    q = state.orientation
    return to_world(q, i, transform(state.inertia, i, to_body(q, i, omega)))


@kernel(inline=True)
def update_angular_velocity(state: State, i: int) -> None:
    """Call this after changing a spinning body's angular momentum or orientation."""
    put(state.angular_velocity, i, inverse_inertia_times(state, i, row(state.angular_momentum, i)))


@kernel(inline=True)
def is_spinning(state: State, i: int) -> bool:
    return len(state.spins) > 0 and bool(state.spins[i])


@kernel
def apply_impulse(state: State, i: int, impulse: Vec, arm: Vec) -> None:
    add_to(state.velocity, i, impulse * state.inverse_mass[i])
    if is_spinning(state, i):
        add_to(state.angular_momentum, i, cross(arm, impulse))
        update_angular_velocity(state, i)
    state.fresh = False


@kernel
def kinetic_energy(state: State) -> float:
    """Σ ½ m v² + ½ L·ω."""
    total = 0.0
    for i in range(len(state.mass)):
        v = row(state.velocity, i)
        total += 0.5 * state.mass[i] * dot(v, v)
    for i in range(len(state.angular_momentum)):
        total += 0.5 * dot(row(state.angular_momentum, i), row(state.angular_velocity, i))
    return total
