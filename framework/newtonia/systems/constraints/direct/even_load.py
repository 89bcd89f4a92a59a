"""Sharing a load among redundant contacts as equally stiff supports would share it.

Rigid ones leave that open, and friction then depends on an accident: a wheel that happens to get
no load would slip. Contacts that all yield a little, and alike, have the least Σ λ². Their friction
yields far more, so as in the textbook there is only as much of it as is needed.
"""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.active_set import load_of, newton_step
from newtonia.systems.constraints.linear_system import Problem, block_of, used_rows
from newtonia.systems.constraints.motion import residual, set_force
from newtonia.systems.constraints.rows import ACTIVE, EQUALITY, FRICTION, ONE_SIDED, SLIDING
from newtonia.systems.constraints.tolerances import BREAKAWAY, MOST_SHARINGS, REFINE_BELOW


@kernel
def even_out(problem: Problem, state: State) -> float:
    """From one answer to the even one, or failing that back to the first. Gives 1 for either."""
    rows = problem.rows
    if not (reopen_touching_rows(problem) or problem.pattern.matrix.weakest < REFINE_BELOW**2):
        return 1.0
    problem.compliance = least_weight(problem)
    for _ in range(MOST_SHARINGS):  # each step that falls short puts a row at its bound
        if newton_step(problem, state, 1.0):
            break
    problem.compliance = 0.0
    if call(problem.solve, state):
        return 1.0
    for r in used_rows(problem):
        set_force(rows, rows.table[r], rows.table[r].start_force)
    return call(problem.solve, state)


@kernel(inline=True)
def reopen_touching_rows(problem: Problem) -> bool:
    """Let each contact that stays shut with no force take some, and its friction hold. Gives
    whether there was one."""
    rows = problem.rows
    closed = BREAKAWAY * load_of(problem)
    found = False
    for r in used_rows(problem):
        this = rows.table[r]
        this.start_force = this.force
        if this.kind == ONE_SIDED and this.force <= 0.0 and residual(rows, this) <= closed:
            found = True
            this.mode = ACTIVE
            for k in range(r + 1, r + this.row_count):
                if rows.table[k].kind == FRICTION and block_of(rows, k).mode != SLIDING:
                    rows.table[k].mode = ACTIVE
    return found


@kernel(inline=True)
def least_weight(problem: Problem) -> float:
    least = math.inf
    for r in used_rows(problem):
        this = problem.rows.table[r]
        if this.kind != EQUALITY and this.weight > 0.0:
            least = min(least, this.weight)
    return least if least < math.inf else 0.0
