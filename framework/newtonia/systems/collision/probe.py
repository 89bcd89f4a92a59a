"""The distance of a ball in flight from a shape."""

import math

from newtonia.core.jit import Record, Vectors, kernel
from newtonia.core.numerics.vectors import as_vec, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, radius_against
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.collision.nearest import distance_to
from newtonia.systems.collision.pieces import BEND


class Probe(Record):
    """A question for `measure`, which is a hook so that a scene of balls need not compile it."""

    narrow: NarrowPhase
    vectors: Vectors  # the ball's centre; then the answer, the direction in which it lies
    ball: int = 0
    shape: int = 0


@kernel(inline=True)
def is_convex(colliders: Colliders, i: int) -> bool:
    first = colliders.first[i]
    return bool(colliders.first[i + 1] == first + 1 and colliders.pieces.table[first].kind != BEND)


@kernel
def measure(probe: Probe, state: State) -> float:
    """How far the centre lies from the shape. Unless that is convex, this leaves the ball's contact
    points in `probe.narrow`."""
    narrow = probe.narrow
    a = probe.ball
    b = probe.shape
    centre = row(probe.vectors, 0)
    colliders = narrow.colliders
    if is_convex(colliders, b):
        distance, normal = distance_to(colliders, state, b, colliders.first[b], centre)
        put(probe.vectors, 1, normal)
        return distance
    kept = row(state.position, a)
    least = math.inf
    put(state.position, a, centre)
    least_gap(narrow, state, a, b)
    put(state.position, a, kept)
    for point in narrow.points.table[: narrow.points.count]:
        if point.gap < least:
            least = point.gap
            put(probe.vectors, 1, as_vec(point.normal))
    return least + radius_against(colliders, a, b)
