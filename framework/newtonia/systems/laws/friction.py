"""The law of `Friction`, which is Coulomb's:

    at rest    |F| ≤ μₛ N, and F is whatever stops a slip
    sliding    |F| = μₖ N, against the slip

N is the normal force, and μₛ and μₖ are the static and the kinetic coefficient. Three more follow:

- A face that spins is braked by the torque μ N r̄. r̄ is the mean distance of its area from the
  centre, which is ⅔ R for a disc.
- Rolling is resisted by a torque of at most c R N, where R is the radius and c is `rolling`. So is
  a ball's spin about the normal, with `spinning` for c.
- A rope on a post loses dT = μ T dθ of its tension T as it bends through dθ.
"""

import math

from newtonia.core.base.tolerances import FAINT
from newtonia.core.jit import Vec, Vectors, kernel
from newtonia.core.jit.lanes import Lanes, smaller
from newtonia.core.numerics.vectors import cross, dot, norm, row
from newtonia.systems.laws.materials import KINETIC, STATIC, Materials

# The mean distance from the centre, over that of the corners or the rim:
SPREAD_OF_DISC = 2 / 3
SPREAD_OF_LINE = 1 / 2


@kernel(inline=True)
def coefficients(materials: Materials, a: int, b: int) -> tuple[float, float]:
    """The kinetic and the static coefficient between two bodies."""
    if not materials.rough:
        return 0.0, 0.0
    stated = materials.stated
    kinetic = blend(stated[a, KINETIC], stated[b, KINETIC], materials.kinetic)
    static = blend(stated[a, STATIC], stated[b, STATIC], materials.static)
    return min(kinetic, static), static


@kernel(inline=True)
def blend(first: float, second: float, default: float) -> float:
    """The geometric mean of what is stated."""
    if math.isnan(first):
        return default if math.isnan(second) else second
    return first if math.isnan(second) else math.sqrt(first * second)


@kernel(inline=True)
def coefficient(slips: bool, static: float, kinetic: float) -> float:
    """μ"""
    return kinetic if slips else static


@kernel(inline=True)
def coulomb_friction(needed: Lanes, bound: Lanes) -> Lanes:
    """|F| = min(the force that would stop the slip, μ N).

    `Lanes` is several contacts at once: read it as a float.
    """
    return smaller(needed, bound)


@kernel(inline=True)
def rolling_lever(first: float, second: float) -> float:
    """R for rolling: the radius of the round body, or the reduced radius of two."""
    return first * second / (first + second) if first and second else first + second


@kernel(inline=True)
def capstan_share(coefficient: float, bend: float) -> float:
    """The most that (T₂ − T₁) / (T₂ + T₁) can be, since T₂ ≤ T₁ exp(μ θ)."""
    return math.tanh(coefficient * bend / 2)


@kernel
def spread_of_polygon(corners: Vectors, count: int, normal: Vec) -> float:
    """The mean distance of a convex face's area from its centre, over that of its corners.

    The corners are given from that centre, in any order.
    """
    area = 0.0
    moment = 0.0
    reach = 0.0
    for k in range(count):
        corner = row(corners, k)
        following = next_corner(corners, count, corner, normal)
        wedge = dot(normal, cross(corner, following)) / 2
        if wedge > 0.0:
            area += wedge
            moment += wedge * mean_distance_in_triangle(corner, following)
        reach += norm(corner) / count
    return moment / (area * reach) if area > 0.0 else SPREAD_OF_LINE


@kernel
def next_corner(corners: Vectors, count: int, corner: Vec, normal: Vec) -> Vec:
    """Going anticlockwise."""
    following = corner
    least = math.inf
    for k in range(count):
        other = row(corners, k)
        left = dot(normal, cross(corner, other))
        if left > FAINT * dot(corner, corner):
            turn = -dot(corner, other) / left  # −cot θ rises with θ
            if turn < least:
                least = turn
                following = other
    return following


@kernel
def mean_distance_in_triangle(p: Vec, q: Vec) -> float:
    """From the corner at the origin: ⅔ of the mean of √(d² + s²) along the far side."""
    length = norm(q - p)
    d = norm(cross(p, q)) / length
    start = dot(p, q - p) / length
    stop = start + length
    ends = stop * norm(q) - start * norm(p)
    middle = d * d * (math.asinh(stop / d) - math.asinh(start / d))
    return (ends + middle) / (3.0 * length)
