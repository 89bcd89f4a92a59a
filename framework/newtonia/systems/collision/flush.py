"""For the direct solver: points that touch, or all but do, where rounding must decide nothing."""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.faces import end_of_pieces
from newtonia.systems.collision.manifold import Point, copy_point
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.overhang import outside
from newtonia.systems.collision.tolerances import NEAR, PARALLEL, TOGETHER


@kernel(inline=True)
def velocity_at(state: State, i: int, place: Vec) -> Vec:
    if i < 0:
        return Vec(0.0, 0.0, 0.0)
    return row(state.velocity, i) + cross(spin_of(state, i), place - row(state.position, i))


@kernel
def way_past_tie(narrow: NarrowPhase, state: State, first: int) -> Vec:
    """The move of a that sinks the first point to strike by a few tolerances; or zero, if none is
    about to.

    Where corners meet, two faces tie, and the wrong one would trip a box on a seam in the floor.
    After that move the two overlap only along the face that is really struck.
    """
    points = narrow.points.table[first : narrow.points.count]
    soonest = math.inf
    heading = Vec(0.0, 0.0, 0.0)
    for point in points:
        if all_but_touches(narrow, point):
            place = as_vec(point.place)
            passing = velocity_at(state, narrow.a, place) - velocity_at(state, narrow.b, place)
            time = time_to_sink(narrow, state, point, passing)
            if time < soonest:
                soonest = time
                heading = passing
    if soonest == math.inf:
        return heading
    for point in points:  # the move takes all alike, and a plate must not go through
        soonest = min(soonest, time_to_sink(narrow, state, point, heading))
    return heading * min(soonest, TOGETHER * narrow.tolerance / norm(heading))


@kernel(inline=True)
def time_to_sink(narrow: NarrowPhase, state: State, point: Point, passing: Vec) -> float:
    """By a few tolerances, if a passes b with this velocity."""
    approach = dot(passing, as_vec(point.normal)) * (-1.0 if point.a == narrow.a else 1.0)
    if approach * state.dt <= narrow.colliders.uncertainty:
        return math.inf
    return float(max(point.gap, 0.0) + 4.0 * narrow.tolerance) / approach


@kernel
def drop_covered_pieces(narrow: NarrowPhase, first: int) -> None:
    """Neighbouring pieces share an edge, so a face that lies on one also touches the next along it.
    Those points only repeat the face's, and would take its load to where its friction is not."""
    points = narrow.points
    start = first
    while start < points.count:
        stop = end_of_pieces(points, start)
        if is_covered(narrow, first, start, stop):
            stop = drop_touching(narrow, start, stop)
        start = stop


@kernel(inline=True)
def is_covered(narrow: NarrowPhase, first: int, start: int, stop: int) -> bool:
    """Whether some other two pieces touch wherever these do."""
    points = narrow.points
    if not has_touching(narrow, start, stop):
        return False
    other = first
    while other < points.count:
        other_stop = end_of_pieces(points, other)
        covers = other != start
        for point in points.table[start:stop]:
            if covers and all_but_touches(narrow, point):
                covers = has_twin(narrow, point, other, other_stop)
        if covers:
            return True
        other = other_stop
    return False


@kernel(inline=True)
def all_but_touches(narrow: NarrowPhase, point: Point) -> bool:
    return bool(point.gap <= TOGETHER * narrow.tolerance)


@kernel(inline=True)
def has_touching(narrow: NarrowPhase, start: int, stop: int) -> bool:
    found = False
    for point in narrow.points.table[start:stop]:
        found |= all_but_touches(narrow, point)
    return found


@kernel(inline=True)
def has_twin(narrow: NarrowPhase, point: Point, start: int, stop: int) -> bool:
    flush = narrow.tolerance / (PARALLEL * smaller_size(narrow.colliders, narrow.a, narrow.b))
    for other in narrow.points.table[start:stop]:
        normal = as_vec(other.normal) if other.a == point.a else -as_vec(other.normal)
        is_beside = norm(as_vec(other.place) - as_vec(point.place)) <= TOGETHER * narrow.tolerance
        is_as_low = other.gap <= point.gap + narrow.tolerance
        if is_beside and is_as_low and norm(normal - as_vec(point.normal)) <= flush:
            return True
    return False


@kernel(inline=True)
def drop_touching(narrow: NarrowPhase, start: int, stop: int) -> int:
    """The other points keep their order. Gives the new `stop`."""
    points = narrow.points
    kept = start
    for k in range(start, points.count):
        if k >= stop or not all_but_touches(narrow, points.table[k]):
            copy_point(points, k, kept)
            kept += 1
    dropped = points.count - kept
    points.count = kept
    return int(stop - dropped)


@kernel
def level_gaps(narrow: NarrowPhase, state: State, first: int) -> None:
    """When one point touches, so do those that all but do. Else rounding would have an edge that
    lands squarely strike with one end first, and be thrown sideways.

    Not so one right beside it, such as a corner just ahead of a ball: that would trip the ball.
    """
    points = narrow.points.table[first : narrow.points.count]
    tolerance = narrow.tolerance
    beside = NEAR * smaller_size(narrow.colliders, narrow.a, narrow.b)
    least = math.inf
    for point in points:
        least = min(least, point.gap)
    for point in points:
        nearest = math.inf
        if tolerance < point.gap <= TOGETHER * tolerance:
            for other in points:
                if other.gap < tolerance:
                    nearest = min(nearest, norm(as_vec(other.place) - as_vec(point.place)))
        if beside < nearest < math.inf and lies_on_both(narrow, state, point):
            point.gap = tolerance  # for now, so that the order of the points does not matter
    for point in points:
        if point.gap == tolerance:
            point.gap = max(least, 0.0)


@kernel
def lies_on_both(narrow: NarrowPhase, state: State, point: Point) -> bool:
    """Pieces that are still apart also get points far beside a face, to keep them off its plane."""
    place = as_vec(point.place)
    off_a = outside(narrow.colliders, state, point.a, point.piece_a, place)
    off_b = outside(narrow.colliders, state, point.b, point.piece_b, place)
    return bool(max(off_a, off_b) <= 2.0 * TOGETHER * narrow.tolerance + point.slack + point.radius)
