"""Keeping the island's manifolds up to date.

A pair is collided again only when it has moved. In between, each point follows the features that
it was made for, so it knows its side even when a thin body has sunk through.
"""

import math
from typing import Any

from newtonia.core.base.tolerances import ALIKE
from newtonia.core.jit import Floats, Vec, call, kernel, reserve
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import (
    across,
    as_vec,
    assign,
    cross,
    dot,
    extent,
    norm,
    put,
    row,
    unsigned,
)
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State, bring_near, is_driven, offset_from, put_back
from newtonia.systems.collision.belts import belt_velocity
from newtonia.systems.collision.colliders import (
    are_sheets,
    half_depth_of,
    is_non_spherical,
    smaller_size,
)
from newtonia.systems.collision.faces import is_one_face, spread_of_face
from newtonia.systems.collision.manifold import direction, locate, locate_sphere, place
from newtonia.systems.collision.narrow_phase import collide, least_gap
from newtonia.systems.collision.nearest import nearest_feature
from newtonia.systems.collision.overhang import outside
from newtonia.systems.collision.pairs_of_pieces import kind_of
from newtonia.systems.collision.pieces import BEND, CYLINDER
from newtonia.systems.collision.tolerances import LEAST_MARGIN, NEAR
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.laws.collision import restitution
from newtonia.systems.laws.friction import coefficients
from newtonia.systems.laws.wall_bounce import height_above
from newtonia.systems.substeps.bodies import acceleration_of, velocity_of
from newtonia.systems.substeps.stepper import Substeps, points_of
from newtonia.systems.substeps.table import (
    Pair,
    PairTable,
    Point,
    add_pair,
    carry_over,
    find_pair,
    make_room,
    next_table,
    trace_for,
)
from newtonia.systems.substeps.tolerances import SLOP, STRIDE


@kernel
def open_pairs(sub: Substeps, state: State) -> None:
    """Put the island's pairs in the next table, with what the last one knew of them."""
    table = next_table(sub.tables)
    sub.first_pair = table.pair_count
    for k in range(sub.members.pair_count):
        a = sub.members.pairs[k, 0]
        b = sub.members.pairs[k, 1]
        b_id = state.ids[b] if b >= 0 else b
        known = find_pair(sub.tables, a, b_id)
        pair = carry_over(sub.tables, known) if known >= 0 else new_pair(table)
        pair.a_id = state.ids[a]
        pair.b_id = b_id
        pair.a = a
        pair.b = b
        describe_pair(sub, pair)
    sub.stop_pair = table.pair_count


@kernel(inline=True)
def new_pair(table: PairTable) -> Pair:
    pair = add_pair(table)
    pair.first = 0
    pair.room = 0
    pair.struck_at = -math.inf
    forget_points(pair)
    return pair


@kernel(inline=True)
def forget_points(pair: Pair) -> None:
    pair.count = 0
    pair.valid = -1.0
    pair.moved = 0.0
    pair.is_spatial = False
    pair.leaves_plane = False


@kernel(inline=True)
def describe_pair(sub: Substeps, pair: Pair) -> None:
    colliders = sub.narrow.colliders
    a = pair.a
    b = pair.b
    pair.restitution = restitution(sub.materials, a, b)
    pair.kinetic, pair.static = coefficients(sub.materials, a, b)
    pair.thickness = smaller_size(colliders, a, b)
    pair.radius = min(colliders.bound[a] or math.inf, colliders.bound[b] or math.inf)
    if not colliders.size[a]:  # a point has no size of its own
        pair.thickness = min(pair.thickness, sub.size)
    left = 0
    for k, point in enumerate(points_of(sub, pair)):
        point.a = b if point.flipped else a
        point.b = a if point.flipped else b
        check_piece(sub, point)
        if left == 0:  # a stored count may be damaged
            left = point.count = max(1, min(point.count, pair.count - k))
        left -= 1


