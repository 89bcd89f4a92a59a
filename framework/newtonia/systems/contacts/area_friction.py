"""Friction over the area of a face, for the direct solver.

A face bears its load at its corners, but its area lies nearer to the centre of pressure than those
do. So each corner's friction acts at a point that is drawn in towards that centre. The force and
its line of action stay as they were, and the torque against a spin becomes that of the whole area.
"""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.quaternions import to_body
from newtonia.core.numerics.vectors import as_vec, assign, cross, norm
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import gap_tolerance, is_non_spherical, smaller_size
from newtonia.systems.collision.faces import end_of_pieces, spread_of_face
from newtonia.systems.collision.manifold import Point, Points
from newtonia.systems.collision.tolerances import PARALLEL, RECENTRE
from newtonia.systems.laws.friction import SPREAD_OF_LINE


@kernel
def draw_friction_in(points: Points, state: State, loads: Floats, fewest: int) -> bool:
    """Set each point's `inward`, from these normal forces. A negative one stands for a point that
    does not touch, and a face needs the `fewest` that do. Gives whether any has changed."""
    changed = False
    first = 0
    while first < points.count:
        stop = end_of_pieces(points, first)
        if stop - first > 1:
            changed |= draw_pieces_in(points, state, first, loads[first:stop], fewest)
        first = stop
    return changed


@kernel
def draw_pieces_in(points: Points, state: State, first: int, loads: Floats, fewest: int) -> bool:
    changed = False
    spread_of_area = 0.0
    for point in points.table[first : first + len(loads)]:
        touching, centre = centre_of_pressure(points, first, loads, point)
        if touching < fewest:
            continue
        if touching > 2 and not spread_of_area:
            spread_of_area = spread_of_face(points, first, len(loads))
        spread = spread_of_area if touching > 2 else SPREAD_OF_LINE
        inward = (1.0 - spread) * (centre - as_vec(point.place))
        if is_non_spherical(points.colliders, point.a):
            inward = to_body(state.orientation, point.a, inward)
        size = smaller_size(points.colliders, point.a, point.b)
        changed |= norm(inward - as_vec(point.inward)) > RECENTRE * size
        assign(point.inward, inward)
    return bool(changed)


@kernel
def centre_of_pressure(points: Points, first: int, loads: Floats, point: Point) -> tuple[int, Vec]:
    """Of the face that this point lies in, and at how many points that touches.

    Two corners that stand on a curve have different normals, and nothing touches between them.
    """
    colliders = points.colliders
    tolerance = gap_tolerance(colliders, point.a, point.b, as_vec(point.place))
    flush = tolerance / (PARALLEL * smaller_size(colliders, point.a, point.b))
    touching = 0
    total = 0.0
    middle = Vec(0.0, 0.0, 0.0)
    moment = Vec(0.0, 0.0, 0.0)
    for k, load in enumerate(loads):
        other = points.table[first + k]
        if load >= 0.0 and norm(cross(as_vec(other.normal), as_vec(point.normal))) <= flush:
            touching += 1
            total += load
            middle += as_vec(other.place)
            moment += load * as_vec(other.place)
    return touching, moment / total if total > 0.0 else middle / float(max(touching, 1))
