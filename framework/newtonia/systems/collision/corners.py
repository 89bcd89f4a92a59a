"""Sliding through a shallow hollow corner, where a body touches two faces for an instant.

It leaves the first so slowly that this would pass for a bounce too low to follow. Held to both
faces it would stop dead, so the one that it is leaving is dropped.
"""

from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.collision.manifold import Point, remove_point
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.tolerances import TOGETHER

SHALLOW = 0.1  # radians between the two normals


@kernel
def opening_rate(state: State, point: Point) -> float:
    place, n, rate = as_vec(point.place), as_vec(point.normal), 0.0
    for i, way in ((point.a, n), (point.b, -n)):
        swing = cross(spin_of(state, i), place - row(state.position, i))
        rate += dot(way, row(state.velocity, i) + swing)
    return rate


@kernel
def drop_faces_left(narrow: NarrowPhase, state: State, first: int) -> None:
    points, close = narrow.points, 1e-3 * narrow.colliders.size[narrow.a]
    for k in range(points.count - 1, first - 1, -1):
        this = points.table[k]
        rate = opening_rate(state, this) if this.gap <= narrow.tolerance else 0.0
        if rate * state.dt <= TOGETHER * narrow.tolerance:
            continue
        for other in points.table[first : points.count]:
            if other.gap > narrow.tolerance or other.a != this.a or other.piece_b == this.piece_b:
                continue
            near = norm(as_vec(other.place) - as_vec(this.place)) <= close + SHALLOW * this.radius
            alike = norm(as_vec(other.normal) - as_vec(this.normal)) < SHALLOW
            if near and alike and rate > 2.0 * abs(opening_rate(state, other)):
                remove_point(points, k)
                break
