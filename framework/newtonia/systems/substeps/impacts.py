"""Impacts, which are resolved between sub-steps, at velocities that the bodies really have.

As in the direct solver, a shock passes on in rounds. Each stops all that is striking, together with
the joints, and then adds the rebounds. With e = 1 that keeps the energy, whatever the shapes.

While the island can afford it, a sub-step ends at the instant of the next impact. Otherwise what
would bounce within the next sub-step does so now, and what would not is left to that sub-step.
"""

import math
from typing import Any, NamedTuple

from newtonia.core.base.tolerances import SLIGHT
from newtonia.core.jit import Vec, call, check_interrupt, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import as_vec, assign, dot, extent, norm, row
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.constraints.direct.breaking import IMPULSE
from newtonia.systems.constraints.impossible import is_dropped
from newtonia.systems.constraints.motion import angular_of, linear_of, set_motion
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED
from newtonia.systems.laws.collision import UNTIL_ASKED, ask_user_law, has_user_law
from newtonia.systems.substeps.account import open_account
from newtonia.systems.substeps.bodies import (
    acceleration_of,
    energy_of_changes,
    measure_bodies,
    note_changes,
    store_velocities,
    velocity_of,
)
from newtonia.systems.substeps.joints import (
    add_joints,
    adjust_reactions,
    begin_joint_rebound,
    break_links,
    load_ratio_of,
    pull_on,
    size_of,
)
from newtonia.systems.substeps.manifolds import (
    brushes_past,
    clearance_of,
    is_touching,
    measure_rates,
    measure_slip,
    place_friction,
    update_pair,
)
from newtonia.systems.substeps.packing import add_manifold, begin_problem
from newtonia.systems.substeps.stages import book, keep_to_plane, read_impulses, require_way_out
from newtonia.systems.substeps.stepper import (
    Substeps,
    active_bodies,
    layout_of,
    pairs_of,
    points_of,
)
from newtonia.systems.substeps.table import Pair, Point, next_table
from newtonia.systems.substeps.tolerances import (
    CHATTER,
    IMPACT_SOLVED,
    LOSSY_SHOCK_WORK,
    SHOCK_WORK,
    SHORTEST_BOUNCE,
    SLOP,
    SOLVED,
    TIMING_WORK,
)


class Approach(NamedTuple):
    """Of a contact point, a rope or a stop."""

    gap: float
    rate: float
    pull: float  # the acceleration that closes it, or that its force holds back
    size: float
    restitution: float
    struck_at: float


@kernel(inline=True)
def is_impact(sub: Substeps, state: State, approach: Approach) -> bool:
    """Whether it will arrive too fast to be taken as at rest."""
    gap, rate, pull, size, bounce, struck_at = approach
    arrival = math.sqrt(max(0.0, rate * rate + 2.0 * pull * max(gap, 0.0)))
    window = sub.usual * SHORTEST_BOUNCE if sub.timed else sub.usual
    if arrival <= sub.noise + max(pull, 0.0) * window:
        return False
    if bounce == 0.0:
        return sub.timed and arrival * sub.usual > NEAR * size / 2
    chatters = (
        0.0 < state.time - struck_at <= 2.0 * window and arrival <= CHATTER * sub.load * window
    )
    return bounce == 1.0 or not chatters


@kernel(inline=True)
def time_to_strike(sub: Substeps, approach: Approach) -> float:
    """Zero if it is to strike now."""
    time = time_to_close(max(approach.gap, 0.0), approach.rate, -approach.pull)
    soon = approach.gap <= SLOP * approach.size or (time <= sub.h and not sub.timed)
    if soon and approach.rate < -sub.noise:
        return 0.0
    return time or math.inf


@kernel(inline=True)
def is_disturbed(sub: Substeps, pair: Pair, since: int) -> bool:
    return bool(max(sub.bodies[pair.a].struck_in, sub.bodies[pair.b].struck_in) >= since)