@kernel(inline=True)
def check_piece(sub: Substeps, point: Point) -> None:
    colliders = sub.narrow.colliders
    on_curve = point.traced and kind_of(colliders, point.b) == BEND
    first = colliders.first
    if not (on_curve and first[point.a] <= point.own_piece < first[point.a + 1]):
        point.own_piece = -1
    if point.piece < 0:
        return
    is_solid = is_non_spherical(colliders, point.b) and not colliders.is_track[point.b]
    is_own = is_solid and colliders.first[point.b] <= point.piece < colliders.first[point.b + 1]
    is_ball = point.radius > colliders.skin and not point.traced  # or the end of a capsule
    if not (is_ball and is_own and colliders.pieces.table[point.piece].kind != CYLINDER):
        point.piece = -1


@kernel(inline=True)
def is_plain(sub: Substeps, pair: Pair) -> bool:
    """Two balls, or a ball and a wall, have one point that never goes out of date."""
    colliders = sub.narrow.colliders
    return not (is_non_spherical(colliders, pair.a) or is_non_spherical(colliders, pair.b))


@kernel(inline=True)
def sweep_of(sub: Substeps, i: int, rotation: Vec) -> float:
    """How far a rotation moves a body's surface."""
    colliders = sub.narrow.colliders
    return float(norm(rotation) * colliders.bound[i]) if is_non_spherical(colliders, i) else 0.0


@kernel(inline=True)
def relative_motion(sub: Substeps, pair: Pair, of_centres: Vec, turn_a: Vec, turn_b: Vec) -> float:
    """How far, or how fast, one surface moves against the other. A wall is alike all along."""
    if pair.b < 0:
        rise = dot(row(sub.narrow.colliders.walls.normal, pair.b), of_centres)
        return abs(rise) + sweep_of(sub, pair.a, turn_a)
    return norm(of_centres) + sweep_of(sub, pair.a, turn_a) + sweep_of(sub, pair.b, turn_b)


@kernel(inline=True)
def distance_of_spheres(sub: Substeps, state: State, pair: Pair) -> float:
    """Between those that hold the two bodies. What is endless along z may be nearer."""
    colliders = sub.narrow.colliders
    here = row(state.position, pair.a)
    if pair.b < 0:
        return float(height_above(colliders.walls, pair.b, here) - colliders.bound[pair.a])
    if half_depth_of(colliders, pair.b) == math.inf:
        return 0.0
    apart = norm(offset_from(state, pair.a, pair.b))
    return float(apart - colliders.bound[pair.a] - colliders.bound[pair.b])


@kernel(inline=True)
def update_pair(sub: Substeps, state: State, k: int) -> None:
    """Give it the points that could close within the usual sub-step, or else shorten that."""
    pair = next_table(sub.tables).pairs[unsigned(k)]
    a = pair.a
    b = pair.b
    passing = velocity_of(state, a) - velocity_of(state, b)
    speed = relative_motion(sub, pair, passing, spin_of(state, a), spin_of(state, b))
    gain = extent(acceleration_of(sub, state, a) - acceleration_of(sub, state, b))
    reach = (speed + 0.5 * gain * sub.usual) * sub.usual
    margin = LEAST_MARGIN * pair.thickness
    distance = distance_of_spheres(sub, state, pair)
    if distance > reach + margin:
        forget_points(pair)
        return
    if is_out_of_date(sub, pair, reach):
        sub.narrow.within = 2.0 * (reach + margin)
        is_new = pair.count == 0
        call(sub.collide_pair, state, float(k))
        if is_new and pair.count and clearance_of(sub, pair):  # now that its side is known
            call(sub.collide_pair, state, float(k))
    if not is_plain(sub, pair):
        distance = max(distance, pair.distance - pair.moved)
    way = max(distance, pair.stride)
    if reach > way:
        sub.usual = time_to_close(way, -speed, -gain)


