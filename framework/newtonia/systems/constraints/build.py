"""Wiring the solvers' records and kernels together. Each part compiles when it is first needed."""

import numpy as np

from newtonia.core.jit import bind_lazily, reserve
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.constraints import active_set, linear_system
from newtonia.systems.constraints.direct import forces, impacts, projection, stepping
from newtonia.systems.constraints.direct.solver import Direct, list_rows
from newtonia.systems.constraints.linear_system import Problem
from newtonia.systems.constraints.pattern import Pattern
from newtonia.systems.constraints.redundancy import Rank, drop_redundant
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.constraints.sharing import Sharing, share_evenly
from newtonia.systems.constraints.warm_start import Cache


def build_rows(state: State) -> Rows:
    count = len(state.ids)
    rows = Rows(
        bodies=np.zeros(count, np.int64),
        inverse_mass=np.zeros(count),
        parts=np.ones(count),
        reach=np.zeros(count),
        jointed=np.zeros(count, np.bool_),
    )
    reserve(rows, "motion", count + 1)  # so that each body has one cache line
    return rows


def build_problem(rows: Rows, state: State) -> Problem:
    problem = Problem(
        rows=rows, pattern=Pattern(latest=np.zeros(len(state.ids), np.int64)), mass_ratio=1.0
    )
    rank = Rank(problem=problem, mobility=np.zeros(len(state.ids)))
    problem.select = bind_lazily(linear_system.select_rows, problem, state)
    problem.factorise = bind_lazily(linear_system.factorise_rows, problem, state)
    problem.solve_linear = bind_lazily(linear_system.solve_linear, problem, state)
    problem.solve = bind_lazily(active_set.solve, problem, state)
    problem.drop_redundant = bind_lazily(drop_redundant, rank, state)
    problem.share_evenly = bind_lazily(share_evenly, Sharing(rank=rank), state)
    return problem


def build_direct(problem: Problem, state: State) -> Direct:
    count = len(state.ids)
    direct = Direct(
        rows=problem.rows,
        problem=problem,
        cache=Cache(head=np.full(count, -1), first_head=np.full(count, -1)),
        start=Checkpoint.sized_for(state),
        origin=Checkpoint.sized_for(state),
        travel=np.zeros(count),
        rotation=np.zeros(count),
        eventful=np.zeros(count, np.bool_),
    )
    direct.list_rows = bind_lazily(list_rows, direct, state)
    direct.separate = bind_lazily(projection.separate, direct, state)
    direct.remove_drift = bind_lazily(projection.remove_drift, direct, state)
    direct.resolve_impacts = bind_lazily(impacts.resolve_impacts, direct, state)
    direct.unjam = bind_lazily(impacts.unjam, direct, state)
    direct.choose = bind_lazily(forces.choose, direct, state)
    direct.advance_by_events = bind_lazily(stepping.advance_by_events, direct, state)
    return direct