@kernel(inline=True)
def foresee_pair(sub: Substeps, state: State, pair: Pair) -> None:
    pair.next_impact = math.inf
    if has_user_law(sub.materials, pair.a, pair.b):
        pair.restitution = UNTIL_ASKED
    may_strike = sub.timed or pair.restitution > 0.0
    is_held = not (sub.edited or is_disturbed(sub, pair, sub.first_round))
    for point in points_of(sub, pair):
        point.awaited = False
        point.due = False
        if not may_strike or (point.closed and is_held):
            continue
        approach = approach_of_point(sub, state, pair, point)
        point.awaited = is_impact(sub, state, approach) and not brushes_past(
            sub, state, pair, point
        )
        if point.awaited:
            time = time_to_strike(sub, approach)
            point.due = time == 0.0
            pair.next_impact = min(pair.next_impact, time)


@kernel(inline=True)
def approach_of_point(sub: Substeps, state: State, pair: Pair, point: Point) -> Approach:
    gain = acceleration_of(sub, state, pair.a) - acceleration_of(sub, state, pair.b)
    pull = -dot(as_vec(point.normal), gain)
    if point.force > 0.0:
        weight = sub.rows.inverse_mass[pair.a] + (
            sub.rows.inverse_mass[pair.b] if pair.b >= 0 else 0
        )
        pull = max(pull, point.force * weight)
    is_supported = sub.bodies[pair.a].is_supported or sub.bodies[pair.b].is_supported
    if point.rate >= 0.0 and is_supported:  # the other supports may not hold it up
        pull = max(pull, sub.load)
    gap = point.gap - clearance_of(sub, pair)
    return Approach(gap, point.rate, pull, pair.thickness, pair.restitution, pair.struck_at)


@kernel
def foresee_joints(sub: Substeps, state: State) -> float:
    """Gives the time to their next impact. An equality has one if an edit or a kink upsets it."""
    soonest = math.inf
    for r in range(sub.rows.joint_rows):
        this = sub.rows.table[r]
        link = sub.links[r]
        size = size_of(sub, this)
        time = math.inf
        link.awaited = False
        if this.kind == EQUALITY and sub.round < sub.first_round and not is_dropped(this):
            time = 0.0 if abs(link.rate) > sub.noise + SLOP * sub.speed else math.inf
        elif this.kind == ONE_SIDED and this.weight > 0.0:
            pull = max(pull_on(sub, state, this), link.force * this.weight or -math.inf)
            approach = Approach(this.error, link.rate, pull, size, this.restitution, -math.inf)
            link.awaited = is_impact(sub, state, approach)
            time = time_to_strike(sub, approach) if link.awaited else math.inf
        link.due = time == 0.0
        soonest = min(soonest, time)
    return soonest


@kernel
def foresee(sub: Substeps, state: State, left: float, everything: bool) -> float:
    """Choose `usual` and `h`, and give the time to the next impact.

    After a round, only the pairs that it has disturbed need another look.
    """
    pairs = next_table(sub.tables).pairs
    sub.usual = min(sub.usual, measure_bodies(sub, state))
    for k in range(sub.first_pair, sub.stop_pair):
        if everything or is_disturbed(sub, pairs[k], sub.round):
            if not everything:
                measure_rates(sub, state, pairs[k])
            update_pair(sub, state, k)
    sub.usual = max(sub.usual, sub.shortest)
    sub.h = left / max(1.0, math.ceil(left / sub.usual - SLIGHT))
    soonest = foresee_joints(sub, state)
    for pair in pairs_of(sub):
        if pair.count:
            if everything or is_disturbed(sub, pair, sub.round):
                foresee_pair(sub, state, pair)
            soonest = min(soonest, pair.next_impact)
    return soonest


