"""Rotations as unit quaternions, for kernels.

The quaternion q = (w, u) turns a vector v into v + 2u × (u × v + w v).
"""

import math

from newtonia.core.jit import Quaternions, Vec, kernel
from newtonia.core.numerics.vectors import cross, dot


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
