"""The selected bodies as one differential equation, dy/dt = f(t, y), for Runge–Kutta methods.

y = positions, velocities, (orientation, angular momentum) of each turning body,
    the quantities of any `Rate`, dissipated energy, supplied energy
"""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.quaternions import (
    ABOUT_Z,
    COLUMNS,
    TURNED,
    count_turns,
    set_orientation,
    to_body,
    to_world,
)
from newtonia.core.numerics.vectors import copy_into, cross, dot, put, row, transform, unsigned
from newtonia.core.plan.rigid_body import update_angular_velocity
from newtonia.core.plan.state import State, accelerate, selected_rows, turning_rows

SLENDER = 1e3  # roughly, the greatest moment of inertia over the least
# Where L begins in a body's part of y, and ends.
MOMENTUM = COLUMNS
SPIN_SIZE = COLUMNS + 3


def room_for_y(state: State) -> int:
    """In a roomy world, any row may come to hold such a body."""
    if not state.is_roomy:
        return length_of_y(state)
    can_turn = len(state.spins) > 0 and bool((state.spins & (state.twisted | state.torqued)).any())
    return (6 + SPIN_SIZE * can_turn) * len(state.ids) + len(state.quantities) + 2


def length_of_y(state: State) -> int:
    """For the whole world, with every body that the integrator may come to turn."""
    turning = (state.spins & state.twisted & ~state.torqued).sum() if len(state.spins) else 0
    spins = SPIN_SIZE * (len(state.turning) + int(turning))
    return 6 * len(state.selected) + spins + len(state.quantities) + 2


@kernel(inline=True)
def selected_length(state: State) -> int:
    return 6 * state.selected_count + SPIN_SIZE * state.turning_count + len(state.quantities) + 2


@kernel(inline=True)
def vec_at(y: Floats, k: int) -> Vec:
    return Vec(y[unsigned(k)], y[unsigned(k + 1)], y[unsigned(k + 2)])


@kernel(inline=True)
def set_vec(y: Floats, k: int, v: Vec) -> None:
    y[unsigned(k)] = v.x
    y[unsigned(k + 1)] = v.y
    y[unsigned(k + 2)] = v.z


@kernel(inline=True)
def is_slender(state: State, i: int) -> bool:
    """Then the least error in L, as seen from the world, would set it spinning about its length.
    So y holds its L in its own frame."""
    moments = inverses = 0.0
    for axis in range(3):
        moments += state.inertia[i, axis, axis]
        inverses += state.inverse_inertia[i, axis, axis]
    return bool(moments * inverses > SLENDER and state.twisted[i])


@kernel
def pack(state: State, y: Floats) -> None:
    n = 3 * state.selected_count
    x = state.position
    v = state.velocity
    for k, i in enumerate(selected_rows(state)):
        set_vec(y, 3 * k, row(x, unsigned(i)))
        set_vec(y, n + 3 * k, row(v, unsigned(i)))
    k = 2 * n
    for i in turning_rows(state):
        if state.orientation[i, 1] or state.orientation[i, 2]:
            count_turns(state.orientation, i, Vec(0.0, 0.0, 0.0), 0.0)
        for part in range(COLUMNS):
            y[k + part] = state.orientation[i, part]
        momentum = row(state.angular_momentum, i)
        if is_slender(state, i):
            momentum = to_body(state.orientation, i, momentum)
        set_vec(y, k + MOMENTUM, momentum)
        k += SPIN_SIZE
    copy_into(y[k:], state.quantities)
    k += len(state.quantities)
    y[k] = state.dissipated
    y[k + 1] = state.supplied


@kernel
def unpack(state: State, y: Floats) -> None:
    n = 3 * state.selected_count
    x = state.position
    v = state.velocity
    for k, i in enumerate(selected_rows(state)):
        put(x, unsigned(i), vec_at(y, 3 * k))
        put(v, unsigned(i), vec_at(y, n + 3 * k))
    k = 2 * n
    for i in turning_rows(state):
        set_orientation(state.orientation, i, y[k], vec_at(y, k + 1))
        for part in range(TURNED, COLUMNS):
            state.orientation[i, part] = y[k + part]
        momentum = vec_at(y, k + MOMENTUM)
        if is_slender(state, i):
            omega = transform(state.inverse_inertia, i, momentum)
            put(state.angular_velocity, i, to_world(state.orientation, i, omega))
            put(state.angular_momentum, i, to_world(state.orientation, i, momentum))
        else:
            put(state.angular_momentum, i, momentum)
            update_angular_velocity(state, i)
        k += SPIN_SIZE
    copy_into(state.quantities, y[k : k + len(state.quantities)])
    k += len(state.quantities)
    state.dissipated = y[k]
    state.supplied = y[k + 1]
    state.fresh = False


@kernel
def rate(state: State, time: float, y: Floats, dy: Floats) -> None:
    """Set dy = f(time, y). This leaves the state at that trial point."""
    unpack(state, y)
    state.time = time
    accelerate(state)
    n = 3 * state.selected_count
    v = state.velocity
    a = state.acceleration
    for k, i in enumerate(selected_rows(state)):
        set_vec(dy, 3 * k, row(v, unsigned(i)))
        set_vec(dy, n + 3 * k, row(a, unsigned(i)))
    k = 2 * n
    for i in turning_rows(state):
        # dq/dt = ½ ω q, and dL/dt = τ
        omega = row(state.angular_velocity, i)
        w = y[k]
        u = vec_at(y, k + 1)
        dy[k] = -0.5 * dot(omega, u)
        set_vec(dy, k + 1, 0.5 * (w * omega + cross(omega, u)))
        own_omega = to_body(state.orientation, i, omega)
        torque = row(state.torque, i)
        set_vec(dy, k + TURNED, own_omega)
        dy[k + ABOUT_Z] = omega.z
        if is_slender(state, i):  # Euler's equations
            torque = to_body(state.orientation, i, torque) - cross(
                own_omega, vec_at(y, k + MOMENTUM)
            )
        set_vec(dy, k + MOMENTUM, torque)
        k += SPIN_SIZE
    copy_into(dy[k:], state.quantity_rates)
    k += len(state.quantities)
    dy[k] = state.dissipation
    dy[k + 1] = state.supply
