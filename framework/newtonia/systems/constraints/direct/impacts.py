"""Impacts among bodies that touch, as a shock that passes from row to row.

In each round, all the rows that are closing are resolved together with the joints, which keeps a
symmetric scene symmetric. That may set others closing, and so a Newton's cradle passes its motion
along. The work of an impulse is its size times the mean of the rates before and after.
"""

import math

from newtonia.core.base.tolerances import SUM_ROUNDING
from newtonia.core.jit import call, check_interrupt, kernel, reserve
from newtonia.core.plan.state import State
from newtonia.systems.constraints.active_set import measure_load
from newtonia.systems.constraints.direct.breaking import IMPULSE, fracture, overload
from newtonia.systems.constraints.direct.even_load import even_out
from newtonia.systems.constraints.direct.solver import (
    CHANGED,
    FAILED,
    UNCHANGED,
    Direct,
    mark_eventful,
    select_problem,
    use,
)
from newtonia.systems.constraints.impossible import (
    require_agreement,
    require_finite_forces,
    require_unwedged,
)
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import along, load_velocities, set_force, store_impulses
from newtonia.systems.constraints.rows import EQUALITY, FRICTION, ONE_SIDED, Row, Rows
from newtonia.systems.constraints.tolerances import (
    COLLAPSED,
    ELASTIC_DISCOUNT,
    GRAZING,
    INSTANT,
    MOST_COLLAPSED_ROUNDS,
    MOST_LOSSY_ROUNDS,
    NOISE_IN_LOAD,
)
from newtonia.systems.laws.collision import whole_impulse


@kernel(inline=True)
def approach_of(rows: Rows, state: State, this: Row) -> float:
    """The speed at which a row is being violated, if it is more than noise.

    Bodies that only brush past each other seem to approach, but never overlap.
    """
    if this.kind == EQUALITY:
        stretches = abs(this.rate) > rows.noise + this.tolerance / state.dt
        return float(abs(this.rate)) if stretches and not rows.has_had_impulses else 0.0
    if this.kind == FRICTION or this.error > this.tolerance:
        return 0.0
    allowed = rows.noise + math.sqrt(4.0 * this.tolerance * this.curving)
    return float(-this.rate) if -this.rate > allowed else 0.0


@kernel
def any_approach(rows: Rows, state: State) -> bool:
    found = False
    for this in rows.table[: rows.count]:
        found |= approach_of(rows, state, this) > 0.0
    return found


@kernel
def resolve_impacts(direct: Direct, state: State) -> float:
    rows = direct.rows
    problem = direct.problem
    load_velocities(rows, state)
    for this in rows.table[: rows.count]:
        this.impulse = this.approach = 0.0
        this.struck = False
    first = fastest = choose_rows(direct, state, False)
    rounds = 0
    lossy_rounds = 0
    collapsed_rounds = 0
    work = 0.0
    outcome = UNCHANGED
    while fastest > 0.0:
        collapsed = collapsed_rounds > 0
        spent = rows.work
        outcome = CHANGED
        if collapsed_rounds > MOST_COLLAPSED_ROUNDS or not resolve_round(problem, state, collapsed):
            outcome = FAILED
            break
        if breaks_in_impact(direct, state):
            break
        done, scale = apply_round(problem, state)
        rows.has_had_impulses = True
        work = work + done
        rounds += 1
        direct.lossless = abs(done) <= SUM_ROUNDING * scale
        if direct.lossless:
            rows.work -= (rows.work - spent) * (1.0 - ELASTIC_DISCOUNT)
        lossy_rounds += not direct.lossless
        if (
            collapsed
            or fastest < COLLAPSED * first
            or lossy_rounds > MOST_LOSSY_ROUNDS + 2 * rows.count
        ):
            collapsed_rounds += 1
        fastest = choose_rows(direct, state, collapsed_rounds > 0)
        if fastest > 0.0 and rows.work > problem.most_work:
            outcome = FAILED
            break
        if rounds > 64:
            check_interrupt()
    state.dissipated += max(0.0, -work)
    if state.reports_impacts:
        report(rows, state)
    return outcome


@kernel(inline=True)
def breaks_in_impact(direct: Direct, state: State) -> bool:
    """A link passes on as much of a round's impulses as it can bear, and the rest never act."""
    problem = direct.problem
    load_ratio = overload(direct.problem, state, IMPULSE)
    if load_ratio > 1.0:
        for r in used_rows(problem):
            set_force(direct.rows, direct.rows.table[r], direct.rows.table[r].force / load_ratio)
        state.dissipated += max(0.0, -apply_round(problem, state)[0])
        fracture(direct, state)
    return load_ratio > 1.0


