"""A rigid body's angular momentum, kinetic energy and response to an impulse.

    dL/dt = τ        L = I ω        K = ½ ω · L

τ is the torque, L the angular momentum, I the inertia tensor and ω the angular velocity. In the
plane that is τ = I α. The integrator adds τ h to L, as in `twist` of `integrator/kick_drift.py`,
and ω then follows from L here.
"""

from newtonia.core.base.tolerances import IMPLICIT_TOLERANCE, MOST_IMPLICIT_PASSES
from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.numerics.quaternions import half_turn, rotate, to_body, to_world, turn
from newtonia.core.numerics.vectors import add_to, cross, dot, norm, put, row, transform
from newtonia.core.plan.state import State, is_driven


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


@kernel(inline=True)
def spin_of(state: State, i: int) -> Vec:
    """ω, or zero for a body that does not spin and for a negative i, which is no body."""
    spinning = (i >= 0 and is_spinning(state, i)) or is_driven(state, i)
    return row(state.angular_velocity, i) if spinning else Vec(0.0, 0.0, 0.0)


@kernel
def angular_acceleration(state: State, i: int) -> Vec:
    """Euler's equation: α = I⁻¹ (τ − ω × L)."""
    gyroscopic = cross(row(state.angular_velocity, i), row(state.angular_momentum, i))
    return inverse_inertia_times(state, i, row(state.torque, i) - gyroscopic)


@kernel
def turn_by_midpoint_rule(state: State, i: int, h: float) -> None:
    """Turn by h times the mean of ω before and after, in the body's frame.

    That is reversible. It also keeps the energy, since L changes at right angles to that mean.
    """
    q = state.orientation
    momentum = to_body(q, i, row(state.angular_momentum, i))
    omega = transform(state.inverse_inertia, i, momentum)
    for _ in range(MOST_IMPLICIT_PASSES):
        guess = omega
        cosine, sine = half_turn(dot(omega, omega) * h * h)
        afterwards = rotate(cosine, omega * (-h * sine), momentum)
        omega = transform(state.inverse_inertia, i, (momentum + afterwards) * 0.5)
        if norm(omega - guess) <= IMPLICIT_TOLERANCE * norm(omega):
            break
    turn(q, i, to_world(q, i, omega) * h)
    update_angular_velocity(state, i)


@kernel
def apply_impulse(state: State, i: int, impulse: Vec, arm: Vec) -> None:
    add_to(state.velocity, i, impulse * state.inverse_mass[i])
    if is_spinning(state, i):
        add_to(state.angular_momentum, i, cross(arm, impulse))
        update_angular_velocity(state, i)
    state.fresh = False


@kernel
def kinetic_energy(state: State) -> float:
    """Σ ½ m v² + ½ L·ω. Driven bodies stand outside the account, as fixed ones do."""
    total = 0.0
    for i in range(len(state.mass)):
        v = row(state.velocity, i)
        total += 0.5 * state.mass[i] * dot(v, v) if state.moves[i] else 0.0
    for i in range(len(state.angular_momentum)):
        total += 0.5 * dot(row(state.angular_momentum, i), row(state.angular_velocity, i))
    return total


class Energy(Record):
    potentials: Hook
    kinetic: float = 0.0
    potential: float = 0.0


@kernel
def find_energy(energy: Energy, state: State) -> float:
    energy.potential = call(energy.potentials, state)
    energy.kinetic = kinetic_energy(state)
    return energy.kinetic + energy.potential