@kernel(inline=True)
def is_out_of_date(sub: Substeps, pair: Pair, reach: float) -> bool:
    if is_plain(sub, pair):
        return bool(pair.valid < 0.0)
    outgrown = pair.moved + reach > pair.within
    return bool(outgrown or pair.moved > pair.valid or pair.as_outlines != sub.narrow.planar)


@kernel
def collide_pair(sub: Substeps, state: State, number: float) -> None:
    """The hook `Substeps.collide_pair`. It finds the points within `narrow.within`."""
    narrow = sub.narrow
    pair = next_table(sub.tables).pairs[int(number)]
    keep_old_points(sub, pair)
    here = row(state.position, pair.a)
    lift = way_out(sub, pair)
    put(state.position, pair.a, here + lift)
    narrow.lift = norm(lift) if clearance_of(sub, pair) else 0.0
    pair.within = narrow.within
    narrow.within += norm(lift)
    narrow.points.count = 0
    narrow.is_spatial = False
    collide(narrow, state, pair.a, pair.b, 0)
    narrow.lift = 0.0
    pair.as_outlines = narrow.planar
    pair.is_spatial = narrow.is_spatial
    pair.stride = min(STRIDE * pair.radius, narrow.clear)
    pair.moved = 0.0
    take_points(sub, pair)
    pair.distance = math.inf if pair.count else least_gap(narrow, state, pair.a, pair.b)
    pair.distance -= norm(lift)
    put(state.position, pair.a, here)
    locate_points(sub, state, pair)
    hand_down_forces(sub, pair)
    place_friction(sub, pair)
    measure_rates(sub, state, pair)
    pair.leaves_plane = False
    for point in points_of(sub, pair):
        pair.distance = min(pair.distance, point.gap)
        is_off_centre = point.arm[2] != 0.0 and is_spinning(state, pair.a)
        pair.leaves_plane |= (
            point.normal[2] != 0.0 or is_off_centre or tips_partner(state, pair, point)
        )
    pair.valid = min(pair.stride, max(NEAR * pair.radius, pair.distance / 2))


@kernel(inline=True)
def tips_partner(state: State, pair: Pair, point: Point) -> bool:
    return pair.b >= 0 and is_spinning(state, pair.b) and arm_of_b(state, pair, point.arm).z != 0.0


@kernel(inline=True)
def keep_old_points(sub: Substeps, pair: Pair) -> None:
    old = sub.old
    old.point_count = pair.count
    reserve(old, "points", pair.count)
    points = next_table(sub.tables).points
    for k in range(pair.count):
        old.points[k] = points[pair.first + k]


@kernel(inline=True)
def clearance_of(sub: Substeps, pair: Pair) -> float:
    """The gap at which two bodies rest. Two sheets need one, for the other solver to tell sides."""
    sheets = are_sheets(sub.narrow.colliders, pair.a, pair.b, sub.rows.planar)
    return float(0.75 * SLOP * pair.thickness) if sheets else 0.0


@kernel
def way_out(sub: Substeps, pair: Pair) -> Vec:
    """The move that undoes the overlaps of the old points. Collided there, a keeps its side."""
    colliders = sub.narrow.colliders
    clearance = clearance_of(sub, pair)
    if clearance and is_non_spherical(colliders, pair.a) and is_non_spherical(colliders, pair.b):
        return way_apart(sub, pair)
    way = Vec(0.0, 0.0, 0.0)
    for _ in range(2):
        for point in sub.old.points[: sub.old.point_count]:
            depth = clearance - point.gap - dot(way, as_vec(point.normal))
            if depth > 0.0:
                way += depth * as_vec(point.normal)
    was_put_there = norm(way) > STRIDE * pair.radius
    return Vec(0.0, 0.0, 0.0) if was_put_there else way


