"""Finding the forces of contacts and joints as the bodies stand, while changing nothing."""

import math

from newtonia.core.base.tolerances import LEAST_SHARE
from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import clear
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.constraints.direct.breaking import share_load
from newtonia.systems.constraints.direct.solver import select_problem, use
from newtonia.systems.constraints.rows import JOINTS_ALONE, ONE_SIDED, bodies_of
from newtonia.systems.constraints.tolerances import SLIP, SPEED_NOISE
from newtonia.systems.constraints.warm_start import cached_force, find_entry, open_cache
from newtonia.systems.islands.budget import is_too_large
from newtonia.systems.islands.graph import expect_reach
from newtonia.systems.islands.groups import make_current
from newtonia.systems.islands.ledger import METHOD, SUBSTEPS
from newtonia.systems.islands.projection import take_all_joints
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import WHOLE_BUDGET
from newtonia.systems.substeps.table import last_table, open_tables
from newtonia.systems.substeps.tolerances import SOLVED


@kernel
def examine(solver: Solver, state: State, body: float) -> None:
    """Fill the table for this body's island, or for all the joints alone if it is negative.

    Where they cannot be solved for, the forces are those of the last sub-step.
    """
    direct = solver.direct
    i = int(body)
    solved = 0.0
    accelerate(state)
    open_cache(direct.cache, state)
    direct.spatial = True
    direct.spent_share = 0.0
    direct.whole_budget = math.inf
    solver.rows.work = 0.0
    direct.problem.most_work = 100 * WHOLE_BUDGET
    if i < 0:
        take_all_joints(solver, state)
    else:
        take_island_of(solver, state, i)
    was_stepped = solver.only_substeps if i < 0 else solver.ledger.bodies[i, METHOD] == SUBSTEPS
    is_large = i >= 0 and is_too_large(solver, state, solver.graph.island[i])
    approximated = i >= 0 and (contacts_bear_load(solver, state) if was_stepped else is_large)
    call(direct.list_rows, state, JOINTS_ALONE if was_stepped or is_large else 1.0)
    if was_stepped:
        allow_for_substeps(solver)
    if not approximated:
        solved = call(direct.choose, state)
    if not solved:
        recall_forces(solver, state)
    joints = solver.rows.table[: solver.rows.joint_rows]
    for this in joints:
        this.step = this.force
    share_load(direct.problem, state)
    for this in joints:
        this.force = this.step


@kernel
def list_near_pairs(solver: Solver, state: State) -> None:
    near = solver.graph.near
    if solver.has_contacts:
        near.least_speed = 0.0
        clear(near.lag)
        for j in near.colliders.movers:
            near.in_pile[j] = solver.ledger.bodies[j, METHOD] == SUBSTEPS
        stretch = near.stretch
        call(solver.find_candidates, state, LEAST_SHARE * state.dt)
        near.stretch = stretch


@kernel(inline=True)
def take_island_of(solver: Solver, state: State, i: int) -> None:
    list_near_pairs(solver, state)
    expect_reach(solver.graph, state, LEAST_SHARE * state.dt)
    call(solver.find_islands, state)
    make_current(solver, state, solver.graph.island[i])


@kernel(inline=True)
def contacts_bear_load(solver: Solver, state: State) -> bool:
    """In the current island, as the last sub-step left them."""
    tables = solver.stepper.tables
    table = last_table(tables)
    open_tables(tables, state)
    found = False
    for i in bodies_of(solver.rows):
        k = tables.head[i]
        while k >= 0:
            pair = table.pairs[k]
            for point in table.points[pair.first : pair.first + pair.count]:
                found |= point.force > 0.0
            k = pair.following
    return bool(found)


@kernel(inline=True)
def allow_for_substeps(solver: Solver) -> None:
    """They leave a little slip, and a rope that bears a load a little slack or too long."""
    cache = solver.direct.cache
    solver.rows.noise *= SOLVED / (SLIP * SPEED_NOISE)
    for this in solver.rows.table[: solver.rows.joint_rows]:
        if this.kind == ONE_SIDED and cached_force(cache, find_entry(cache, this), this.slot) > 0.0:
            this.error = min(this.error, 0.0)
            this.rate = 0.0


@kernel(inline=True)
def recall_forces(solver: Solver, state: State) -> None:
    rows = solver.rows
    cache = solver.direct.cache
    r = 0
    while r < rows.count:
        first = rows.table[r]
        entry = find_entry(cache, first)
        use(rows, r, first.kind != ONE_SIDED or first.error <= first.tolerance, True)
        for this in rows.table[r : r + first.row_count]:
            this.force = cached_force(cache, entry, this.slot)
        r += rows.table[r].row_count

    select_problem(solver.direct.problem, state)