@kernel
def choose_rows(direct: Direct, state: State, collapsed: bool) -> float:
    """Mark the rows of one round, and give the fastest approach."""
    rows = direct.rows
    fastest = 0.0
    r = 0
    for this in rows.table[: rows.count]:
        this.offset = this.known_rate
        this.rate = along(rows, this) + this.known_rate
        fastest = max(fastest, approach_of(rows, state, this))
    if fastest > 0.0:
        call(rows.sources.ask_laws, state)
    while r < rows.count:
        this = rows.table[r]
        approach = approach_of(rows, state, this) if this.kind == ONE_SIDED else 0.0
        if approach:
            this.approach = max(this.approach, approach)
            this.struck |= approach > GRAZING * this.passing
            mark_eventful(direct, r)
        yields = collapsed or this.restitution == 0.0 or approach > 0.0
        use(rows, r, this.kind != ONE_SIDED or (this.error <= this.tolerance and yields), True)
        r += this.row_count
    for this in rows.table[: rows.count]:
        this.used &= this.resists_impacts
    return fastest


@kernel
def resolve_round(problem: Problem, state: State, collapsed: bool) -> bool:
    """Find the impulses that stop the approach, and then those of the rebound."""
    rows = problem.rows
    bounces = False
    select_problem(problem, state)
    measure_load(problem, NOISE_IN_LOAD * rows.noise)
    solved = call(problem.solve, state)
    if solved and has_rough_contact(problem):
        solved = even_out(problem, state)
    fastest = rows.noise
    for r in used_rows(problem):
        fastest = max(fastest, abs(rows.table[r].rate))
    require_finite_forces(problem, state, fastest, False)
    if not solved:
        return False
    require_agreement(problem, state)
    for r in used_rows(problem):
        this = rows.table[r]
        this.start_force = this.force
        bounces |= this.restitution * this.force > 0.0 and not collapsed
    # With friction off the centre line, a full rebound can hold more energy than went in.
    if bounces:
        for sixteenths in range(16, -1, -1):
            for r in used_rows(problem):
                this = rows.table[r]
                bounce = this.restitution * sixteenths / 16
                this.least = whole_impulse(this.start_force, bounce) if bounce else 0.0
                this.limit = this.static
            if not call(problem.solve, state):
                return False
            work, scale = work_of_impulses(problem)
            if work <= SUM_ROUNDING * scale:
                break
    return True


@kernel(inline=True)
def has_rough_contact(problem: Problem) -> bool:
    """Its friction and its rebound depend on how it shares the impulse with other rows."""
    found = False
    for r in used_rows(problem):
        this = problem.rows.table[r]
        found |= r >= problem.rows.joint_rows and this.kind == ONE_SIDED and this.row_count > 1
    return found


@kernel
def work_of_impulses(problem: Problem) -> tuple[float, float]:
    """Their work on the rows, and the size of its terms."""
    work = scale = 0.0
    for r in used_rows(problem):
        this = problem.rows.table[r]
        work += this.force * (this.rate + along(problem.rows, this) + this.known_rate) / 2
        scale += abs(this.force * this.rate) / 2
    return work, scale


@kernel
def apply_round(problem: Problem, state: State) -> tuple[float, float]:
    """Hand the impulses to the bodies. Gives the work to be booked, and the size of its terms."""
    for r in used_rows(problem):
        problem.rows.table[r].impulse += problem.rows.table[r].force
    store_impulses(problem.rows, state, used_rows(problem))
    return book_supply(problem, state), work_of_impulses(problem)[1]


@kernel
def book_supply(problem: Problem, state: State) -> float:
    """Book what motors and driven bodies put into the impulses. Gives the other rows' work.

    A motor's sudden start is the limit of a quick one, in which nothing is lost.
    """
    rows = problem.rows
    total = 0.0
    for r in used_rows(problem):
        this = rows.table[r]
        if this.has_energy:
            work = this.force * (this.rate + along(rows, this) + this.known_rate) / 2
            state.supplied += work * this.is_motor - this.force * this.known_rate
            total += 0.0 if this.is_motor else work
    return total


@kernel(inline=True)
def report(rows: Rows, state: State) -> None:
    reserve(rows, "impact_impulses", rows.count)
    reserve(rows, "approaches", rows.count)
    for this in rows.table[rows.joint_rows : rows.count]:
        if this.kind == ONE_SIDED:
            rows.impact_impulses[this.source] = this.impulse if this.struck else 0.0
            rows.approaches[this.source] = this.approach
    if rows.count > rows.joint_rows:
        call(rows.sources.report, state)


@kernel
def unjam(direct: Direct, state: State) -> float:
    """Where no forces obey the laws, friction has wedged the bodies, as in Painlevé's paradox.

    Then an impulse stops the slip at once: the one that gets them through the next instant.
    The rows in use hold their accelerations in `start_rate`.
    """
    rows = direct.rows
    problem = direct.problem
    r = 0
    while r < rows.count:
        use(rows, r, rows.table[r].used, True)
        r += rows.table[r].row_count
    select_problem(problem, state)
    load_velocities(rows, state)
    for r in used_rows(problem):
        this = rows.table[r]
        this.offset = this.known_rate + INSTANT * state.dt * this.start_rate
    measure_load(problem, 0.0)
    if not call(problem.solve, state) or work_of_impulses(problem)[0] >= 0.0:
        return FAILED
    require_unwedged(problem, state, problem.load)
    state.dissipated -= apply_round(problem, state)[0]
    return CHANGED
