"""The exact λ for rows with bounds: a complementarity problem, solved by an active-set method.

    one-sided:  λ ≥ 0,  w ≥ 0,  and one of them is zero
    friction:   |λ| ≤ μ λₙ;  w = 0 within that bound, and against λ at it

Gauss–Seidel sweeps guess which rows are active. Newton's method then moves towards that guess's
exact λ, and stops at the first bound on the way. The two take turns until a sweep changes nothing.

Contacts are often redundant, as a table's four legs are. A small regulariser on the diagonal makes
each Newton step a proximal one, which finds an answer near the present λ.
"""

import math

from newtonia.core.base.tolerances import FAINT, LEAST_SHARE
from newtonia.core.jit import call, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import as_vec, assign
from newtonia.core.plan.state import State
from newtonia.systems.constraints.gauss_seidel import bears_on_one_row, bound_of, sweep
from newtonia.systems.constraints.linear_system import (
    Problem,
    block_of,
    factorise_and_solve,
    find_steps,
    take_steps,
    used_rows,
)
from newtonia.systems.constraints.motion import residual, set_force
from newtonia.systems.constraints.rows import (
    ACTIVE,
    AT_BOUND,
    EQUALITY,
    FRICTION,
    ONE_SIDED,
    SLIDING,
    Row,
    Rows,
)
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import (
    LEAST_REGULARISER,
    MOST_ROUNDS,
    NEARLY_SOLVED,
    REFINEMENTS,
    REGULARISER,
    ROUNDING_IN_LOAD,
    SLIP,
    SMALLEST_PIVOT,
    SOLVED,
    YIELDING,
)
from newtonia.systems.laws.friction import coefficient


@kernel
def measure_load(problem: Problem, floor: float) -> None:
    """Call this while λ is zero. The load is the size of b, against which w is judged."""
    problem.load = floor
    for r in used_rows(problem):
        problem.load = max(problem.load, abs(residual(problem.rows, problem.rows.table[r])))


@kernel
def load_of(problem: Problem) -> float:
    """The load; or more, if large forces make w a small difference."""
    load = problem.load
    for r in used_rows(problem):
        this = problem.rows.table[r]
        load = max(load, LEAST_SHARE * abs(this.force) * this.weight)
    return load


@kernel
def solve(problem: Problem, state: State) -> float:
    """Find λ, starting from its present value. Gives 1 if that succeeds.

    Try static friction first. Where that cannot hold, only kinetic friction acts.
    """
    rows = problem.rows
    bounded = False
    for r in used_rows(problem):
        bounded |= rows.table[r].kind != EQUALITY
    if not bounded:
        factorise_and_solve(problem, state)
        return 1.0
    while solve_with_limits(problem, state):  # each further turn lowers some limit, once
        threshold = SLIP * SOLVED * load_of(problem)
        settled = True
        for r in used_rows(problem):
            this = rows.table[r]
            if this.width and this.kinetic < this.limit and breaks_away(rows, r) > threshold:
                this.limit = coefficient(True, this.static, this.kinetic)
                settled = False
        if settled:
            return 1.0 if are_finite(problem) else 0.0
    return 0.0


@kernel(inline=True)
def are_finite(problem: Problem) -> bool:
    """A NaN fails every comparison, and so would pass for an answer."""
    total = 0.0
    for r in used_rows(problem):
        total += problem.rows.table[r].force
    return math.isfinite(total)


@kernel
def breaks_away(rows: Rows, r: int) -> float:
    """How fast the friction that begins at row r starts to slip, if it bears a load."""
    this = rows.table[r]
    if this.mode != AT_BOUND or bound_of(rows, this) <= 0.0:
        return 0.0
    return size_of_slip(rows, r)


@kernel(inline=True)
def size_of_slip(rows: Rows, r: int) -> float:
    """The size of w, for the friction that begins at row r."""
    across = residual(rows, rows.table[r + 1]) if rows.table[r].width == 2 else 0.0
    return math.hypot(residual(rows, rows.table[r]), across)


