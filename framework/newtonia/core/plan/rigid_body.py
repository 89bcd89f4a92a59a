"""The kinematics of a rigid body, shared by every stage that pushes or turns one.

An orientation is a unit quaternion q = (w, u). It turns a vector v into v + 2u × (u × v + w v).
"""

import math

from newtonia.core.jit import Quaternions, Vec, kernel
from newtonia.core.numerics.vectors import add_to, cross, dot, put, row, transform
from newtonia.core.plan.state import State


@kernel(inline=True)
def rotate(w: float, u: Vec, v: Vec) -> Vec:
    return v + 2.0 * cross(u, cross(u, v) + w * v)


@kernel(inline=True)
def to_world(q: Quaternions, i: int, v: Vec) -> Vec:
    return rotate(q[i, 0], Vec(q[i, 1], q[i, 2], q[i, 3]), v)


@kernel(inline=True)
def to_body(q: Quaternions, i: int, v: Vec) -> Vec:
    return rotate(-q[i, 0], Vec(q[i, 1], q[i, 2], q[i, 3]), v)


@kernel(inline=True)
def set_orientation(q: Quaternions, i: int, w: float, u: Vec) -> None:
    size = math.sqrt(w * w + dot(u, u))
    q[i, 0], q[i, 1], q[i, 2], q[i, 3] = w / size, u.x / size, u.y / size, u.z / size


@kernel(inline=True)
def half_turn(square: float) -> tuple[float, float]:
    """cos(θ/2) and sin(θ/2)/θ, given θ². Most turns are so small that a short series is exact."""
    if square < 1e-3:
        cosine = 1.0 - square * (1 / 8 - square * (1 / 384 - square * (1 / 46080)))
        return cosine, 0.5 - square * (1 / 48 - square * (1 / 3840 - square * (1 / 645120)))
    angle = math.sqrt(square)
    return math.cos(angle / 2), math.sin(angle / 2) / angle


@kernel
def turn(q: Quaternions, i: int, rotation: Vec) -> None:
    """Turn body i about a world axis, by the angle that is the length of `rotation`."""
    square = dot(rotation, rotation)
    if square > 0.0:
        c, sine = half_turn(square)
        s, w, u = sine * rotation, q[i, 0], Vec(q[i, 1], q[i, 2], q[i, 3])
        set_orientation(q, i, c * w - dot(s, u), c * u + w * s + cross(s, u))


@kernel
def over_inertia(state: State, i: int, momentum: Vec) -> Vec:
    """ω = R I⁻¹ Rᵀ L: the angular velocity that an angular momentum gives body i."""
    q = state.orientation
    return to_world(q, i, transform(state.inverse_inertia, i, to_body(q, i, momentum)))


@kernel
def times_inertia(state: State, i: int, omega: Vec) -> Vec:
    """L = R I Rᵀ ω."""
    q = state.orientation
    return to_world(q, i, transform(state.inertia, i, to_body(q, i, omega)))


@kernel(inline=True)
def update_angular_velocity(state: State, i: int) -> None:
    """Call this after changing a spinning body's angular momentum or orientation."""
    put(state.angular_velocity, i, over_inertia(state, i, row(state.angular_momentum, i)))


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
