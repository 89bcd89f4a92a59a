"""Scenes that would take an infinite force, which stop the run.

They show in two ways. A row that was left out, as only repeating others, fails to hold by itself.
Or a one-sided row's λ runs away, held back by nothing but the regulariser.
"""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import residual
from newtonia.systems.constraints.rows import EQUALITY, FRICTION, ONE_SIDED, Row
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import (
    DISAGREEMENT,
    MOST_JAMMED,
    SPEED_NOISE,
    UNHELD,
    WEDGING,
)

DEAD_STRAIGHT = (
    "Joints: the links at {a} are pulled dead straight, and it would take an infinite tension to "
    "hold them so against a sideways push. Let them sag a little, or use a Spring for one."
)
FIGHT = (
    "Joints: {a} cannot move as it is driven to, since another Motor or Driven body fights that, "
    "or its links lock it. Remove one of them, or give the Motor a `limit`."
)
BLOCKED = (
    "A Motor or a Driven body forces {a} against a stop, a taut rope or something solid, which "
    "would take an infinite force. Give the Motor a `limit`, or end its motion sooner."
)
WEDGED = (
    "A Conveyor drags {a} into a wedge, where the forces would grow without bound. Stop the "
    "Conveyor, lower the friction, or leave the body more room."
)


@kernel(inline=True)
def is_dropped(this: Row) -> bool:
    return bool(this.kind == EQUALITY and this.least_pivot == LEFT_OUT and this.weight > 0.0)


@kernel(inline=True)
def runs_away(problem: Problem, this: Row, load: float) -> bool:
    size = this.force * this.weight * problem.mass_ratio
    return bool(this.kind == ONE_SIDED and size * UNHELD**2 > load)


@kernel(inline=True)
def is_driving(problem: Problem) -> bool:
    found = False
    for r in used_rows(problem):
        this = problem.rows.table[r]
        found |= this.last > this.stop or (this.is_motor and this.kind == EQUALITY)
        found |= this.kind == ONE_SIDED and this.known_rate != 0.0
    return bool(found)


@kernel
def require_finite_forces(problem: Problem, state: State, load: float, solved: bool) -> None:
    rows = problem.rows
    driving = problem.rows.has_drives and is_driving(problem)
    if driving:
        require_unblocked(problem, state, load)
    elif rows.has_drives:
        require_unwedged(problem, state, load)
    if (
        not rows.has_loop
        or problem.count == 0
        or problem.used[problem.count - 1] >= rows.joint_rows
    ):
        return
    for r in used_rows(problem):
        this = rows.table[r]
        unheld = abs(residual(rows, this)) > UNHELD * load + this.tolerance / state.dt**2
        if (is_dropped(this) and unheld and solved) or runs_away(problem, this, load):
            state.culprit = this.owner
            if driving:
                raise Fault(FIGHT)
            raise Fault(DEAD_STRAIGHT)


@kernel
def require_unblocked(problem: Problem, state: State, load: float) -> None:
    """A jam among many bodies is left to the sub-steps, in which it may yet give way."""
    rows = problem.rows
    jammed = 0
    for r in used_rows(problem):
        if runs_away(problem, rows.table[r], load):
            state.culprit = rows.table[r].owner
            jammed = jammed + (r >= rows.joint_rows)
            if r < rows.joint_rows:
                raise Fault(BLOCKED)
    if 0 < jammed <= MOST_JAMMED:
        raise Fault(BLOCKED)


@kernel
def require_unwedged(problem: Problem, state: State, load: float) -> None:
    """A moving surface's friction presses a body into a wedge, which raises that friction."""
    rows = problem.rows
    for r in used_rows(problem):
        this = rows.table[r]
        if this.known_rate != 0.0 and is_wedged(problem, this, load):
            state.culprit = this.owner
            raise Fault(WEDGED)


@kernel(inline=True)
def is_wedged(problem: Problem, this: Row, load: float) -> bool:
    size = abs(this.force) * this.weight * problem.mass_ratio
    return bool(this.kind == FRICTION and size > WEDGING * load)


@kernel
def any_wedged(problem: Problem) -> bool:
    found = False
    for r in used_rows(problem):
        found |= is_wedged(problem, problem.rows.table[r], problem.load)
    return found


@kernel
def require_agreement(problem: Problem, state: State) -> None:
    """Just after solving for impulses."""
    rows = problem.rows
    if rows.has_drives and is_driving(problem):
        for r in used_rows(problem):
            this = rows.table[r]
            allowed = DISAGREEMENT * rows.noise / SPEED_NOISE + this.tolerance / state.dt
            if is_dropped(this) and abs(residual(rows, this)) > allowed:
                state.culprit = this.owner
                raise Fault(FIGHT)
