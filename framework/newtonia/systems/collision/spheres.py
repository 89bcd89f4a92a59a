"""The contact point of a ball, a point, a disc or a capsule's end with a wall or a convex piece."""

from newtonia.core.jit import Vec, kernel
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, line
from newtonia.systems.collision.curved import add_traced, to_world_arc
from newtonia.systems.collision.manifold import add_point, measure_last, place
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.nearest import nearest_feature
from newtonia.systems.collision.pieces import CYLINDER, rounding_of
from newtonia.systems.laws.wall_bounce import wall_feature


@kernel
def add_sphere(
    narrow: NarrowPhase,
    state: State,
    a: int,
    corner: Vec,
    radius: float,
    b: int,
    k: int,
    which: int,
) -> None:
    """Its centre is at `corner` in the frame of a."""
    colliders = narrow.colliders
    points = narrow.points
    zero = Vec(0.0, 0.0, 0.0)
    centre = place(colliders, state, a, corner)
    anchor, axis, flat = (
        wall_feature(colliders.walls, b)
        if b < 0
        else nearest_feature(colliders, state, b, k, centre)
    )
    if b < 0 or colliders.pieces.table[k].kind != CYLINDER or abs(axis.z) == 1.0:
        point = add_point(points, a, corner, radius, b, (anchor, axis, flat))
        point.other_radius = rounding_of(colliders.pieces.table[k]) if b >= 0 else 0.0
    elif flat:  # the side
        point = add_point(points, a, corner, radius, b, (zero, Vec(0.0, 0.0, 1.0), False))
        point.other_radius = colliders.pieces.table[k].radius
    else:
        bend = Vec(anchor.x, anchor.y, 0.0) * (-1.0 / colliders.pieces.table[k].radius ** 2)
        rim = to_world_arc(colliders, state, b, Arc(anchor, axis, bend))
        add_traced(points, state, a, line(centre, zero), b, rim, zero)
        points.table[points.count - 1].radius = radius
    measure_last(points, state, which, -1, k)