@kernel
def resolve_round(sub: Substeps, state: State) -> None:
    """The hook `Substeps.resolve_round`."""
    list_round(sub, state)
    call(sub.pack, state, 0.0)
    bounces = any_bounces(sub)
    tolerance = IMPACT_SOLVED if (bounces or sub.with_joints) and is_smooth(sub) else SOLVED
    if not call(sub.solve, state, tolerance):
        require_way_out(sub, state)
    if bounces:
        rebound(sub, state, tolerance)
    breaks = sub.with_joints and sub.rows.can_break and bear_what_links_can(sub, state)
    gained = energy_of_changes(sub, state)
    note_changes(sub, state)
    store_velocities(sub, state)
    open_account(sub.work)
    read_impulses(sub, state, 0.0)
    heat = sub.work.supplied - gained if breaks or sub.work.can_lose else 0.0
    book(sub, state, max(heat, 0.0))
    sub.round += 1
    for i in active_bodies(sub):
        body = sub.bodies[i]
        if extent(as_vec(body.shift)) + extent(as_vec(body.twist)) > 0.0:
            body.struck_in = sub.round
    for entry in sub.entries[: sub.entry_count]:
        restore_manifold(sub, entry)
    if breaks:
        break_links(sub, state)


@kernel(inline=True)
def list_round(sub: Substeps, state: State) -> None:
    """What strikes now; and, if the island can afford it, whatever touches and never bounces."""
    table = next_table(sub.tables)
    with_supports = sub.timed and sub.timing_work < TIMING_WORK
    begin_problem(sub)
    for k in range(sub.first_pair, sub.stop_pair):
        pair = table.pairs[k]
        if pair.count and pair.next_impact == 0.0 and has_user_law(sub.materials, pair.a, pair.b):
            ask_law_of_pair(sub, state, pair)
        supports = with_supports and pair.restitution == 0.0
        if pair.count and (supports or pair.next_impact == 0.0):
            list_struck_manifolds(sub, state, k, supports)
            pair.struck_at = state.time
    if sub.rows.joint_rows and involves_joints(sub):
        for r in sub.bounded[: sub.one_sided_count]:
            this = sub.rows.table[r]
            holds = this.restitution == 0.0 and this.error <= SLOP * size_of(sub, this)
            sub.links[r].closed = sub.links[r].due or holds
        add_joints(sub, state, 0.0)
    sub.timing_work += sub.point_count


@kernel
def ask_law_of_pair(sub: Substeps, state: State, pair: Pair) -> None:
    """About the point that strikes fastest."""
    points = points_of(sub, pair)
    first = 0
    for k, point in enumerate(points):
        if point.due and (point.rate < points[first].rate or not points[first].due):
            first = k
    place = row(state.position, pair.a) + as_vec(points[first].arm)
    normal = as_vec(points[first].normal)
    speed = max(0.0, -points[first].rate)
    pair.restitution = ask_user_law(sub.materials, state, pair.a, pair.b, place, normal, speed)


@kernel(inline=True)
def list_struck_manifolds(sub: Substeps, state: State, number: int, supports: bool) -> None:
    table = next_table(sub.tables)
    pair = table.pairs[number]
    k = pair.first
    while k < pair.first + pair.count:
        points = table.points[k : k + table.points[k].count]
        takes_part = False
        for point in points:
            touches = supports and is_touching(point.gap, point.force, pair.thickness)
            point.closed = point.due or (touches and not brushes_past(sub, state, pair, point))
            takes_part |= point.closed
        if takes_part:
            points[0].slides = False
            if len(points) > 1:
                centre_on_closed(points)
                measure_slip(sub, state, pair, points[0])
            add_manifold(sub, state, number, k)
        k += len(points)


@kernel
def centre_on_closed(points: Any) -> None:
    """The centre of pressure of an impact is not that of the steady forces."""
    leader = points[0]
    count = 0.0
    centre = Vec(0.0, 0.0, 0.0)
    for point in points:
        if point.closed:
            count += 1.0
            centre += as_vec(point.arm)
    assign(leader.centre, centre / count)
    leader.mean_radius = 0.0
    for point in points:
        if point.closed:
            leader.mean_radius += leader.spread * norm(as_vec(point.arm) - centre / count) / count


@kernel(inline=True)
def restore_manifold(sub: Substeps, entry: Any) -> None:
    place_friction(sub, next_table(sub.tables).pairs[entry.pair])


@kernel(inline=True)
def involves_joints(sub: Substeps) -> bool:
    found = False
    for i in active_bodies(sub):
        found |= sub.rows.jointed[i]
    for link in sub.links[: sub.rows.joint_rows]:
        found |= link.due
    return bool(found)