@kernel
def solve_with_limits(problem: Problem, state: State) -> bool:
    # Sweeps from nothing would set redundant rows against each other. Newton's step does not.
    rows = problem.rows
    change = 0.0
    reached = newton_step(problem, state, 1.0)
    for attempt in range(MOST_ROUNDS):
        # If the guesses go round in a circle, more and gentler sweeps between them break out of it.
        for _ in range(2 + attempt * attempt // 2):
            change = sweep(rows, used_rows(problem), 1.0 / (1 + attempt // 4))
            if change <= (SOLVED if reached else ROUNDING_IN_LOAD) * load_of(problem):
                return True
        if attempt == MOST_ROUNDS - 1:  # nothing may change λ after the sweep that judges it
            break
        fix_bounds(problem, attempt % 3 == 1)
        if attempt % 3 == 2:
            leave_branch(problem, state, attempt % 2 == 1)
        for _ in range(problem.count + 1):  # each step that falls short puts a row at its bound
            reached = newton_step(problem, state, 1.0)
            if reached or rows.work > problem.most_work:
                break
        fix_bounds(problem, False)
        if rows.work > problem.most_work:
            return False
    return change <= NEARLY_SOLVED * load_of(problem)


@kernel(inline=True)
def leave_branch(problem: Problem, state: State, afresh: bool) -> None:
    """With friction, an answer can cease to exist, and Newton's steps keep going back to where it
    was. So start again from nothing; or go the other way to the next bound, as Lemke's method does.
    """
    if not afresh:
        newton_step(problem, state, -1e3)
        return
    for r in used_rows(problem):
        this = problem.rows.table[r]
        if this.kind != EQUALITY:
            set_force(problem.rows, this, this.least)
    sweep(problem.rows, used_rows(problem), 0.5)


@kernel(inline=True)
def fix_bounds(problem: Problem, fixed: bool) -> None:
    """With bounds that do not follow the normal forces, friction is Tresca's. That problem is
    convex, so it makes progress where Coulomb's goes round in a circle."""
    for r in used_rows(problem):
        this = problem.rows.table[r]
        this.fixed_bound = 0.0
        if fixed and this.width and this.mode != SLIDING:
            this.fixed_bound = bound_of(problem.rows, this)


@kernel
def newton_step(problem: Problem, state: State, length: float) -> bool:
    """Go this many times the way to the linear answer, or as far as the bounds allow.

    Gives whether they allowed it all.
    """
    rows = problem.rows
    blocker = -1
    choose_unknowns(problem)
    regulariser = max(LEAST_REGULARISER, REGULARISER * min(1.0, 1e4 * problem.mass_ratio))
    regulariser *= YIELDING if problem.compliance else 1.0
    call(problem.factorise, state, regulariser)
    for refinement in range(REFINEMENTS):
        find_steps(problem, regulariser * problem.compliance if refinement == 0 else 0.0)
        for r in used_rows(problem):
            rows.table[r].step *= length
        share, blocker = first_bound(problem)
        if length != 1.0 and blocker < 0:
            break
        take_steps(problem, share)
        if blocker >= 0:
            put_at_bound(rows, blocker, share)
            break
    for r in used_rows(problem):
        this = rows.table[r]
        if this.width == 2 and this.least_pivot == LEFT_OUT and rows.table[r + 1].compliance:
            rows.table[r + 1].compliance = 0.0
            turn_friction(rows, r, this.turned_by, -rows.table[r + 1].turned_by)
    return blocker < 0


@kernel(inline=True)
def choose_unknowns(problem: Problem) -> None:
    rows = problem.rows
    for r in used_rows(problem):
        this = rows.table[r]
        block = block_of(rows, r)
        if this.kind != EQUALITY:
            unknown = block.mode == ACTIVE and this.weight > 0.0
            if this.kind == FRICTION and not can_resist(rows, block):
                unknown = False
                set_force(rows, this, 0.0)
            this.least_pivot = SMALLEST_PIVOT if unknown or this.compliance else LEFT_OUT
            if this.kind == ONE_SIDED and this.mode != ACTIVE:
                this.least_pivot = LEFT_OUT
        if this.width == 2 and this.mode == AT_BOUND and bound_of(rows, this) > 0.0:
            free_direction(rows, r)


@kernel(inline=True)
def can_resist(rows: Rows, friction: Row) -> bool:
    closed = friction.normal >= 0 and rows.table[friction.normal].mode == ACTIVE
    return bool(bound_of(rows, friction) > 0.0 or (closed and friction.limit > 0.0))


@kernel
def free_direction(rows: Rows, r: int) -> None:
    """Friction at its bound has a known size, but must turn until it is against the slip.

    Turn its two rows so that the first lies along it. To first order, the second then obeys
    w + (slip / size) λ = 0.
    """
    first = rows.table[r]
    second = rows.table[r + 1]
    first.turned_by = first.heading
    second.turned_by = second.heading
    turn_friction(rows, r, first.heading, second.heading)
    compliance = -residual(rows, first) / bound_of(rows, first)
    second.compliance = max(compliance, REGULARISER * max(first.weight, second.weight))


@kernel
def turn_friction(rows: Rows, r: int, cosine: float, sine: float) -> None:
    first = rows.table[r]
    second = rows.table[r + 1]
    c = cosine
    s = sine
    first.force, second.force = turned(first.force, second.force, c, s)
    first.offset, second.offset = turned(first.offset, second.offset, c, s)
    first.heading, second.heading = turned(first.heading, second.heading, c, s)
    for k in range(int(first.stop) - int(first.start)):
        p = rows.ends[first.start + k]
        q = rows.ends[second.start + k]
        p.turns = q.turns = p.turns or q.turns
        for one, other in ((p.linear, q.linear), (p.angular, q.angular), (p.spin, q.spin)):
            u = as_vec(one)
            v = as_vec(other)
            assign(one, c * u + s * v)
            assign(other, c * v - s * u)


@kernel(inline=True)
def turned(x: float, y: float, cosine: float, sine: float) -> tuple[float, float]:
    return cosine * x + sine * y, cosine * y - sine * x


@kernel
def first_bound(problem: Problem) -> tuple[float, int]:
    """The ratio test: the share of the steps at which some row reaches its bound, and that row."""
    rows = problem.rows
    share = 1.0
    blocker = -1
    for r in used_rows(problem):
        this = rows.table[r]
        reach = math.inf
        if this.kind == ONE_SIDED and this.mode == ACTIVE and this.step < 0.0:
            reach = max(this.force - this.least, 0.0) / -this.step
        elif this.width and this.mode == ACTIVE and can_resist(rows, this):
            reach = share_to_cone(rows, r)
        if reach < share:
            share = reach
            blocker = r
    return share, blocker


@kernel(inline=True)
def components(rows: Rows, r: int) -> tuple[float, float, float, float]:
    """A friction force and its step, as (x, y, dx, dy)."""
    first = rows.table[r]
    if first.width == 1:
        return first.force - first.centre, 0.0, first.step, 0.0
    return first.force, rows.table[r + 1].force, first.step, rows.table[r + 1].step


@kernel(inline=True)
def share_to_cone(rows: Rows, r: int) -> float:
    """When does (μ λₙ)² − |λ|² reach zero?"""
    this = rows.table[r]
    x, y, dx, dy = components(rows, r)
    bound = bound_of(rows, this)
    rise = this.limit * rows.table[this.normal].step if bears_on_one_row(rows, this) else 0.0
    rise = 0.0 if this.fixed_bound else rise
    room = max(bound * bound - x * x - y * y, 0.0)
    rate = bound * rise - x * dx - y * dy
    return time_to_close(room, 2.0 * rate, 2.0 * (rise * rise - dx * dx - dy * dy))


@kernel(inline=True)
def put_at_bound(rows: Rows, r: int, share: float) -> None:
    this: Row = rows.table[r]
    this.mode = AT_BOUND
    if this.kind == ONE_SIDED:
        set_force(rows, this, this.least)
        return
    x, y, dx, dy = components(rows, r)
    if share < FAINT:  # a force that starts from nothing has its direction just after
        x = x + FAINT * dx
        y = y + FAINT * dy
    length = math.hypot(x, y)
    rows.table[r + this.width - 1].heading = y / length if length else 0.0
    this.heading = x / length if length else 1.0
