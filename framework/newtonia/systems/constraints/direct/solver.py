"""What the parts of the direct solver share, and the listing of an island's rows."""

import math

from newtonia.core.jit import Flags, Floats, Hook, Record, call, kernel
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import moves_in_plane
from newtonia.systems.constraints.rows import ACTIVE, EQUALITY, FRICTION, Rows, begin_table
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import SMALLEST_PIVOT, SPEED_NOISE
from newtonia.systems.constraints.warm_start import Cache

# What dealing with overlaps or impacts can come to:
UNCHANGED = 0.0
CHANGED = 1.0
FAILED = 2.0


class Direct(Record):
    rows: Rows
    problem: Problem
    cache: Cache
    start: Checkpoint  # of the trial step
    integrate: Hook = Record.blank()  # the world's own method, on the selected bodies
    potential: Hook = Record.blank()
    controlled: bool = False  # that method chooses its own inner steps
    parabolas: bool = False  # but takes none while no row is in use
    may_sleep: bool = False  # no force can change while everything is at rest

    # Given for each advance:
    edited: bool = False  # so what it takes to put the scene right is supplied
    sagging: bool = False  # sub-steps have left overlaps, which are nobody's edit
    spatial: bool = False  # never take the motion to be planar
    budget: float = 0.0  # the work that may be done
    free_work: float = 0.0  # so much of the first trial step is not charged
    spent_share: float = 0.0  # the share of a whole budget that is already spent
    whole_budget: float = 0.0

    # Left by it:
    gave_up: bool = False
    asleep: bool = False
    origin: Checkpoint  # where the bodies stood when their pairs were listed
    travel: Floats  # how far each has been from there
    rotation: Floats  # and through what angle it has turned
    eventful: Flags  # some row on it has cut a trial step short

    unlimited: bool = False  # there are only equalities, so the budget does not apply
    horizon: float = 0.0  # the longest trial step for which the contacts that are listed hold
    first_inner_step: float = 0.0
    heaviest: float = 0.0  # the load or the greatest push as this trial step began, per unit mass
    evaluations: int = 0  # of the forces, in this trial step
    excess: float = 0.0  # how many thresholds that step ran past an event of the rows in use
    fractures: int = 0
    impacts: int = 0  # in this step
    lossless: bool = False  # the last impact was elastic
    culprit: int = 0  # the row that has cut the trial step shortest, or -1

    # The parts, as hooks so that each compiles once, and only for a scene that needs it.
    list_rows: Hook = Record.blank()
    separate: Hook = Record.blank()
    resolve_impacts: Hook = Record.blank()
    choose: Hook = Record.blank()
    unjam: Hook = Record.blank()
    remove_drift: Hook = Record.blank()
    advance_by_events: Hook = Record.blank()


@kernel
def list_rows(direct: Direct, state: State, with_contacts: float) -> None:
    """Fill the table afresh. The state's accelerations must be those of the applied forces."""
    rows = direct.rows
    rows.planar = not direct.spatial and moves_in_plane(rows, state)
    if with_contacts:
        direct.horizon = call(rows.sources.find_contacts, state) or math.inf
    for _ in range(2):
        begin_table(rows, state)
        if with_contacts:
            call(rows.sources.list_contacts, state)
        if not (rows.planar and rows.leaves_plane):
            break
        rows.planar = False
    if rows.has_drives:
        for this in rows.table[: rows.count]:
            rows.noise = max(rows.noise, SPEED_NOISE * abs(this.known_rate))


@kernel(inline=True)
def use(rows: Rows, r: int, used: bool, with_friction: bool) -> None:
    """Put the constraint that begins at row r in the problem, or not, with no force yet."""
    for k in range(r, r + rows.table[r].row_count):
        this = rows.table[k]
        this.used = used and (with_friction or this.kind != FRICTION)
        this.mode = ACTIVE
        this.limit = this.static
        this.force = this.least = 0.0


@kernel
def select_problem(problem: Problem, state: State) -> None:
    """Lay out the rows in use, and leave out the equalities that repeat other equalities."""
    rows = problem.rows
    bounded = False
    call(problem.select, state)
    for r in used_rows(problem):
        this = rows.table[r]
        this.least_pivot = SMALLEST_PIVOT if this.kind == EQUALITY else LEFT_OUT
        bounded |= this.kind != EQUALITY
    if rows.has_loop and rows.joint_rows:
        call(problem.drop_redundant, state)
    elif bounded:
        least = math.inf
        most = 0.0
        for r in used_rows(problem):
            for end in rows.ends[rows.table[r].start : rows.table[r].stop]:
                if end.inverse_mass > 0.0:
                    least = min(least, end.inverse_mass)
                    most = max(most, end.inverse_mass)
        problem.mass_ratio = least / most if most else 1.0


@kernel(inline=True)
def mark_eventful(direct: Direct, r: int) -> None:
    direct.eventful[direct.rows.table[r].owner] = True
