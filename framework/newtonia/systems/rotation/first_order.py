"""Two first-order methods of rotation, kept to show what goes wrong, and an energy correction.

"euler"     ω' = ω + h I⁻¹ (τ − ω × I ω)    Both L and the energy drift.
"momentum"  L' = L + h τ,  ω = R I⁻¹ Rᵀ L'   L is exact, but the energy climbs.

Each also turns the body by the true rotation ω h.
"""

from newtonia.core.jit import Hook, Ints, Record, Vec, Vectors, call, kernel
from newtonia.core.numerics.quaternions import to_body, to_world, turn
from newtonia.core.numerics.vectors import add_to, copy_into, cross, dot, norm, put, row, transform
from newtonia.core.plan.rigid_body import inverse_inertia_times, update_angular_velocity
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.rotation.tolerances import ENERGY_ROUNDING, MOST_CORRECTIONS


class Scheme(Record):
    move: Hook
    rows: Ints
    torqued: bool
    torque: Vectors  # at the start of the step
    keeps_momentum: bool
    correct_energy: bool


@kernel
def advance(scheme: Scheme, state: State, h: float) -> None:
    if scheme.torqued:
        accelerate(state)
        copy_into(scheme.torque, state.torque)
    call(scheme.move, state, h)
    for i in scheme.rows:
        twist = row(scheme.torque, i) * h
        momentum = row(state.angular_momentum, i) + twist
        energy = 0.5 * dot(momentum, inverse_inertia_times(state, i, momentum))
        if scheme.keeps_momentum:
            momentum_step(state, i, twist, h)
        else:
            euler_step(state, i, twist, h)
        if scheme.correct_energy:
            restore_energy(state, i, energy)
    state.fresh = False


@kernel
def euler_step(state: State, i: int, twist: Vec, h: float) -> None:
    omega = row(state.angular_velocity, i)
    momentum = row(state.angular_momentum, i)
    q = state.orientation
    next_omega = omega + inverse_inertia_times(state, i, twist - cross(omega, momentum) * h)
    in_body = to_body(q, i, next_omega)  # Euler's equation is written in the body frame
    turn(q, i, omega * h)
    put(state.angular_momentum, i, to_world(q, i, transform(state.inertia, i, in_body)))
    update_angular_velocity(state, i)


@kernel
def momentum_step(state: State, i: int, twist: Vec, h: float) -> None:
    add_to(state.angular_momentum, i, twist)
    turn(state.orientation, i, inverse_inertia_times(state, i, row(state.angular_momentum, i)) * h)
    update_angular_velocity(state, i)


@kernel
def restore_energy(state: State, i: int, energy: float) -> None:
    """A small turn θ about L × ω changes the energy by −θ |L × ω|, and leaves L alone."""
    momentum = row(state.angular_momentum, i)
    for _ in range(MOST_CORRECTIONS):
        omega = row(state.angular_velocity, i)
        axis = cross(momentum, omega)
        excess = 0.5 * dot(momentum, omega) - energy
        if abs(excess) <= ENERGY_ROUNDING * energy or norm(axis) == 0.0:
            return
        # As L and ω come into line the slope vanishes, so never turn by more than lies between.
        between = norm(axis) / (norm(momentum) * norm(omega))
        angle = max(-between, min(between, excess / norm(axis)))
        turn(state.orientation, i, axis * (angle / norm(axis)))
        update_angular_velocity(state, i)