@kernel
def way_apart(sub: Substeps, pair: Pair) -> Vec:
    """Two sheets have no inside to tell their sides by, so they are looked at from well apart."""
    side = Vec(0.0, 0.0, 0.0)
    weight = 0.0
    lowest = math.inf
    for point in sub.old.points[: sub.old.point_count]:
        nearness = 1.0 / (abs(point.gap) + NEAR * pair.thickness)
        side += nearness * as_vec(point.normal)
        weight += nearness
        lowest = min(lowest, point.gap)
    lift = min(LEAST_MARGIN * pair.thickness - lowest, STRIDE * pair.radius)
    return side * (lift / weight) if lift > 0.0 else Vec(0.0, 0.0, 0.0)


@kernel
def take_points(sub: Substeps, pair: Pair) -> None:
    """Copy the narrow phase's into the table, and group them into manifolds."""
    found = sub.narrow.points
    table = next_table(sub.tables)
    make_room(table, pair, found.count)
    first = 0
    for k in range(found.count):
        point = table.points[pair.first + k]
        copy_features(point, found.table[k])
        point.flipped = point.a != pair.a
        point.piece = found.table[k].piece_b
        point.own_piece = found.table[k].piece_a
        check_piece(sub, point)
        if point.traced:
            place = trace_for(table, point)
            table.traces[place] = found.traces[k]
        if not is_one_face(found.table[first], found.table[k], sub.narrow.flat):
            first = k
        table.points[pair.first + first].count = k + 1 - first
        clear_forces(point)
    k = 0
    while k < found.count:
        leader = table.points[pair.first + k]
        leader.spread = spread_of_face(found, k, leader.count) if sub.materials.rough else 0.0
        k += leader.count


@kernel(inline=True)
def copy_features(target: Point, source: Point) -> None:
    target.a = source.a
    target.b = source.b
    target.on_face = source.on_face
    target.traced = source.traced
    target.radius = source.radius
    target.other_radius = source.other_radius
    assign(target.corner, as_vec(source.corner))
    assign(target.anchor, as_vec(source.anchor))
    assign(target.axis, as_vec(source.axis))


@kernel(inline=True)
def clear_forces(point: Point) -> None:
    point.closed = point.awaited = point.due = point.slides = False
    point.force = 0.0
    assign(point.friction, Vec(0.0, 0.0, 0.0))
    assign(point.torque, Vec(0.0, 0.0, 0.0))


@kernel
def hand_down_forces(sub: Substeps, pair: Pair) -> None:
    """Each old point leaves its force to the new one that has taken its place, if any has."""
    points = points_of(sub, pair)
    friction_left = 0
    for k in range(sub.old.point_count):
        old = sub.old.points[k]
        if friction_left == 0:
            friction_left = old.count
            hand_down_friction(old, points)
        friction_left -= 1
        heir = nearest_point(points, old, STRIDE * pair.radius)
        if heir >= 0:
            points[heir].force += old.force
            points[heir].closed |= old.closed


@kernel(inline=True)
def hand_down_friction(old: Point, points: Any) -> None:
    heir = nearest_point(points, old, math.inf)
    k = 0
    while k <= heir:
        leader = points[k]
        k += leader.count
        if k > heir:
            assign(leader.friction, as_vec(leader.friction) + as_vec(old.friction))
            assign(leader.torque, as_vec(leader.torque) + as_vec(old.torque))
            leader.slides |= old.slides


@kernel
def nearest_point(points: Any, old: Point, within: float) -> int:
    """Among those that face the same way; or -1."""
    nearest = -1
    for k in range(len(points)):
        away = norm(as_vec(points[k].arm) - as_vec(old.arm))
        if away <= within and dot(as_vec(points[k].normal), as_vec(old.normal)) > ALIKE:
            nearest = k
            within = away
    return nearest


@kernel(inline=True)
def locate_points(sub: Substeps, state: State, pair: Pair) -> None:
    place = bring_near(state, pair.a, pair.b)
    locate_as_they_stand(sub, state, pair)
    put_back(state, pair.a, pair.b, place)


