"""Stages that a sub-step, a round of impacts and a separation share."""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, extent, unsigned
from newtonia.core.plan.state import State, is_driven
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.constraints.impossible import BLOCKED
from newtonia.systems.constraints.rows import EVERY_ROW, bodies_of
from newtonia.systems.substeps.bodies import store_shifts
from newtonia.systems.substeps.joints import (
    add_joints,
    begin_joint_projection,
    cache_forces,
    close_links,
    end_joint_projection,
    factorise_joints,
    read_joints,
)
from newtonia.systems.substeps.manifolds import (
    arm_of_b,
    brushes_past,
    clear_forces,
    clear_support,
    is_touching,
    keep_directions,
    locate_points,
    measure_rates,
    note_support,
    place_friction,
    relative_motion,
    update_pair,
)
from newtonia.systems.substeps.packing import add_manifold, begin_problem
from newtonia.systems.substeps.stepper import Substeps, layout_of, pairs_of, points_of
from newtonia.systems.substeps.table import next_table
from newtonia.systems.substeps.tolerances import RUNAWAY, SLOP


@kernel
def locate_rows(sub: Substeps, state: State) -> None:
    """Find the gaps and the directions of all rows, as the bodies now stand."""
    for pair in pairs_of(sub):
        if pair.count:
            keep_directions(sub, pair)
            locate_points(sub, state, pair)
            place_friction(sub, pair)
    if sub.rows.joint_rows:
        call(sub.rows.sources.update, state, EVERY_ROW)
        sub.factorised = False


@kernel
def keep_to_plane(sub: Substeps, state: State) -> None:
    """Go over to space if some contact leads out of the plane."""
    leaves = sub.rows.planar and sub.rows.joint_rows > 0 and sub.rows.leaves_plane
    is_spatial = False
    for pair in pairs_of(sub):
        leaves |= pair.leaves_plane
        is_spatial |= pair.is_spatial
    if sub.narrow.planar and (leaves or is_spatial):
        sub.narrow.planar = False
        for k in range(sub.first_pair, sub.stop_pair):
            update_pair(sub, state, k)
            leaves |= next_table(sub.tables).pairs[k].leaves_plane
    if sub.rows.planar and leaves:
        sub.rows.planar = False
        if sub.rows.joint_rows:
            cache_forces(sub, state)
            call(sub.list_joints, state)


@kernel
def list_problem(sub: Substeps, state: State, h: float) -> None:
    """Pack the joints, and the manifolds that are loaded or are near, each with its force for h."""
    table = next_table(sub.tables)
    begin_problem(sub)
    for number in range(sub.first_pair, sub.stop_pair):
        pair = table.pairs[unsigned(number)]
        k = pair.first
        while k < pair.first + pair.count:
            leader = table.points[unsigned(k)]
            takes_part = extent(as_vec(leader.friction)) + extent(as_vec(leader.torque)) > 0.0
            for point in table.points[k : k + leader.count]:
                touches = is_touching(point.gap, point.force, pair.thickness) and not point.awaited
                point.closed = touches and not brushes_past(sub, state, pair, point)
                takes_part |= point.force > 0.0 or point.gap <= NEAR * pair.thickness
            if takes_part:
                add_manifold(sub, state, number, k)
            k += leader.count
    if sub.rows.joint_rows:
        close_links(sub)
        add_joints(sub, state, h)
    call(sub.pack, state, h)


@kernel
def read_impulses(sub: Substeps, state: State, h: float) -> None:
    if sub.entry_count:
        call(layout_of(sub).read, state, h)
    if sub.with_joints:
        read_joints(sub, h)


@kernel
def forget_runaway_forces(sub: Substeps, state: State) -> None:
    """Wedged contacts can press against each other with any force. If each solve began from the
    last, that would grow without end, and throw the bodies apart when one lets go."""
    mass = 0.0
    for i in bodies_of(sub.rows):
        mass += state.mass[i] or 1.0
    greatest = 0.0
    for pair in pairs_of(sub):
        for point in points_of(sub, pair):
            greatest = max(greatest, point.force)
    if greatest <= RUNAWAY * mass * (sub.load + sub.speed / state.dt):
        return
    for pair in pairs_of(sub):
        for point in points_of(sub, pair):
            clear_forces(point)
    for link in sub.links[: sub.rows.joint_rows]:
        link.force = 0.0


@kernel
def project(sub: Substeps, state: State, h: float) -> float:
    """Shift the bodies on from `Rows.motion`, by the least that leaves no overlap or open joint.

    The velocities stay as they are. Gives the applied forces' work on all of the shift.
    """
    if sub.entry_count:
        call(layout_of(sub).begin_projection, state, h)
    if sub.with_joints:
        factorise_joints(sub, state)
        begin_joint_projection(sub, h)
    sub.is_projection = True
    call(sub.solve, state, SLOP / 4)
    sub.is_projection = False
    if sub.with_joints:
        end_joint_projection(sub)
    return store_shifts(sub, state)


@kernel
def follow_pairs(sub: Substeps, state: State) -> None:
    """After a sub-step, bring the gaps and rates up to date, and note how far each moved."""
    clear_support(sub)
    for pair in pairs_of(sub):
        if pair.valid < 0.0:
            continue
        a = sub.bodies[unsigned(pair.a)]
        b = sub.bodies[pair.b]
        moved = as_vec(a.moved) - as_vec(b.moved)
        pair.moved += relative_motion(sub, pair, moved, as_vec(a.turned), as_vec(b.turned))
        if is_driven(state, pair.b):
            turning = state.drive.top_spin[pair.b] * sub.narrow.colliders.bound[pair.b]
            pair.moved += sub.h * (state.drive.top_speed[pair.b] + turning)
        for point in points_of(sub, pair):
            shift = as_vec(a.shift) + cross(as_vec(a.twist), as_vec(point.arm))
            shift -= as_vec(b.shift) + cross(as_vec(b.twist), arm_of_b(state, pair, point.arm))
            point.gap += dot(as_vec(point.normal), shift)
        note_support(sub, pair)
        if pair.count > 1:
            place_friction(sub, pair)
        measure_rates(sub, state, pair)


@kernel(inline=True)
def book(sub: Substeps, state: State, heat: float) -> None:
    """A test particle has no energy."""
    first = sub.rows.bodies[0]
    if state.mass[first] > 0.0 or not state.moves[first]:
        state.dissipated += heat
        state.supplied += sub.work.supplied


@kernel
def require_way_out(sub: Substeps, state: State) -> None:
    """Sweeps that never settle, under a drive, mean that it forces a body against something."""
    if sub.is_driven:
        state.culprit = sub.active[0]
        raise Fault(BLOCKED)
