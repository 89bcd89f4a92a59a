"""Solving A λ = b, and the forces that follow."""

import math

from newtonia.core.jit import Flags, Floats, Hook, Record, call, kernel
from newtonia.core.numerics.vectors import add_to, row
from newtonia.core.plan.state import State
from newtonia.systems.joints.constraints import (
    Constraints,
    assemble,
    find_accelerations,
    have_moved,
    measure,
)
from newtonia.systems.joints.sparse import Matrix, factorise, solve
from newtonia.systems.joints.tolerances import REFINE_BELOW, SMALLEST_PIVOT

LEFT_OUT = 2.0  # as the least pivot of a row: no pivot is more than its diagonal entry


class Solver(Record):
    """None of this is history: it all follows from the state, and is kept only to save time."""

    constraints: Constraints
    matrix: Matrix
    linear: Floats  # for each end, the weights that make A
    angular: Floats

    b: Floats
    multiplier: Floats  # λ
    correction: Floats
    tension: Floats  # the λ of the last forces

    taut: Flags  # rods, pivots, and the ropes that pull
    least_pivot: Floats  # LEFT_OUT unless the row is taut, and does not just repeat others
    may_pull: Flags  # the ropes that are free to become taut
    margin: Floats  # the part of b that is too small to decide whether a rope is taut

    chosen: bool = False  # `least_pivot` fits `taut` and the positions
    factored: bool = False
    # Within a step the same rows stay in use. Its trial points lie a little off the lengths,
    # where a rope would seem slack and a redundant rod would seem to lock the mechanism.
    frozen: bool = False

    # The parts that only some scenes need, and so only they compile.
    has_ropes: bool = False
    drop_redundant: Hook = Record.blank()
    choose_ropes: Hook = Record.blank()
    find_resting_ropes: Hook = Record.blank()


@kernel
def update(solver: Solver, state: State) -> None:
    """Bring c, J and A up to the present positions."""
    if have_moved(solver.constraints, state):
        measure(solver.constraints, state)
        assemble(solver.constraints, solver.matrix, solver.linear, solver.angular)
        solver.chosen = solver.factored = False


@kernel
def solve_taut(solver: Solver, state: State, multiplier: Floats) -> None:
    """Solve for `solver.b` with the rows that are taut now."""
    if not (solver.chosen or solver.frozen):
        for k in range(len(multiplier)):
            solver.least_pivot[k] = SMALLEST_PIVOT if solver.taut[k] else LEFT_OUT
        call(solver.drop_redundant, state)
        solver.chosen, solver.factored = True, False
    if not solver.factored:
        factorise(solver.matrix, solver.least_pivot)
        solver.factored = True
    solve(solver.matrix, solver.b, multiplier)


@kernel(inline=True)
def resolve(solver: Solver, state: State) -> None:
    """Find `solver.multiplier` for `solver.b`. Outside a step, also find which ropes pull."""
    if solver.has_ropes and not solver.frozen:
        call(solver.choose_ropes, state)
    else:
        solve_taut(solver, state, solver.multiplier)


@kernel(inline=True)
def is_used(solver: Solver, k: int) -> bool:
    return bool(solver.least_pivot[k] != LEFT_OUT)


@kernel(inline=True)
def refinements(solver: Solver) -> int:
    """A small pivot costs digits. Solving again for what is left over wins them back."""
    weakest = solver.matrix.weakest
    return 0 if weakest > REFINE_BELOW else int(math.log(weakest) / math.log(REFINE_BELOW))


@kernel
def push(solver: Solver, state: State) -> None:
    """Add the forces that make c̈ = 0."""
    c = solver.constraints
    update(solver, state)
    find_accelerations(c, state, solver.b)
    if not solver.frozen:
        call(solver.find_resting_ropes, state)
    resolve(solver, state)
    pull(c, state, solver.multiplier)
    for k in range(len(solver.b)):
        solver.tension[k] = solver.multiplier[k]
    scales = c.acceleration_scale, c.relative_scale
    for _ in range(refinements(solver)):
        find_accelerations(c, state, solver.b)
        solve(solver.matrix, solver.b, solver.correction)
        pull(c, state, solver.correction)
        for k in range(len(solver.b)):
            solver.tension[k] += solver.correction[k]
    c.acceleration_scale, c.relative_scale = scales


@kernel
def pull(c: Constraints, state: State, tension: Floats) -> None:
    for e in range(len(c.moves)):
        i, force = c.ends.body[e], -tension[e // 2]
        if c.moves[e]:
            add_to(state.acceleration, i, row(c.direction, e) * (force * c.inverse_mass[e]))
        if c.twists[e]:
            add_to(state.torque, i, row(c.lever, e) * force)
