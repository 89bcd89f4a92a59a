"""The law of `WallBounce`: a wall is a plane that never moves, with the room on one side.

With n its normal into the room, every point x of a body keeps

    n · x − offset ≥ 0

That is the gap in the law of `collision.py`. The wall's mass is infinite, so a smooth ball that
strikes it leaves with v − (1 + e) (v · n) n, where e is the coefficient of restitution. This file
measures the gap, and the bounce is `whole_impulse` in that one.
"""

import math

from newtonia.core.jit import Floats, Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import dot, row


class Walls(Record):
    """Each is named by a negative index, which counts from the end."""

    normal: Vectors = Record.blank()
    offset: Floats = Record.blank()


@kernel(inline=True)
def height_above(walls: Walls, wall: int, point: Vec) -> float:
    return float(dot(row(walls.normal, wall), point) - walls.offset[wall])


@kernel(inline=True)
def wall_feature(walls: Walls, wall: int) -> tuple[Vec, Vec, bool]:
    """The wall as a face for contact points: a point on it, its normal, and that it is flat."""
    normal = row(walls.normal, wall)
    return walls.offset[wall] * normal, normal, True


@kernel
def room_of(walls: Walls) -> tuple[Vec, Vec]:
    """The least and the greatest corner of the space between the walls."""
    low = Vec(
        side_of(walls, Vec(1.0, 0.0, 0.0)),
        side_of(walls, Vec(0.0, 1.0, 0.0)),
        side_of(walls, Vec(0.0, 0.0, 1.0)),
    )
    high = Vec(
        side_of(walls, Vec(-1.0, 0.0, 0.0)),
        side_of(walls, Vec(0.0, -1.0, 0.0)),
        side_of(walls, Vec(0.0, 0.0, -1.0)),
    )
    return low, -high


@kernel
def side_of(walls: Walls, normal: Vec) -> float:
    """The offset of the wall with this normal. With none, the room has no end there."""
    for wall in range(len(walls.offset)):
        if dot(row(walls.normal, wall), normal) > 0.0:
            return float(walls.offset[wall])
    return -math.inf


@kernel(inline=True)
def clearance(room: tuple[Vec, Vec], place: Vec) -> float:
    """The distance to the nearest wall, which spares most of a crowd a look at each."""
    low = place - room[0]
    high = room[1] - place
    return min(min(min(low.x, high.x), min(low.y, high.y)), min(low.z, high.z))


@kernel(inline=True)
def narrowest(walls: Walls) -> float:
    """Of the gaps between opposite walls, which follow each other."""
    width = math.inf
    for k in range(1, len(walls.offset)):
        if dot(row(walls.normal, k - 1), row(walls.normal, k)) < 0.0:
            width = min(width, -walls.offset[k] - walls.offset[k - 1])
    return width
