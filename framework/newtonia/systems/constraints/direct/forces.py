"""Constraint forces within the integration, so that resting and rolling are as exact as flight.

`choose` finds which rows bear a load, and which of those stick. They are held so for a trial step,
in which `add_forces` solves only a linear system.
"""

import math

from newtonia.core.base.tolerances import IMPLICIT_TOLERANCE, MOST_IMPLICIT_PASSES
from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.active_set import breaks_away, load_of
from newtonia.systems.constraints.direct.even_load import even_out
from newtonia.systems.constraints.direct.resting import is_resting
from newtonia.systems.constraints.direct.solver import Direct, select_problem, use
from newtonia.systems.constraints.gauss_seidel import bears_on_equalities, bound_of
from newtonia.systems.constraints.linear_system import (
    Problem,
    block_of,
    factorise_and_solve,
    used_rows,
)
from newtonia.systems.constraints.motion import (
    load_accelerations,
    push,
    residual,
    set_force,
    store_motion,
)
from newtonia.systems.constraints.rows import (
    ACTIVE,
    CACHED_FORCES,
    EQUALITY,
    FRICTION,
    MOST_ROWS,
    ONE_SIDED,
    SLIDING,
    SOLVED_FORCES,
    USED_ROWS,
    Rows,
)
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import (
    FAINT_SLIP,
    MOST_BOUNCE_FACTOR,
    MOST_EVALUATIONS,
    MOST_PULL,
    MOST_RECENTRINGS,
    NOISE_IN_LOAD,
    SHORTEST_INNER_STEP,
    SLIP,
    SMALLEST_PIVOT,
    SOLVED,
    WORK_TO_INTEGRATE,
)
from newtonia.systems.constraints.warm_start import (
    FORCES,
    add_entry,
    cached_force,
    find_entry,
    forget,
)
from newtonia.systems.laws.friction import coefficient


@kernel
def choose(direct: Direct, state: State) -> float:
    """Find the forces of all rows at rest, and leave the accelerations in `Rows.motion`.

    Gives 1, or 0 if no forces are found that obey the laws.
    """
    call(direct.rows.sources.centre_friction, state, CACHED_FORCES)
    solved = find_forces(direct, state)
    for _ in range(MOST_RECENTRINGS):
        if not (solved and call(direct.rows.sources.centre_friction, state, SOLVED_FORCES)):
            break
        solved = find_forces(direct, state)
    return solved


@kernel
def find_forces(direct: Direct, state: State) -> float:
    rows = direct.rows
    problem = direct.problem
    solved = 1.0
    load_accelerations(rows, state)
    for this in rows.table[: rows.count]:
        this.offset = this.bias
        this.used = False
        this.force = 0.0
        this.start_rate = residual(rows, this)
    problem.count = 0
    problem.load = NOISE_IN_LOAD * rows.noise / state.dt
    # Whether a slow rebound is worth following depends on the other rows' forces.
    while solved and include_resting(direct):
        select_problem(problem, state)
        for r in used_rows(problem):
            problem.load = max(problem.load, abs(rows.table[r].start_rate))
        solved = call(problem.solve, state)
    if solved and problem.count > max(1, rows.joint_rows):
        solved = even_out(problem, state)
    return solved


@kernel
def include_resting(direct: Direct) -> bool:
    """Use each further constraint that could bear a steady force. Gives whether there was one."""
    rows = direct.rows
    found = False
    r = 0
    factor = bounce_factor(direct)
    while r < rows.count:
        this = rows.table[r]
        if not this.used and (this.kind != ONE_SIDED or is_resting(rows, this, factor)):
            use(rows, r, True, True)
            mark_slips(rows, r)
            if this.kind != EQUALITY:
                entry = find_entry(direct.cache, this)
                for k in range(r, r + this.row_count):
                    rows.table[k].start_force = cached_force(
                        direct.cache, entry, rows.table[k].slot
                    )
                    rows.table[k].struck = True
            found = True
        r += this.row_count
    for this in rows.table[: rows.count]:  # only now, so that each was judged by the same forces
        if this.struck and this.used:
            set_force(rows, this, this.start_force)
        this.struck = False
    return found


@kernel(inline=True)
def bounce_factor(direct: Direct) -> float:
    """By which the lowest bounce has risen. It may double with each impact in a step, once a
    quarter of the budget is spent. What sub-steps hand back has chattered already."""
    spent_share = direct.spent_share + direct.rows.work / direct.whole_budget
    for_budget = MOST_BOUNCE_FACTOR ** min(max(2.0 * spent_share - 0.5, 0.0), 1.0)
    return float(for_budget if direct.sagging else min(for_budget, 2.0**direct.impacts))


