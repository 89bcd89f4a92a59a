"""Projection: putting positions and velocities back on the rows, by the least change in each.

After a trial step this removes the integrator's drift, which is not booked, so that it shows in
`energy().error`. Before one it puts right what an edit has broken, and books that.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import EPSILON, MOST_SWING
from newtonia.core.jit import call, check_interrupt, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, as_vec, cross, norm
from newtonia.core.plan.rigid_body import is_spinning, kinetic_energy, update_angular_velocity
from newtonia.core.plan.state import State
from newtonia.systems.constraints.active_set import measure_load
from newtonia.systems.constraints.direct.solver import (
    CHANGED,
    FAILED,
    UNCHANGED,
    Direct,
    select_problem,
    use,
)
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import (
    angular_of,
    clear_motion,
    linear_of,
    load_velocities,
    store_impulses,
)
from newtonia.systems.constraints.rows import (
    EQUALITY,
    FRICTION,
    UNREGULARISED,
    USED_ROWS,
    WITH_CONTACTS,
    Row,
    Rows,
    bodies_of,
)
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import (
    CONTRADICTION,
    EDIT,
    MOST_DRIFT_PASSES,
    MOST_JOINT_PASSES,
    MOST_OVERLAP_PASSES,
)

CANNOT_HOLD = (
    "Joints cannot give every link on {a} its length at once. Check the lengths, and that no "
    "body was put out of its links' reach. With a fixed-step method, try a shorter dt."
)
HELD_INSIDE = (
    "The joints hold {a} inside {b}, so the two cannot be moved apart. Lengthen or move the link, "
    "or make a shape smaller. Two bodies that a Pivot, Hinge, Slider or Weld joins may overlap."
)


@kernel
def worst_violation(rows: Rows, count: int) -> tuple[float, int]:
    """Among the first rows, the largest error that is not allowed, in tolerances; and its row."""
    worst = 0.0
    where = 0
    for r in range(count):
        this = rows.table[r]
        if this.kind != FRICTION:
            error = 2.0 * abs(this.error) if this.kind == EQUALITY else -this.error
            if error > worst * this.tolerance:
                worst = error / this.tolerance
                where = r
    return worst, where


@kernel(inline=True)
def is_slight(this: Row) -> bool:
    """Whether the error is small beside both the row's length and its coordinates."""
    return bool(abs(this.error) <= CONTRADICTION * min(this.length, this.rounding / EPSILON))


@kernel
def separate(direct: Direct, state: State) -> float:
    """Shut the joints and undo the overlaps. The velocities stay as they are."""
    rows = direct.rows
    worst = worst_violation(rows, rows.count)[0]
    books = direct.edited and not direct.sagging and worst > EDIT
    before = kinetic_energy(state) + call(direct.potential, state) if books else 0.0
    with_contacts = rows.count > rows.joint_rows
    work = rows.work
    most_work = direct.problem.most_work
    direct.problem.most_work = math.inf
    moved = UNCHANGED
    if books and with_contacts and call(rows.sources.free_trapped, state):
        moved = CHANGED
        call(direct.list_rows, state, WITH_CONTACTS)
    if worst_violation(rows, rows.joint_rows)[0] > 1.0:
        moved = project(
            direct, state, False, MOST_JOINT_PASSES if direct.edited else MOST_OVERLAP_PASSES
        )
        if moved == FAILED and not direct.sagging:
            state.culprit = rows.table[worst_violation(rows, rows.joint_rows)[1]].owner
            raise Fault(CANNOT_HOLD)
        call(direct.list_rows, state, WITH_CONTACTS if with_contacts else 0.0)
    rows.work = work if direct.edited else rows.work
    direct.problem.most_work = most_work
    if with_contacts and moved != FAILED:
        moved = max(moved, project(direct, state, True, MOST_OVERLAP_PASSES))
        if moved == FAILED and books and rows.joint_rows and rows.work <= most_work:
            refuse_locked_overlap(direct, state)
    if books:
        state.supplied += kinetic_energy(state) + call(direct.potential, state) - before
    rows.has_had_impulses &= moved == UNCHANGED
    return moved


