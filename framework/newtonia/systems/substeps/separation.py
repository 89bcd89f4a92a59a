"""Parting bodies that were put inside each other. They keep their velocities."""

from newtonia.core.jit import Vec, check_interrupt, kernel
from newtonia.core.numerics.vectors import assign
from newtonia.core.plan.state import State
from newtonia.systems.collision.tolerances import NEAR, TOUCH
from newtonia.systems.constraints.motion import set_motion
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.tolerances import MOST_OVERLAP_PASSES
from newtonia.systems.substeps.manifolds import update_pair
from newtonia.systems.substeps.stages import (
    follow_pairs,
    keep_to_plane,
    list_problem,
    locate_rows,
    project,
)
from newtonia.systems.substeps.stepper import Substeps, active_bodies, pairs_of, points_of
from newtonia.systems.substeps.table import next_table
from newtonia.systems.substeps.tolerances import SLOP, TIMING_WORK


@kernel
def has_overlap(sub: Substeps) -> bool:
    for pair in pairs_of(sub):
        for point in points_of(sub, pair):
            if point.gap < -TOUCH * pair.thickness:
                return True
    return False


@kernel
def has_new_overlap(sub: Substeps) -> bool:
    """One that the last sub-step did not leave."""
    found = False
    for pair in pairs_of(sub):
        for point in points_of(sub, pair):
            found |= point.gap < -(NEAR if point.closed else 2.0 * SLOP) * pair.thickness
    return bool(found)


@kernel
def separate(sub: Substeps, state: State) -> None:
    """The hook `Substeps.separate`. What it takes against the applied forces is supplied."""
    zero = Vec(0.0, 0.0, 0.0)
    met_work_bound = sub.met_work_bound
    for _ in range(MOST_OVERLAP_PASSES):
        for i in bodies_of(sub.rows):
            body = sub.bodies[i]
            for part in (body.moved, body.turned, body.shift, body.twist):
                assign(part, zero)
        list_problem(sub, state, 0.0)
        for i in active_bodies(sub):
            set_motion(sub.rows.motion[i], zero, zero)
        state.supplied -= project(sub, state, 0.0)
        follow_pairs(sub, state)
        locate_rows(sub, state)
        deepest = 0.0
        for k in range(sub.first_pair, sub.stop_pair):
            update_pair(sub, state, k)
            pair = next_table(sub.tables).pairs[k]
            for point in points_of(sub, pair):
                deepest = max(deepest, -point.gap / pair.thickness)
        keep_to_plane(sub, state)
        check_interrupt()
        if deepest <= (SLOP if sub.extent < TIMING_WORK else NEAR):
            break
    sub.met_work_bound = met_work_bound  # the sub-steps go on with whatever is left
