"""Putting bodies back on their joints with no time passing, as after an edit or a merge."""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.stepping import settle_rows
from newtonia.systems.constraints.rows import JOINTS_ALONE
from newtonia.systems.islands.graph import measure_noise
from newtonia.systems.islands.solver import Solver


@kernel
def take_all_joints(solver: Solver, state: State) -> None:
    rows = solver.rows
    members = solver.members
    rows.body_count = 0
    members.pair_count = 0
    members.joint_count = len(members.joints)
    for i in solver.graph.mobile:
        if rows.jointed[i]:
            rows.bodies[rows.body_count] = i
            rows.body_count = rows.body_count + 1
    for j in range(members.joint_count):
        members.joints[j] = j
    measure_noise(rows, state)


@kernel(inline=True)
def expect_edits(solver: Solver) -> None:
    """Ready the direct solver for joints that an edit may have opened, at whatever cost."""
    direct = solver.direct
    direct.edited = True
    direct.sagging = False
    direct.problem.most_work = math.inf
    solver.rows.has_had_impulses = False


@kernel
def project_onto_joints(solver: Solver, state: State) -> None:
    direct = solver.direct
    expect_edits(solver)
    direct.spatial = True
    for _ in range(2):
        call(direct.list_rows, state, JOINTS_ALONE)
        settle_rows(direct, state)


@kernel
def project_velocities(solver: Solver, state: State) -> None:
    dissipated = state.dissipated
    direct = solver.direct
    take_all_joints(solver, state)
    direct.spatial = True
    direct.problem.most_work = math.inf
    solver.rows.has_had_impulses = False
    call(direct.list_rows, state, JOINTS_ALONE)
    call(direct.resolve_impacts, state)
    state.dissipated = dissipated


@kernel
def shut_joints(solver: Solver, state: State) -> None:
    if state.time <= solver.ledger.edited_at:
        take_all_joints(solver, state)
        project_onto_joints(solver, state)
