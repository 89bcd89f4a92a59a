"""The narrow phase: from a pair of shapes to its contact points."""

import math

from newtonia.core.jit import Hook, Record, Vec, call, kernel
from newtonia.core.numerics.vectors import norm, row
from newtonia.core.plan.state import State, bring_near, put_back
from newtonia.systems.collision.colliders import (
    Colliders,
    are_sheets,
    is_non_spherical,
    smaller_size,
)
from newtonia.systems.collision.hulls import Hull
from newtonia.systems.collision.manifold import Feature, Points, add_point, distance_from, note
from newtonia.systems.collision.riding import Riders
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.laws.wall_bounce import wall_feature


class NarrowPhase(Record):
    colliders: Colliders = Record.blank()
    points: Points = Record.blank()
    riders: Riders = Record.blank()
    remembers: bool = False  # its looks are at states that the bodies have really reached

    # Shapes further apart than this are left out. If it is infinite, none is, and those that do
    # not touch get points that are sure to close before they can.
    lift: float = 0.0  # by so much the two have been moved apart, to be looked at
    within: float = 0.0
    planar: bool = False  # all moves in the x-y plane, so a solid may count as its outline
    is_spatial: bool = False  # some pair has had to be met in space all the same
    least: float = 0.0  # the last pair is no further apart than its separating axes say
    clear: float = 0.0  # the last pair's points hold while it moves no further than this
    sharpest: float = 0.0  # the greatest curvature of a path along a curve meanwhile

    # The current pair, and a piece of each or -1.
    a: int = 0
    b: int = 0
    piece_a: int = 0
    piece_b: int = 0
    flat: bool = False  # they meet as plane figures
    tolerance: float = 0.0
    hull_a: Hull = Record.blank()
    hull_b: Hull = Record.blank()

    # The parts, as hooks so that a scene compiles only those that it needs.
    pieces: Hook = Record.blank()  # adds the points of a and b, if either is non-spherical
    polyhedra: Hook = Record.blank()
    cylinders: Hook = Record.blank()
    spheres_on_bends: Hook = Record.blank()
    shapes_on_bends: Hook = Record.blank()
    capsules: Hook = Record.blank()
    capsules_on_bends: Hook = Record.blank()
    overhang: Hook = Record.blank()


@kernel(inline=True)
def collide(narrow: NarrowPhase, state: State, a: int, b: int, pair: int) -> None:
    place = bring_near(state, a, b)
    collide_as_they_stand(narrow, state, a, b, pair)
    put_back(state, a, b, place)


@kernel(inline=True)
def collide_as_they_stand(narrow: NarrowPhase, state: State, a: int, b: int, pair: int) -> None:
    colliders = narrow.colliders
    points = narrow.points
    narrow.clear = math.inf
    if is_non_spherical(colliders, a) or is_non_spherical(colliders, b):
        narrow.a = a
        narrow.b = b
        narrow.sharpest = 0.0
        first = points.count
        call(narrow.pieces, state)
        for k in range(first, points.count):
            points.table[k].pair = pair
        return
    if b >= 0:
        add_two_balls(narrow, state, a, b, pair)
    else:
        add_ball(narrow, state, (a, b, pair), wall_feature(colliders.walls, b), Vec(0.0, 0.0, 0.0))


@kernel(inline=True)
def add_two_balls(narrow: NarrowPhase, state: State, a: int, b: int, pair: int) -> None:
    zero = Vec(0.0, 0.0, 0.0)
    add_ball(narrow, state, (a, b, pair), (zero, zero, False), row(state.position, b))


@kernel(inline=True)
def add_ball(
    narrow: NarrowPhase, state: State, names: tuple[int, int, int], feature: Feature, origin: Vec
) -> None:
    """Against a wall or another ball, whose frame has this origin."""
    a, b, pair = names
    colliders = narrow.colliders
    centre = row(state.position, a)
    radius = colliders.radius[a]
    apart = centre - (origin + feature[0] if feature[2] else origin)
    distance, normal = distance_from(apart, feature[1], feature[2])
    point = add_point(narrow.points, a, Vec(0.0, 0.0, 0.0), radius, b, feature)
    point.pair = pair
    point.other_radius = colliders.radius[b]
    note(point, (distance - radius - colliders.radius[b], normal, centre - radius * normal))


@kernel
def least_gap(narrow: NarrowPhase, state: State, a: int, b: int) -> float:
    """No more than the distance between two shapes. It leaves their points in the table."""
    narrow.points.count = 0
    narrow.within = math.inf
    narrow.least = math.inf
    collide(narrow, state, a, b, 0)
    least = min(narrow.clear, narrow.least)
    for point in narrow.points.table[: narrow.points.count]:
        least = min(least, point.gap)
    return least if narrow.points.count else min(least, 0.0)


@kernel(inline=True)
def look_ahead(narrow: NarrowPhase, state: State, a: int, b: int) -> tuple[Vec, float]:
    """In sub-steps, where corners meet, two faces tie. Judging them with a moved a little way on
    picks the one that is slid along, so that a box does not trip over a seam in the floor.

    Gives that move, and the depth within which faces tie, since a body may have sunk so far.
    """
    colliders = narrow.colliders
    heading = row(state.velocity, a) - row(state.velocity, b)
    speed = norm(heading)
    if narrow.within == math.inf or speed * state.dt <= colliders.uncertainty:
        return Vec(0.0, 0.0, 0.0), math.inf
    if are_sheets(colliders, a, b, narrow.flat):  # the two sides of each would tie
        return Vec(0.0, 0.0, 0.0), math.inf
    return heading * (narrow.within / speed), NEAR * smaller_size(colliders, a, b)


@kernel(inline=True)
def merit(height: float, gain: float, tie: float) -> float:
    """Of a separating axis, given how much `look_ahead` adds to the height along it.

    Best is one that stays open, then the one that closes last, then the one that overlaps least.
    """
    if tie == math.inf:
        return height
    if height < -tie:
        return height - tie
    if height + gain >= -tie:
        return height + min(gain, 0.0)
    return -tie * (2.0 + (height + tie) / gain)