@kernel(inline=True)
def locate_as_they_stand(sub: Substeps, state: State, pair: Pair) -> None:
    """Find each one's gap, normal and arm as the bodies now stand."""
    for point in points_of(sub, pair):
        gap, normal, place = locate_point(sub, state, point)
        point.gap = gap
        assign(point.normal, -normal if point.flipped else normal)
        assign(point.arm, place - row(state.position, unsigned(pair.a)))


@kernel(inline=True)
def locate_point(sub: Substeps, state: State, point: Point) -> tuple[float, Vec, Vec]:
    if point.piece >= 0:
        follow_nearest_feature(sub, state, point)
    if point.traced:
        return trace_point(sub, state, point)
    return locate_sphere(sub.narrow.colliders, state, point)


@kernel
def follow_nearest_feature(sub: Substeps, state: State, point: Point) -> None:
    """So that a ball rolls from a face over its edge, and on to the next, with no bump."""
    centre = place(sub.narrow.colliders, state, point.a, as_vec(point.corner))
    anchor, axis, on_face = nearest_feature(
        sub.narrow.colliders, state, point.b, point.piece, centre
    )
    assign(point.anchor, anchor)
    assign(point.axis, axis)
    point.on_face = on_face


@kernel
def trace_point(sub: Substeps, state: State, point: Point) -> tuple[float, Vec, Vec]:
    points = sub.narrow.points
    reserve(points, "table", 1)
    reserve(points, "traces", 1)
    copy_features(points.table[0], point)
    points.traces[0] = next_table(sub.tables).traces[point.trace_at]
    gap, normal, place = locate(points, state, 0)
    # The nearest point of an edge's line can race off its end, where there is nothing to touch.
    colliders = sub.narrow.colliders
    beyond = outside(colliders, state, point.a, point.own_piece, place + point.radius * normal)
    if beyond > NEAR * colliders.size[point.a]:
        gap = max(gap, beyond)
    return gap, normal, place


@kernel(inline=True)
def place_friction(sub: Substeps, pair: Pair) -> None:
    """Put each manifold's friction at its centre of pressure."""
    points = points_of(sub, pair)
    k = 0
    while k < len(points):
        leader = points[k]
        assign(leader.centre, as_vec(leader.arm))
        leader.mean_radius = 0.0
        if leader.count > 1:
            find_centre(leader, points[k : k + leader.count], SLOP * pair.thickness)
        k += leader.count


@kernel
def find_centre(leader: Point, points: Any, slop: float) -> None:
    """With no forces yet, the lowest points count alike."""
    load = 0.0
    lowest = math.inf
    for point in points:
        assign(point.normal, as_vec(leader.normal))
        load += point.force
        lowest = min(lowest, point.gap)
    total = 0.0
    centre = Vec(0.0, 0.0, 0.0)
    for point in points:
        share = point.force if load > 0.0 else 1.0 * (point.gap <= lowest + slop)
        total += share
        centre += share * as_vec(point.arm)
    centre /= total
    assign(leader.centre, centre)
    for point in points:
        share = point.force if load > 0.0 else 1.0 * (point.gap <= lowest + slop)
        leader.mean_radius += leader.spread * norm(as_vec(point.arm) - centre) * share / total


@kernel(inline=True)
def arm_of_b(state: State, pair: Pair, arm: Floats) -> Vec:
    """To the same point as this arm of a's, so that a push keeps the angular momentum."""
    if pair.b < 0:
        return Vec(0.0, 0.0, 0.0)
    return as_vec(arm) + offset_from(state, pair.a, pair.b)


@kernel(inline=True)
def surface_velocity(state: State, pair: Pair, arm: Floats) -> Vec:
    """Of a against b, at the end of this arm of a's."""
    of_a = velocity_of(state, pair.a) + cross(spin_of(state, pair.a), as_vec(arm))
    of_b = velocity_of(state, pair.b) + cross(spin_of(state, pair.b), arm_of_b(state, pair, arm))
    return of_a - of_b


