"""Coming to rest: the end of a run of ever lower bounces, and sleep."""

from newtonia.core.jit import Vec, call, kernel
from newtonia.core.numerics.vectors import extent, put, row
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.events import reversed_slip
from newtonia.systems.constraints.direct.forces import hold_loaded
from newtonia.systems.constraints.direct.impacts import approach_of, book_supply
from newtonia.systems.constraints.direct.projection import remove_rates
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.linear_system import used_rows
from newtonia.systems.constraints.motion import along, angular_of, linear_of, residual
from newtonia.systems.constraints.rows import ACTIVE, ONE_SIDED, UNREGULARISED, Rows, bodies_of
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import SLIP, SMALLEST_PIVOT, WEDGE_PIVOT


@kernel
def end_rebounds(direct: Direct, state: State) -> bool:
    """Stop the held rows' rebounds, which were too low to follow.

    Gives False if that changes what must be held.
    """
    rows = direct.rows
    problem = direct.problem
    fastest = 0.0
    for r in used_rows(problem):
        if rows.table[r].kind == ONE_SIDED and rows.table[r].least_pivot != LEFT_OUT:
            fastest = max(fastest, rows.table[r].rate)
    if fastest <= rows.noise:
        return True
    for this in rows.table[: rows.count]:  # one that is accelerating open can close a little first
        if this.kind == ONE_SIDED and not this.used:
            this.curving = max(this.curving, residual(rows, this) / 2)
    stop_rows(direct, state)
    if not hold_approaching(rows, state):
        return not (any_slip_reversed(direct) or any_came_to_rest(rows))
    # Those would strike, and set the first ones rebounding again without end. Stop them all.
    call(problem.select, state)
    for r in used_rows(problem):
        rows.table[r].least_pivot = SMALLEST_PIVOT
    call(problem.drop_redundant, state)
    for this in rows.table[rows.joint_rows : rows.count]:
        this.least_pivot = max(this.least_pivot, WEDGE_PIVOT * problem.mass_ratio)
    stop_rows(direct, state)
    return False


@kernel
def stop_rows(direct: Direct, state: State) -> None:
    rows = direct.rows
    problem = direct.problem
    for r in used_rows(problem):  # friction that slides would gain energy from a pull
        rows.table[r].heading = 0.0
    call(problem.factorise, state, UNREGULARISED)
    remove_rates(problem, state)
    state.dissipated += max(0.0, -book_supply(problem, state))
    for this in rows.table[: rows.count]:
        this.heading = this.start_heading
        this.rate = along(rows, this) + this.known_rate


@kernel(inline=True)
def hold_approaching(rows: Rows, state: State) -> bool:
    found = False
    for this in rows.table[: rows.count]:
        if this.kind == ONE_SIDED and not this.used and approach_of(rows, state, this) > 0.0:
            this.used = True
            this.mode = ACTIVE
            found = True
    return found


@kernel(inline=True)
def any_came_to_rest(rows: Rows) -> bool:
    """As the fourth corner of a face does when three are stopped. It may then bear a load too."""
    found = False
    for this in rows.table[: rows.count]:
        is_free = this.kind == ONE_SIDED and not this.used and this.error <= this.tolerance
        found |= is_free and this.rate <= rows.noise < this.start_rate
    return found


@kernel(inline=True)
def any_slip_reversed(direct: Direct) -> bool:
    rows = direct.rows
    found = False
    for r in used_rows(direct.problem):
        if rows.table[r].width and rows.table[r].mode != ACTIVE:
            found |= reversed_slip(rows, r) > SLIP * rows.noise
    return found


@kernel
def falls_asleep(direct: Direct, state: State) -> bool:
    """If contacts hold everything at rest to within rounding, stop it all for good."""
    rows = direct.rows
    problem = direct.problem
    zero = Vec(0.0, 0.0, 0.0)
    on_contacts = problem.count > 0 and problem.used[problem.count - 1] >= rows.joint_rows
    if not (direct.may_sleep and on_contacts and state.selected_count == rows.body_count):
        return False
    for i in bodies_of(rows):
        speed = extent(row(state.velocity, i)) + state.dt * extent(linear_of(rows.motion[i]))
        spin = extent(spin_of(state, i)) + state.dt * extent(angular_of(rows.motion[i]))
        if speed + spin * rows.reach[i] > SLIP * rows.noise or (spin and not rows.reach[i]):
            return False
    for this in rows.table[: rows.count]:
        if this.known_rate or this.bias > SLIP * rows.noise / state.dt:
            return False
    hold_loaded(direct, state)
    for i in bodies_of(rows):
        put(state.velocity, i, zero)
        if is_spinning(state, i):
            put(state.angular_velocity, i, zero)
            put(state.angular_momentum, i, zero)
    direct.asleep = True
    state.fresh = False
    return True
