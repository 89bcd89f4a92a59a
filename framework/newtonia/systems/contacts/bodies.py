"""What the contact kernels know of each body and wall, and the rules that they all share."""

import math

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.tolerances import (
    LOWEST_BOUNCE,
    LOWEST_ELASTIC_BOUNCE,
    ROUNDING,
    SKIN,
    TOUCH,
)

RESTITUTION, KINETIC, STATIC = range(3)  # the columns of `Bodies.material`


class Bodies(Record):
    """The walls follow the rows in each array, so that a negative index names a wall."""

    movers: Ints  # the rows that a contact can move or turn
    mobile: Flags
    inverse_mass: Floats  # a test particle counts as a unit mass
    radius: Floats  # zero for a point, an outline or a wall
    bound: Floats  # the radius of a sphere that holds the body
    size: Floats  # half its least width; infinite for a wall
    material: Vectors  # NaN where none is stated
    bounce: Floats  # the restitution of the system that makes this body or wall solid

    wall_normal: Vectors  # into the room; these two arrays hold the walls alone
    wall_offset: Floats  # normal · x on the wall

    first: Ints  # a body's corners are those from first[i] up to first[i + 1]
    corner: Vectors  # in the body frame, anticlockwise
    face: Vectors  # the outward normal of the edge from this corner to the next
    half_depth: Floats  # an outline reaches so far along its own z, perhaps without end

    rough: bool  # the world has a Friction, whose settings follow
    kinetic: float
    static: float
    rolling: float

    noise: float = 0.0  # a speed that is only rounding, in the scene as it now moves


@kernel(inline=True)
def is_outline(bodies: Bodies, i: int) -> bool:
    return i >= 0 and bool(bodies.first[i + 1] > bodies.first[i])


@kernel(inline=True)
def extent(v: Vec) -> float:
    """Roughly the length, with no root to take."""
    return abs(v.x) + abs(v.y) + abs(v.z)


@kernel
def room_of(bodies: Bodies) -> tuple[Vec, Vec]:
    """The least and the greatest corner of the space between the walls."""
    left = bottom = back = -math.inf
    right = top = front = math.inf
    for wall in range(len(bodies.wall_offset)):
        n, offset = row(bodies.wall_normal, wall), bodies.wall_offset[wall]
        left, right = offset if n.x > 0 else left, -offset if n.x < 0 else right
        bottom, top = offset if n.y > 0 else bottom, -offset if n.y < 0 else top
        back, front = offset if n.z > 0 else back, -offset if n.z < 0 else front
    return Vec(left, bottom, back), Vec(right, top, front)


@kernel(inline=True)
def clearance(room: tuple[Vec, Vec], place: Vec) -> float:
    """The distance to the nearest wall, which spares most of a crowd a look at each."""
    low, high = place - room[0], room[1] - place
    return min(min(min(low.x, high.x), min(low.y, high.y)), min(low.z, high.z))


@kernel(inline=True)
def gap_tolerance(bodies: Bodies, state: State, a: int, b: int, place: Vec) -> float:
    """Two bodies near this place touch if their gap is no larger."""
    rounding = ROUNDING * (extent(place) + bodies.bound[a] + bodies.bound[b])
    return float(TOUCH * min(bodies.size[a], bodies.size[b]) + rounding + bodies.noise * state.dt)


@kernel(inline=True)
def radius_against(bodies: Bodies, a: int, b: int) -> float:
    """The radius of the ball or point a, when it meets b."""
    return float(bodies.radius[a] or (SKIN * bodies.bound[b] if is_outline(bodies, b) else 0.0))


@kernel(inline=True)
def restitution(bodies: Bodies, a: int, b: int) -> float:
    first, second = bodies.material[a, RESTITUTION], bodies.material[b, RESTITUTION]
    if math.isnan(first):
        return float(bodies.bounce[b] if math.isnan(second) else second)
    return float(first if math.isnan(second) else min(first, second))


@kernel(inline=True)
def blend(first: float, second: float, default: float) -> float:
    if math.isnan(first):
        return default if math.isnan(second) else second
    return first if math.isnan(second) else math.sqrt(first * second)


@kernel(inline=True)
def friction(bodies: Bodies, a: int, b: int) -> tuple[float, float]:
    """The kinetic and the static coefficient."""
    if not bodies.rough:
        return 0.0, 0.0
    material = bodies.material
    kinetic = blend(material[a, KINETIC], material[b, KINETIC], bodies.kinetic)
    static = blend(material[a, STATIC], material[b, STATIC], bodies.static)
    return min(kinetic, static), static


@kernel(inline=True)
def rolling_radius(bodies: Bodies, a: int, b: int) -> float:
    """The lever of rolling resistance: the ball's radius, or the reduced radius of two."""
    first, second = bodies.radius[a], bodies.radius[b]
    return float(first * second / (first + second) if first and second else first + second)


@kernel(inline=True)
def comes_to_rest(rate: float, pull: float, tolerance: float, bounce: float) -> bool:
    """Whether touching bodies that part at this rate, and are pulled together, stay so."""
    lowest = LOWEST_ELASTIC_BOUNCE if bounce == 1.0 else LOWEST_BOUNCE
    return pull > 0.0 and rate * rate <= 2.0 * pull * lowest * tolerance


@kernel(inline=True)
def time_to_close(gap: float, rate: float, acceleration: float) -> float:
    """The first t ≥ 0 at which gap + rate t + ½ acceleration t² falls through zero, if ever."""
    discriminant = rate * rate - 2.0 * acceleration * gap
    if discriminant < 0.0 or (rate >= 0.0 and acceleration >= 0.0):
        return math.inf
    # Of the two ways to write the root, take the one that subtracts nothing.
    root = math.sqrt(discriminant)
    return 2.0 * gap / (root - rate) if rate < 0.0 else (rate + root) / -acceleration