@kernel(inline=True)
def known_velocity(state: State, pair: Pair, arm: Floats) -> Vec:
    """The part of that which a driven b gives."""
    if not is_driven(state, pair.b):
        return Vec(0.0, 0.0, 0.0)
    turning = cross(row(state.angular_velocity, pair.b), arm_of_b(state, pair, arm))
    return -row(state.velocity, pair.b) - turning


@kernel(inline=True)
def belts_of(sub: Substeps, state: State, pair: Pair, n: Vec) -> Vec:
    """What conveyors add to the slip."""
    own = belt_velocity(sub.belt_speed, state, pair.a, -n)
    return own - belt_velocity(sub.belt_speed, state, pair.b, n)


@kernel(inline=True)
def measure_rates(sub: Substeps, state: State, pair: Pair) -> None:
    points = points_of(sub, pair)
    k = 0
    while k < len(points):
        leader = points[k]
        for point in points[k : k + leader.count]:
            measure_rate(state, pair, point)
        measure_slip(sub, state, pair, leader)
        k += leader.count


@kernel(inline=True)
def measure_rate(state: State, pair: Pair, point: Point) -> None:
    point.rate = dot(as_vec(point.normal), surface_velocity(state, pair, point.arm))
    point.known_rate = dot(as_vec(point.normal), known_velocity(state, pair, point.arm))


@kernel(inline=True)
def measure_slip(sub: Substeps, state: State, pair: Pair, leader: Point) -> None:
    n = as_vec(leader.normal)
    belts = belts_of(sub, state, pair, n)
    velocity = surface_velocity(state, pair, leader.centre)
    known = known_velocity(state, pair, leader.centre)
    assign(leader.slip, across(velocity, n) + belts)
    assign(leader.known_slip, across(known, n) + belts)
    assign(leader.spin, spin_of(state, pair.a) - spin_of(state, pair.b))


@kernel(inline=True)
def brushes_past(sub: Substeps, state: State, pair: Pair, point: Point) -> bool:
    """Whether a ball that nears a corner or another ball will all but clear it, as at a seam."""
    if point.on_face or point.traced or point.force > 0.0 or point.rate >= 0.0:
        return False
    passing = velocity_of(state, pair.a) - velocity_of(state, pair.b)
    along = dot(passing, as_vec(point.normal))
    edge = direction(sub.narrow.colliders, state, point.b, as_vec(point.axis))
    sideways = dot(passing, passing) - along * along - dot(passing, edge) ** 2
    room = point.gap + 10.0 * SLOP * pair.thickness
    return bool(point.rate**2 * (point.radius + point.other_radius) < 2.0 * room * sideways)


@kernel(inline=True)
def is_touching(gap: float, force: float, size: float) -> bool:
    """One that bears a load has been pushed open by that, if at all."""
    return gap <= SLOP * size or (force > 0.0 and gap <= NEAR * size)


@kernel(inline=True)
def keep_directions(sub: Substeps, pair: Pair) -> None:
    for point in points_of(sub, pair):
        assign(point.old_arm, as_vec(point.arm))
        assign(point.old_normal, as_vec(point.normal))
        assign(point.old_centre, as_vec(point.centre))


@kernel(inline=True)
def note_support(sub: Substeps, pair: Pair) -> None:
    for point in points_of(sub, pair):
        if point.force > 0.0:
            sub.bears_load = True
            sub.bodies[unsigned(pair.a)].is_supported = True
            sub.bodies[pair.b].is_supported = sub.narrow.colliders.mobile[pair.b]
            sub.work.in_overlaps += point.force * max(0.0, -point.gap)


@kernel(inline=True)
def clear_support(sub: Substeps) -> None:
    sub.bears_load = False
    sub.work.in_overlaps = 0.0
    for i in bodies_of(sub.rows):
        sub.bodies[unsigned(i)].is_supported = False