@kernel
def project(direct: Direct, state: State, with_contacts: bool, most_passes: int) -> float:
    """Newton's method, with a complementarity problem at each pass."""
    rows = direct.rows
    problem = direct.problem
    before = math.inf
    for attempt in range(most_passes):
        count = rows.count if with_contacts else rows.joint_rows
        worst, r = worst_violation(rows, count)
        error = abs(rows.table[r].error)
        stalled = is_slight(rows.table[r]) and worst > 0.9 * before
        if worst <= 1.0:
            return CHANGED if attempt else UNCHANGED
        if stalled and r < rows.joint_rows:  # redundant joints that do not quite agree
            return CHANGED if attempt > 1 else UNCHANGED
        before = worst
        r = 0
        while r < rows.count:
            this = rows.table[r]
            touches = this.kind == EQUALITY or this.error <= this.tolerance
            use(rows, r, r < count and touches, False)
            r += this.row_count
        select_problem(problem, state)
        set_offsets_to_errors(problem)
        measure_load(problem, 0.0)
        solved = call(problem.solve, state)
        if rows.work > problem.most_work or not (solved or rows.joint_rows):
            return FAILED
        displace(problem, state, error)
        call(direct.list_rows, state, WITH_CONTACTS if with_contacts else 0.0)
        check_interrupt()
    return FAILED


@kernel(inline=True)
def refuse_locked_overlap(direct: Direct, state: State) -> None:
    """Joints that lock an overlap would fight it for ever, and gain energy by it."""
    rows = direct.rows
    for this in rows.table[rows.joint_rows : rows.count]:
        if this.kind != FRICTION and -this.error > CONTRADICTION * this.length + this.tolerance:
            for end in rows.ends[this.start : this.stop]:
                if rows.jointed[end.body]:
                    state.culprit = this.owner
                    state.other = this.partner
                    raise Fault(HELD_INSIDE)


@kernel
def set_offsets_to_errors(problem: Problem) -> None:
    clear_motion(problem.rows)
    for r in used_rows(problem):
        this = problem.rows.table[r]
        this.offset = this.error
        this.force = 0.0


@kernel
def displace(problem: Problem, state: State, error: float) -> None:
    """Move each body by its motion, or by less if J would not hold so far.

    To remove a large error the links must swing far, so that error counts as length.
    """
    rows = problem.rows
    swing = MOST_SWING
    for r in used_rows(problem):
        this = rows.table[r]
        for e in range(this.start, this.stop):
            motion = rows.motion[rows.ends[e].body]
            apart = linear_of(motion)
            if e > this.start:
                apart -= linear_of(rows.motion[rows.ends[this.start].body])
            if e + 1 == this.stop:
                across = norm(cross(apart, as_vec(rows.ends[e].linear)))
                swing = max(swing, across / (this.radius + error))
            swing = max(swing, norm(angular_of(motion)))
    for i in bodies_of(rows):
        add_to(state.position, i, linear_of(rows.motion[i]) * (MOST_SWING / swing))
        if is_spinning(state, i):
            turn(state.orientation, i, angular_of(rows.motion[i]) * (MOST_SWING / swing))
            update_angular_velocity(state, i)
    state.fresh = False


@kernel
def worst_drift(problem: Problem) -> tuple[float, int]:
    """The largest error of a row in the matrix, in units of its rounding; and its row."""
    worst = 0.0
    where = 0
    for r in used_rows(problem):
        this = problem.rows.table[r]
        held = this.kind != FRICTION and this.least_pivot != LEFT_OUT
        if held and not abs(this.error) <= worst * this.rounding:
            worst = abs(this.error) / this.rounding
            where = r
    return worst, where


@kernel
def remove_drift(direct: Direct, state: State) -> float:
    """Make c and ċ zero in the rows in use. Gives 1, or 0 if the bodies are too far off for it."""
    rows = direct.rows
    problem = direct.problem
    before = math.inf
    for attempt in range(MOST_DRIFT_PASSES + 1):
        call(rows.sources.update, state, USED_ROWS)
        worst, r = worst_drift(problem)
        error = abs(rows.table[r].error)
        # After so small a move the old factors serve as well as new ones.
        if attempt == 0 or before > 1e3:
            call(problem.factorise, state, UNREGULARISED)
        if worst <= 1.0 or (is_slight(rows.table[r]) and worst > 0.9 * before):
            remove_rates(problem, state)
            return 1.0
        if attempt < MOST_DRIFT_PASSES:
            before = worst
            set_offsets_to_errors(problem)
            call(problem.solve_linear, state)
            displace(problem, state, error)
    return 0.0


@kernel
def remove_rates(problem: Problem, state: State) -> None:
    """Make ċ zero in the rows last factorised, by impulses."""
    load_velocities(problem.rows, state)
    for r in used_rows(problem):
        this = problem.rows.table[r]
        this.offset = this.known_rate
        this.force = 0.0
    call(problem.solve_linear, state)
    store_impulses(problem.rows, state, used_rows(problem))