@kernel(inline=True)
def rebound(sub: Substeps, state: State, tolerance: float) -> None:
    """With friction off the centre line, a full rebound can hold more energy than went in."""
    stopped = abs(energy_of_changes(sub, state))
    for quarters in range(4, -1, -1):
        if sub.entry_count:
            call(layout_of(sub).begin_rebound, state, quarters / 4)
        if sub.with_joints:
            begin_joint_rebound(sub, quarters / 4)
        call(sub.solve, state, tolerance)
        may_gain = sub.is_driven or is_smooth(sub)
        if may_gain or energy_of_changes(sub, state) <= SOLVED * stopped:
            return


@kernel(inline=True)
def is_smooth(sub: Substeps) -> bool:
    """Every manifold of the round."""
    found = True
    for entry in sub.entries[: sub.entry_count]:
        found &= next_table(sub.tables).pairs[entry.pair].static == 0.0
    return found


@kernel(inline=True)
def any_bounces(sub: Substeps) -> bool:
    found = False
    for entry in sub.entries[: sub.entry_count]:
        found |= next_table(sub.tables).pairs[entry.pair].restitution > 0.0
    for r in sub.bounded[: sub.one_sided_count]:
        found |= sub.with_joints and sub.links[r].due and sub.rows.table[r].restitution > 0.0
    return bool(found)


@kernel
def bear_what_links_can(sub: Substeps, state: State) -> bool:
    """A link passes on as much of the round as it can bear, and the rest never acts. Gives whether
    one breaks."""
    rows = sub.rows
    for this in rows.table[: rows.joint_rows]:
        this.step = this.force
    load_ratio = load_ratio_of(sub, state, IMPULSE)
    if load_ratio <= 1.0:
        return False
    for i in active_bodies(sub):
        motion = rows.motion[i]
        linear = velocity_of(state, i) + (linear_of(motion) - velocity_of(state, i)) / load_ratio
        angular = spin_of(state, i) + (angular_of(motion) - spin_of(state, i)) / load_ratio
        set_motion(motion, linear, angular)
    return True


@kernel
def pass_shock_on(sub: Substeps, state: State, left: float) -> None:
    """Resolve all that strikes now, and choose the next sub-step."""
    sub.timed = sub.timing_work + sub.extent <= TIMING_WORK
    sub.first_round = sub.round + 1
    most_rounds = min(max(16.0, SHOCK_WORK / sub.extent), 200.0 + 2.0 * sub.extent)
    lossy_rounds = max(4.0, LOSSY_SHOCK_WORK / sub.extent)
    soonest = foresee(sub, state, left, True)
    struck_joints = False
    for _ in range(int(most_rounds)):
        if soonest > 0.0 or lossy_rounds < 1.0:
            break
        keep_to_plane(sub, state)
        call(sub.resolve_round, state)
        struck_joints |= sub.with_joints
        sub.spent += sub.extent
        lossy_rounds -= sub.work.can_lose
        soonest = foresee(sub, state, left, False)
        check_interrupt()
    keep_to_plane(sub, state)
    if struck_joints and sub.rows.joint_rows:
        adjust_reactions(sub, state)
    if soonest == 0.0:
        soonest = collapse(sub)
    if sub.timed and soonest < sub.h:
        sub.h = soonest
        sub.timing_work += sub.extent


@kernel
def collapse(sub: Substeps) -> float:
    """Bodies that still rattle move on together, but elastic ones wait for the next sub-step.

    Gives the time to the next impact of any others.
    """
    soonest = math.inf
    for pair in pairs_of(sub):
        rattles = pair.count > 0 and pair.next_impact == 0.0
        if pair.count and not rattles:
            soonest = min(soonest, pair.next_impact)
        for point in points_of(sub, pair):
            point.awaited &= pair.restitution == 1.0 or not rattles
            point.due = False
    for r in range(sub.rows.joint_rows):
        link = sub.links[r]
        link.awaited &= sub.rows.table[r].restitution == 1.0 or not link.due
        link.due = False

    return soonest
