"""Rotations as unit quaternions, for kernels.

The quaternion q = (w, u) turns a vector v into v + 2u × (u × v + w v).

A quaternion forgets whole turns, so each body also sums up its angular velocity: ∫ ω dt in its own
frame, which counts the turns of any hinge, and ∫ ω_z dt, which counts those of its angle about z.
An angle is always found from the quaternion. The sums only say how many times 2π to add.
"""

import math

from newtonia.core.jit import Orientations, Vec, kernel
from newtonia.core.numerics.vectors import cross, dot

# Where the sums stand, after (w, x, y, z).
TURNED = 4
ABOUT_Z = 7
COLUMNS = 8


@kernel(inline=True)
def rotate(w: float, u: Vec, v: Vec) -> Vec:
    return v + 2.0 * cross(u, cross(u, v) + w * v)


@kernel(inline=True)
def to_world(q: Orientations, i: int, v: Vec) -> Vec:
    return rotate(q[i, 0], Vec(q[i, 1], q[i, 2], q[i, 3]), v)


@kernel(inline=True)
def to_body(q: Orientations, i: int, v: Vec) -> Vec:
    return rotate(-q[i, 0], Vec(q[i, 1], q[i, 2], q[i, 3]), v)


@kernel(inline=True)
def set_orientation(q: Orientations, i: int, w: float, u: Vec) -> None:
    size = math.sqrt(w * w + dot(u, u))
    q[i, 0] = w / size
    q[i, 1] = u.x / size
    q[i, 2] = u.y / size
    q[i, 3] = u.z / size


@kernel(inline=True)
def half_turn(square: float) -> tuple[float, float]:
    """cos(θ/2) and sin(θ/2)/θ, given θ². Most turns are so small that a short series is exact."""
    if square < 1e-3:
        cosine = 1.0 - square * (1 / 8 - square * (1 / 384 - square * (1 / 46080)))
        return cosine, 0.5 - square * (1 / 48 - square * (1 / 3840 - square * (1 / 645120)))
    angle = math.sqrt(square)
    return math.cos(angle / 2), math.sin(angle / 2) / angle


@kernel
def turn(q: Orientations, i: int, rotation: Vec) -> None:
    """Turn body i about a world axis, by the angle that is the length of `rotation`."""
    square = dot(rotation, rotation)
    if square > 0.0:
        c, sine = half_turn(square)
        s = sine * rotation
        w = q[i, 0]
        u = Vec(q[i, 1], q[i, 2], q[i, 3])
        set_orientation(q, i, c * w - dot(s, u), c * u + w * s + cross(s, u))
        if rotation.x == rotation.y == u.x == u.y == 0.0:
            q[i, TURNED + 2] += rotation.z
            q[i, ABOUT_Z] += rotation.z
        else:
            count_turns(q, i, to_body(q, i, rotation), rotation.z)


@kernel
def count_turns(q: Orientations, i: int, in_body: Vec, about_z: float) -> None:
    """Add a turn that a tilted body has just made. Its angle about z only roughly follows ω_z."""
    q[i, TURNED] += in_body.x
    q[i, TURNED + 1] += in_body.y
    q[i, TURNED + 2] += in_body.z
    q[i, ABOUT_Z] += about_z
    q[i, ABOUT_Z] = total_angle(q, i)


@kernel(inline=True)
def turned(q: Orientations, i: int) -> Vec:
    return Vec(q[i, TURNED], q[i, TURNED + 1], q[i, TURNED + 2])


@kernel(inline=True)
def unwrap(angle: float, near: float) -> float:
    """The angle, with as many whole turns added as bring it nearest to another."""
    return angle + math.tau * math.floor((near - angle) / math.tau + 0.5)


@kernel
def total_angle(q: Orientations, i: int) -> float:
    x_axis = to_world(q, i, Vec(1.0, 0.0, 0.0))
    return unwrap(math.atan2(x_axis.y, x_axis.x), q[i, ABOUT_Z])
