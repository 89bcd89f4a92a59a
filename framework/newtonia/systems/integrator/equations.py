"""The whole world as one differential equation, dy/dt = f(t, y), for Runge–Kutta methods.

y = positions, velocities, (quaternion, angular momentum) of each turning body,
    dissipated energy, supplied energy
"""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.quaternions import set_orientation
from newtonia.core.numerics.vectors import cross, dot, put, row
from newtonia.core.plan.rigid_body import update_angular_velocity
from newtonia.core.plan.state import State, accelerate

SPIN_SIZE = 7


def length_of_y(state: State) -> int:
    return 2 * state.position.size + SPIN_SIZE * len(state.turning) + 2


@kernel(inline=True)
def vec_at(y: Floats, k: int) -> Vec:
    return Vec(y[k], y[k + 1], y[k + 2])


@kernel(inline=True)
def set_vec(y: Floats, k: int, v: Vec) -> None:
    y[k], y[k + 1], y[k + 2] = v.x, v.y, v.z


@kernel
def pack(state: State, y: Floats) -> None:
    n, x, v = state.position.size, state.position.flat, state.velocity.flat
    for k in range(n):
        y[k], y[n + k] = x[k], v[k]
    k = 2 * n
    for i in state.turning:
        for part in range(4):
            y[k + part] = state.orientation[i, part]
        set_vec(y, k + 4, row(state.angular_momentum, i))
        k += SPIN_SIZE
    y[k], y[k + 1] = state.dissipated, state.supplied


@kernel
def unpack(state: State, y: Floats) -> None:
    n, x, v = state.position.size, state.position.flat, state.velocity.flat
    for k in range(n):
        x[k], v[k] = y[k], y[n + k]
    k = 2 * n
    for i in state.turning:
        set_orientation(state.orientation, i, y[k], vec_at(y, k + 1))
        put(state.angular_momentum, i, vec_at(y, k + 4))
        update_angular_velocity(state, i)
        k += SPIN_SIZE
    state.dissipated, state.supplied = y[k], y[k + 1]
    state.fresh = False


@kernel
def rate(state: State, time: float, y: Floats, dy: Floats) -> None:
    """Set dy = f(time, y). This leaves the state at that trial point."""
    unpack(state, y)
    state.time = time
    accelerate(state)
    n, v, a = state.position.size, state.velocity.flat, state.acceleration.flat
    for k in range(n):
        dy[k], dy[n + k] = v[k], a[k]
    k = 2 * n
    for i in state.turning:
        # dq/dt = ½ ω q, and dL/dt = τ
        omega, w, u = row(state.angular_velocity, i), y[k], vec_at(y, k + 1)
        dy[k] = -0.5 * dot(omega, u)
        set_vec(dy, k + 1, 0.5 * (w * omega + cross(omega, u)))
        set_vec(dy, k + 4, row(state.torque, i))
        k += SPIN_SIZE
    dy[k], dy[k + 1] = state.dissipation, state.supply