@kernel(inline=True)
def slip_of(rows: Rows, r: int) -> tuple[float, float]:
    this = rows.table[r]
    return this.rate, rows.table[r + 1].rate if this.width == 2 else 0.0


@kernel(inline=True)
def set_heading(rows: Rows, r: int, x: float, y: float) -> None:
    length = math.sqrt(x * x + y * y)
    rows.table[r + rows.table[r].width - 1].heading = y / length
    rows.table[r].heading = x / length


@kernel(inline=True)
def mark_slips(rows: Rows, first: int) -> None:
    for r in range(first, first + rows.table[first].row_count):
        this = rows.table[r]
        if this.width:
            x, y = slip_of(rows, r)
            slips = math.hypot(x, y) > SLIP * rows.noise
            this.limit = coefficient(slips, this.static, this.kinetic)
            if slips:
                this.mode = SLIDING
                set_heading(rows, r, -x, -y)


@kernel
def hold_loaded(direct: Direct, state: State) -> None:
    """Keep only the rows that bear a force, and fix each friction as sticking or sliding."""
    rows = direct.rows
    problem = direct.problem
    direct.heaviest = load_of(problem)
    threshold = SLIP * SOLVED * direct.heaviest
    bounded = False
    remember_forces(direct, state)
    for r in used_rows(problem):
        this = rows.table[r]
        block = block_of(rows, r)
        bounded |= this.kind != EQUALITY
        if this.kind == ONE_SIDED:
            this.used = this.force > 0.0
            this.mode = ACTIVE
            direct.heaviest = max(direct.heaviest, this.force * this.weight)
        elif this.kind == FRICTION:
            this.used = bound_of(rows, block) > 0.0 and max(this.weight, block.weight) > 0.0
            if this.width and this.mode != SLIDING:
                this.mode = SLIDING if breaks_away(rows, r) > threshold else ACTIVE
        this.start_force = this.force
        this.start_heading = this.heading
        this.start_mode = this.mode
    if bounded:
        call(problem.select, state)
        for r in used_rows(problem):
            rows.table[r].least_pivot = SMALLEST_PIVOT
        if problem.size > 1:
            call(problem.drop_redundant, state)
    for r in used_rows(problem):
        this = rows.table[r]
        this.start_pivot = this.least_pivot
        this.start_limit = this.limit
        if this.least_pivot != LEFT_OUT:  # only a redundant row keeps its force through the step
            this.start_force = 0.0


@kernel(inline=True)
def remember_forces(direct: Direct, state: State) -> None:
    rows = direct.rows
    cache = direct.cache
    entry = -1
    forget(cache, rows)
    last = -1
    for r in used_rows(direct.problem):
        this = rows.table[r]
        if r > last:
            last = r + this.row_count - 1
            entry = add_entry(cache, state, this.owner, this.key) if this.force else -1
        if entry >= 0 and this.slot < MOST_ROWS:
            cache.entries[entry, FORCES + this.slot] = this.force


@kernel
def add_forces(direct: Direct, state: State) -> None:
    """The force hook. It runs after all others, since it answers them."""
    rows = direct.rows
    problem = direct.problem
    rows.work += WORK_TO_INTEGRATE * state.selected_count
    if not state.constrained or is_abandoned(direct, state):
        return
    call(rows.sources.update, state, USED_ROWS)
    solve_held_rows(problem, state)
    for _ in range(MOST_RECENTRINGS):
        if not (problem.has_friction and call(rows.sources.follow_pressure, state)):
            break
        solve_held_rows(problem, state)
    store_motion(rows, state, used_rows(problem), state.acceleration, state.torque)
    for r in used_rows(problem):
        this = rows.table[r]
        if pulls_without_bound(direct, r):
            direct.evaluations += MOST_EVALUATIONS
        if this.has_energy:
            state.supply -= this.force * this.known_rate
            if this.is_motor:
                state.supply += this.force * this.rate
            elif this.kind == FRICTION and block_of(rows, r).mode == SLIDING:
                state.dissipation -= this.force * this.rate


