"""Each body's shape, and the walls, as the kernels of collision see them."""

import math

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, kernel
from newtonia.core.numerics.vectors import extent
from newtonia.systems.collision.pieces import Pieces, is_line, is_thin
from newtonia.systems.collision.tolerances import ROUNDING, TOUCH
from newtonia.systems.laws.wall_bounce import Walls


class Colliders(Record):
    """The walls follow the bodies in each array, so that a negative index names a wall."""

    movers: Ints = Record.blank()  # the bodies that a contact can move or turn
    mobile: Flags = Record.blank()
    radius: Floats = Record.blank()  # zero for all but a ball
    bound: Floats = Record.blank()  # the radius of a sphere that holds the body
    size: Floats = Record.blank()  # half its least width; infinite for a wall

    walls: Walls = Record.blank()
    rolling_radius: Floats = Record.blank()  # of a ball or a cylinder

    # A non-spherical shape is made of the pieces from first[i] up to first[i + 1].
    first: Ints = Record.blank()
    pieces: Pieces = Record.blank()
    most_turn: Floats = Record.blank()  # beyond this angle, some other corner may have come round
    is_track: Flags = Record.blank()  # a Polyline or a Curve

    skin: float = 0.0  # one for all, so that two Segments that meet leave no step
    uncertainty: float = 0.0  # in a gap, from the rounding in the speeds of the current island


@kernel(inline=True)
def is_non_spherical(colliders: Colliders, i: int) -> bool:
    return i >= 0 and bool(colliders.first[i + 1] > colliders.first[i])


@kernel(inline=True)
def half_depth_of(colliders: Colliders, i: int) -> float:
    if not is_non_spherical(colliders, i):
        return 0.0
    return float(colliders.pieces.table[colliders.first[i]].half_depth)


@kernel(inline=True)
def gap_tolerance(colliders: Colliders, a: int, b: int, place: Vec) -> float:
    """Two bodies near this place touch if their gap is no larger."""
    rounding = ROUNDING * (extent(place) + colliders.bound[a] + colliders.bound[b])
    return float(
        TOUCH * min(colliders.size[a], colliders.size[b]) + rounding + colliders.uncertainty
    )


@kernel(inline=True)
def smaller_size(colliders: Colliders, a: int, b: int) -> float:
    """The length against which an overlap is judged. A point has none of its own."""
    return float(min(colliders.size[a] or math.inf, colliders.size[b] or math.inf))


@kernel(inline=True)
def radius_against(colliders: Colliders, a: int, b: int) -> float:
    """The radius of the ball or point a, when it meets b."""
    return float(colliders.radius[a] or (colliders.skin if is_non_spherical(colliders, b) else 0.0))


@kernel(inline=True)
def is_sheet(colliders: Colliders, i: int, flat: bool) -> bool:
    """Whether it has no inside. A plate has one for what meets it as a plane figure."""
    if not is_non_spherical(colliders, i):
        return bool(colliders.size[i] == 0.0)
    piece = colliders.pieces.table[colliders.first[i]]
    return is_line(piece) if flat else is_thin(piece)


@kernel(inline=True)
def are_sheets(colliders: Colliders, a: int, b: int, flat: bool) -> bool:
    """Then only the side that each is on keeps them apart."""
    return is_sheet(colliders, a, flat) and is_sheet(colliders, b, flat)
