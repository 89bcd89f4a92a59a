"""The narrow phase: from a pair of shapes to its contact points."""

import math

from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.numerics.vectors import assign, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, is_outline
from newtonia.systems.collision.manifold import Point, Points, add_point, distance_from, locate
from newtonia.systems.collision.nearest import wall_feature


class NarrowPhase(Record):
    colliders: Colliders = Record.blank()
    points: Points = Record.blank()
    outlines: Hook = Record.blank()  # adds the points of a and b, if either is an outline
    a: int = 0
    b: int = 0
    # Outlines further apart than this are left out. If it is infinite, none is, and those that do
    # not touch get points that are sure to close before they can.
    within: float = 0.0


@kernel(inline=True)
def note(point: Point, pair: int, which: int, found: tuple[float, Vec, Vec]) -> None:
    point.pair, point.which, point.gap = pair, which, found[0]
    assign(point.normal, found[1])
    assign(point.place, found[2])


@kernel(inline=True)
def collide(narrow: NarrowPhase, state: State, a: int, b: int, pair: int) -> None:
    colliders, points = narrow.colliders, narrow.points
    if is_outline(colliders, a) or is_outline(colliders, b):
        narrow.a, narrow.b, first = a, b, points.count
        call(narrow.outlines, state)
        for k in range(first, points.count):
            note(points.table[k], pair, k - first, locate(colliders, state, points.table[k]))
        return
    centre, radius, zero = row(state.position, a), colliders.radius[a], Vec(0.0, 0.0, 0.0)
    feature = wall_feature(colliders, b) if b < 0 else (zero, zero, False)
    anchor = feature[0] if b < 0 else row(state.position, b)
    distance, normal = distance_from(centre - anchor, feature[1], feature[2])
    gap = distance - radius - colliders.radius[b]
    note(
        add_point(points, a, zero, radius, b, feature),
        pair,
        0,
        (gap, normal, centre - radius * normal),
    )


@kernel
def least_gap(narrow: NarrowPhase, state: State, a: int, b: int) -> float:
    """No more than the distance between two shapes. It leaves their points in the table."""
    narrow.points.count, narrow.within, least = 0, math.inf, math.inf
    collide(narrow, state, a, b, 0)
    for point in narrow.points.table[: narrow.points.count]:
        least = min(least, point.gap)
    return least if narrow.points.count else 0.0
