"""The contact points of a smooth curve, one bend at a time.

A sphere can touch it wherever its distance from the curve has a minimum, and at an end or a corner.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.curves import frame_at, nearest_parameter
from newtonia.core.numerics.vectors import cross, dot, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, line
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.curved import add_traced, curve_at
from newtonia.systems.collision.manifold import (
    Point,
    add_point,
    direction,
    local_place,
    measure_last,
    place,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.pieces import Piece
from newtonia.systems.collision.riding import distance_to_chord
from newtonia.systems.collision.tolerances import LEAST_LOOK, SKIN


@kernel(inline=True)
def is_end(colliders: Colliders, bend: Piece, end: int) -> bool:
    """Whether the smooth curve stops at the bend's start (0) or finish (1)."""
    section = colliders.pieces.curves.sections[bend.section]
    return bool(not section.loops and (bend.high == section.span if end else bend.low == 0.0))


@kernel
def past_ends(colliders: Colliders, bend: Piece, p: Vec) -> tuple[float, float]:
    """How far a point in the curve's frame lies before the bend's start, and beyond its finish."""
    start, tangent, _ = frame_at(colliders.pieces.curves, bend.section, bend.low)
    finish, last_tangent, _ = frame_at(colliders.pieces.curves, bend.section, bend.high)
    return dot(start - p, tangent), dot(p - finish, last_tangent)


@kernel
def foot_on(colliders: Colliders, bend: Piece, p: Vec, margin: float) -> float:
    """The parameter at which this bend is nearest to a point, or NaN if that is at no minimum."""
    before, beyond = past_ends(colliders, bend, p)
    starts = before <= margin if is_end(colliders, bend, 0) else before < 0.0
    if not (starts and beyond <= (margin if is_end(colliders, bend, 1) else 0.0)):
        return math.nan
    guess = bend.low + (bend.high - bend.low) * (
        before / (before + beyond) if before + beyond else 0.5
    )
    return nearest_parameter(
        colliders.pieces.curves, bend.section, p, min(bend.high, max(bend.low, guess))
    )


@kernel
def side_of(colliders: Colliders, state: State, b: int, on_b: Arc, p: Vec) -> Vec:
    """The normal on a point's side. One right on the curve is on top, or else inside the bend."""
    up = direction(colliders, state, b, Vec(0.0, 0.0, 1.0))
    n = cross(up, on_b.tangent)
    lift = n.y if abs(n.y) > SKIN else math.copysign(1.0, dot(n, on_b.bend))
    return n if dot(n, p - on_b.at) + math.copysign(0.1 * colliders.skin, lift) >= 0.0 else -n


@kernel
def add_on_bend(
    narrow: NarrowPhase, state: State, on_a: Arc, radius: float, u: float, n: Vec, which: int
) -> Point:
    """A feature of a against b's curve, near the parameter u and on the side n."""
    colliders = narrow.colliders
    points = narrow.points
    section = colliders.pieces.table[narrow.piece_b].section
    trace = add_traced(
        points, state, narrow.a, on_a, narrow.b, curve_at(colliders, state, narrow.b, section, u), n
    )
    trace.other_section = section
    trace.other_u = u
    points.table[points.count - 1].radius = radius
    return measure_last(points, state, which, narrow.piece_a, narrow.piece_b)


@kernel
def limit_travel(narrow: NarrowPhase, bend: Piece, p: Vec, reach: float) -> None:
    """A new minimum of the distance is born no nearer to a bend than its radius of curvature."""
    colliders = narrow.colliders
    away = 0.8 * distance_to_chord(colliders.pieces, bend, p) - reach
    least = max(0.25 * colliders.size[narrow.a], LEAST_LOOK**2 * colliders.size[narrow.b])
    share = 0.5 if narrow.within == math.inf else 0.05  # in a pile the normal may stand still
    narrow.clear = min(narrow.clear, max(max(away, share * (bend.radius - reach)), least))
    narrow.sharpest = max(narrow.sharpest, 1.0 / max(bend.radius - reach, least))


@kernel
def add_sphere(narrow: NarrowPhase, state: State, radius: float) -> None:
    """The hook `NarrowPhase.spheres_on_bends`."""
    add_sphere_at(narrow, state, Vec(0.0, 0.0, 0.0), radius, 0)


@kernel
def add_sphere_at(narrow: NarrowPhase, state: State, own: Vec, radius: float, which: int) -> None:
    """Its centre is at `own` in the frame of a."""
    colliders = narrow.colliders
    points = narrow.points
    a = narrow.a
    b = narrow.b
    bend = colliders.pieces.table[narrow.piece_b]
    centre = place(colliders, state, a, own)
    zero = Vec(0.0, 0.0, 0.0)
    p = local_place(colliders, state, b, centre)
    margin = 8.0 * narrow.tolerance
    narrow.piece_a = -1
    limit_travel(narrow, bend, p, radius)
    u = foot_on(colliders, bend, p, margin)
    if not math.isnan(u):
        n = side_of(colliders, state, b, curve_at(colliders, state, b, bend.section, u), centre)
        add_on_bend(narrow, state, line(centre, zero), radius, u, n, which)
    for end in range(2):
        if is_end(colliders, bend, end) and past_ends(colliders, bend, p)[end] > margin:
            u = bend.high if end else bend.low
            corner = row(colliders.pieces.corner, bend.start + end)
            add_point(points, a, own, radius, b, (corner, Vec(0.0, 0.0, 1.0), False))
            measure_last(points, state, which + 1 + end, -1, narrow.piece_b)
            # The tangent beyond the end is sure to close before the curve itself can.
            n = side_of(colliders, state, b, curve_at(colliders, state, b, bend.section, u), centre)
            gap = add_on_bend(narrow, state, line(centre, zero), radius, u, n, which).gap
            if gap <= margin or narrow.within < math.inf:
                points.count -= 1
