"""Which ropes pull. Each either pulls and holds, or is slack and would not lengthen anyway:

    λ ≥ 0,   b − A λ ≤ 0,   and one of the two is zero.

Guess, solve, and switch every rope that breaks its rule. If that stops helping, switch one at a
time, which cannot go round in circles.
"""

import math

from newtonia.core.jit import Floats, Ints, Record, kernel
from newtonia.core.numerics.vectors import clear
from newtonia.core.plan.state import State
from newtonia.systems.joints.constraints import find_rates
from newtonia.systems.joints.solver import Solver, is_used, solve_taut
from newtonia.systems.joints.sparse import diagonal, multiply, solve
from newtonia.systems.joints.tolerances import MOST_TRIALS, PUSH, REACH, SMALLEST_HOP

PATIENCE = 3  # rounds of switching all at once that may bring no gain


class Ropes(Record):
    solver: Solver
    rows: Ints
    rate: Floats  # ċ
    excess: Floats  # b − A λ
    unit: Floats
    share: Floats


@kernel
def find_resting_ropes(ropes: Ropes, state: State) -> None:
    """Only a rope that is at full length, and not leaving it, can carry a steady force."""
    solver, c = ropes.solver, ropes.solver.constraints
    find_rates(c, state, ropes.rate)
    for k in ropes.rows:
        reach, inward = REACH * c.blur[k], max(0.0, -ropes.rate[k])
        stays = inward * state.dt <= reach or inward**2 <= SMALLEST_HOP * reach * c.relative_scale
        solver.may_pull[k] = c.error[k] >= -reach and stays
        solver.margin[k] = 0.5 * PUSH * c.acceleration_scale


@kernel(inline=True)
def set_taut(solver: Solver, k: int, taut: bool) -> None:
    solver.chosen &= solver.taut[k] == taut
    solver.taut[k] = taut


@kernel(inline=True)
def is_wrong(ropes: Ropes, k: int) -> bool:
    solver = ropes.solver
    if is_used(solver, k):
        return bool(solver.multiplier[k] * diagonal(solver.matrix, k) < -solver.margin[k])
    return bool(solver.may_pull[k] and ropes.excess[k] > solver.margin[k])


@kernel
def choose_ropes(ropes: Ropes, state: State) -> None:
    solver = ropes.solver
    for k in ropes.rows:
        set_taut(solver, k, solver.may_pull[k] and solver.b[k] >= -solver.margin[k])
    fewest, patience, rounds = len(ropes.rows) + 1, PATIENCE, MOST_TRIALS + 4 * len(ropes.rows)
    for attempt in range(rounds):
        solve_taut(solver, state, solver.multiplier)
        multiply(solver.matrix, solver.multiplier, ropes.excess)
        count, last = 0, 0
        for k in ropes.rows:
            ropes.excess[k] = solver.b[k] - ropes.excess[k]
            if is_wrong(ropes, k):
                count, last = count + 1, k
        if count == 0 or attempt == rounds - 1:
            return
        fewest, patience = (count, PATIENCE) if count < fewest else (fewest, patience - 1)
        for k in ropes.rows:
            if (k == last or patience > 0) and is_wrong(ropes, k):
                if solver.taut[k] and not is_used(solver, k):
                    relieve_another(ropes, k)
                else:
                    set_taut(solver, k, not solver.taut[k])
        if solver.chosen:  # nothing can give way, as when two ropes pull in one straight line
            return


@kernel
def relieve_another(ropes: Ropes, k: int) -> None:
    """Rope k seemed to repeat others, yet would stretch. Slacken the first that it relieves."""
    solver, share = ropes.solver, ropes.share
    clear(ropes.unit)
    ropes.unit[k] = 1.0
    multiply(solver.matrix, ropes.unit, share)
    solve(solver.matrix, share, share)
    least, first = math.inf, -1
    for j in ropes.rows:
        if share[j] > math.sqrt(PUSH) and solver.multiplier[j] < least * share[j]:
            least, first = solver.multiplier[j] / share[j], j
    if first >= 0:
        set_taut(solver, first, False)