@kernel
def solve_held_rows(problem: Problem, state: State) -> None:
    rows = problem.rows
    load_accelerations(rows, state)
    for r in used_rows(problem):
        this = rows.table[r]
        this.offset = this.bias
        this.force = 0.0
        if this.start_mode == SLIDING and this.width:
            follow_slip(rows, r)
        if block_of(rows, r).mode == SLIDING:
            set_force(rows, this, this.centre + bound_of(rows, block_of(rows, r)) * this.heading)
        elif this.start_force:
            this.force = this.start_force
            push(rows, this, this.force)
    factorise_and_solve(problem, state)
    if problem.has_friction and rows.joint_rows:
        for _ in range(MOST_IMPLICIT_PASSES):
            if not follow_resultants(problem):
                break
            call(problem.solve_linear, state)


@kernel(inline=True)
def follow_resultants(problem: Problem) -> bool:
    """Friction that bears on equalities is not linear in them, so it is found by repetition.

    Gives whether any has changed.
    """
    rows = problem.rows
    changed = False
    for r in used_rows(problem):
        this = rows.table[r]
        block = block_of(rows, r)
        if block.mode == SLIDING and bears_on_equalities(rows, block):
            force = bound_of(rows, block) * this.heading
            changed |= abs(force - this.force) > IMPLICIT_TOLERANCE * abs(force)
            set_force(rows, this, force)
    return changed


@kernel(inline=True)
def is_abandoned(direct: Direct, state: State) -> bool:
    """Friction can be singular past an event. Then let the trial step end, and try a shorter."""
    if direct.evaluations < 0:  # joints alone: the integrator has its own limit
        return False
    stuck = 0.0 < state.inner_step < SHORTEST_INNER_STEP * state.dt
    over = stuck or direct.rows.work > direct.problem.most_work
    direct.evaluations += MOST_EVALUATIONS + 1 if over else 1
    return direct.evaluations > MOST_EVALUATIONS


@kernel(inline=True)
def pulls_without_bound(direct: Direct, r: int) -> bool:
    """Of redundant contacts only some are held, and two of those may run together, as when a box
    leaves a seam. They then push and pull without bound, so the trial step is given up."""
    this = direct.rows.table[r]
    pulls = this.kind == ONE_SIDED and this.force * this.weight < -MOST_PULL * direct.heaviest
    return bool(pulls and r >= direct.rows.joint_rows and direct.evaluations >= 0)


@kernel(inline=True)
def follow_slip(rows: Rows, r: int) -> None:
    """Turn friction against the slip. It goes on smoothly past a stop, so that it can be found.

    Not so a slip that has just begun: friction that went with it would drive it on.
    """
    if rows.table[r].width == 2:
        u, v = slip_of(rows, r)
        faint = FAINT_SLIP * rows.noise
        x = rows.table[r].start_heading
        y = rows.table[r + 1].start_heading
        past_stop = 0.0 if has_just_begun(rows, r) else 1.0
        sign = -1.0 if u * x + v * y <= 0.0 else past_stop
        set_heading(rows, r, faint * x + sign * u, faint * y + sign * v)


@kernel(inline=True)
def has_just_begun(rows: Rows, r: int) -> bool:
    """Whether a slip was too faint to have a direction as the trial step began."""
    first = rows.table[r]
    last = rows.table[r + first.width - 1]
    return bool(math.hypot(first.start_rate, last.start_rate) <= FAINT_SLIP * rows.noise)


@kernel
def violation(direct: Direct, state: State) -> float:
    """Just after `add_forces`: how fast some held row would open or slip, as a share of the load.

    It is zero if some forces within the bounds keep them all as they are.
    """
    rows = direct.rows
    problem = direct.problem
    within_bounds = True
    for r in used_rows(problem):
        this = rows.table[r]
        if this.kind == ONE_SIDED:
            within_bounds &= this.force >= 0.0
        elif this.width and this.mode == ACTIVE:
            across = rows.table[r + 1].force if this.width == 2 else 0.0
            within_bounds &= math.hypot(this.force - this.centre, across) <= bound_of(rows, this)
    if within_bounds:
        return 0.0
    worst = 0.0 if call(problem.solve, state) else math.inf
    load = load_of(problem)
    for r in used_rows(problem):
        this = rows.table[r]
        if this.kind == ONE_SIDED:
            worst = max(worst, residual(rows, this) / load)
        elif this.width:
            worst = max(worst, breaks_away(rows, r) / load)
    for r in used_rows(problem):
        this = rows.table[r]
        this.mode = this.start_mode
        this.heading = this.start_heading
        this.least_pivot = this.start_pivot
        this.limit = this.start_limit
    return worst
