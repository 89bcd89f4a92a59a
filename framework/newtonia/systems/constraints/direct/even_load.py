"""Sharing a load among redundant contacts as equally stiff supports would share it.

Rigid ones leave that open, and friction then depends on an accident: a wheel that happens to get
no load would slip. Contacts that all yield a little, and alike, have the least Σ λ². Their friction
yields far more, so as in the textbook there is only as much of it as is needed.
"""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.active_set import (
    can_resist,
    components,
    load_of,
    newton_step,
    size_of_slip,
)
from newtonia.systems.constraints.gauss_seidel import bound_of, sweep_friction
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import residual, set_force
from newtonia.systems.constraints.rows import (
    ACTIVE,
    AT_BOUND,
    EQUALITY,
    ONE_SIDED,
    SLIDING,
)
from newtonia.systems.constraints.tolerances import (
    BREAKAWAY,
    MOST_SHARINGS,
    NEARLY_SOLVED,
    REFINE_BELOW,
)


@kernel
def even_out(problem: Problem, state: State) -> float:
    """From one answer to the even one, or failing that back to the first. Gives 1 for either."""
    rows = problem.rows
    closed = BREAKAWAY * load_of(problem)
    has_idle_row = reopen_touching_rows(problem, closed)
    if not (has_idle_row or problem.pattern.matrix.weakest < REFINE_BELOW):
        return 1.0
    for r in used_rows(problem):
        rows.table[r].start_force = rows.table[r].force
    make_consistent(problem, closed)
    problem.compliance = least_weight(problem)
    share_by_yielding(problem, state)
    problem.compliance = 0.0
    if call(problem.solve, state):
        return 1.0
    for r in used_rows(problem):
        set_force(rows, rows.table[r], rows.table[r].start_force)
    return call(problem.solve, state)


@kernel(inline=True)
def make_consistent(problem: Problem, closed: float) -> None:
    """Redundant contacts disagree by their rounding, which would drive the load from one to
    another. So take what is left of w in those that are shut out of their b."""
    for r in used_rows(problem):
        this = problem.rows.table[r]
        left = residual(problem.rows, this)
        if this.kind == ONE_SIDED and abs(left) <= closed:
            this.offset -= left


@kernel(inline=True)
def share_by_yielding(problem: Problem, state: State) -> None:
    """One Newton step does it, unless friction at its bound must turn as the load shifts."""
    for _ in range(MOST_SHARINGS):
        for _ in range(problem.count + 1):  # each step that falls short puts a row at its bound
            if newton_step(problem, state, 1.0):
                break
        change = turn_friction_against_slip(problem)
        if change <= NEARLY_SOLVED * load_of(problem) or problem.rows.work > problem.most_work:
            return
        reopen_touching_rows(problem, change)


@kernel(inline=True)
def turn_friction_against_slip(problem: Problem) -> float:
    """Gives the largest change that this makes in a w."""
    rows = problem.rows
    change = 0.0
    for r in used_rows(problem):
        if rows.table[r].width == 2 and rows.table[r].mode == AT_BOUND:
            change = max(change, sweep_friction(rows, r, 1.0))
    return change


@kernel
def reopen_touching_rows(problem: Problem, closed: float) -> bool:
    """Let each contact that stays shut with no force take some, and any friction that does not slip
    leave its bound. A w of up to `closed` counts as zero. Gives whether there was such a row."""
    rows = problem.rows
    found = False
    for r in used_rows(problem):
        this = rows.table[r]
        is_free = False
        if this.kind == ONE_SIDED:
            is_free = max(this.force * this.weight, residual(rows, this)) <= closed
        elif this.width and this.mode != SLIDING and can_resist(rows, this):
            x, y, _, _ = components(rows, r)
            room = bound_of(rows, this) - math.hypot(x, y)
            is_free = max(room * this.weight, size_of_slip(rows, r)) <= closed
        if is_free:
            this.mode = ACTIVE
            found = True
    return found


@kernel(inline=True)
def least_weight(problem: Problem) -> float:
    least = math.inf
    for r in used_rows(problem):
        this = problem.rows.table[r]
        if this.kind != EQUALITY and this.weight > 0.0:
            least = min(least, this.weight)
    return least if least < math.inf else 0.0
