"""The joints in a sub-step.

The equalities are factorised once, and then solved exactly in each sweep, so a chain or a tree
stays shut at a cost in proportion to its links. Rows with bounds are swept as contacts are.
"""

import math
from typing import Any

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import MOST_SWING
from newtonia.core.jit import Vec, call, kernel, reserve
from newtonia.core.numerics.vectors import as_vec, dot, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.tolerances import LEAST_MARGIN, NEAR
from newtonia.systems.constraints import gauss_seidel
from newtonia.systems.constraints.direct.breaking import FORCE, IMPULSE, fracture, share_load
from newtonia.systems.constraints.direct.solver import select_problem, use
from newtonia.systems.constraints.impossible import FIGHT, is_dropped
from newtonia.systems.constraints.motion import along, residual, set_motion
from newtonia.systems.constraints.rows import (
    EQUALITY,
    EVERY_ROW,
    FRICTION,
    ONE_SIDED,
    Row,
    begin_table,
    bodies_of,
    ends_of,
)
from newtonia.systems.constraints.sparse import Indices
from newtonia.systems.constraints.warm_start import FORCES, add_entry, cached_force, find_entry
from newtonia.systems.laws.collision import whole_impulse
from newtonia.systems.substeps.account import book_row, next_force, unbooked
from newtonia.systems.substeps.bodies import (
    acceleration_of,
    activate,
    add_reaction,
    clear_reactions,
)
from newtonia.systems.substeps.equalities import (
    factorise_equalities,
    shut_equalities,
    solve_equalities,
)
from newtonia.systems.substeps.manifolds import is_touching
from newtonia.systems.substeps.packing import begin_problem
from newtonia.systems.substeps.stepper import Substeps, active_bodies
from newtonia.systems.substeps.sweeps import OPEN
from newtonia.systems.substeps.tolerances import (
    BOUNDED_CARE,
    BREAKABLE_SUBSTEPS,
    MOST_PHASE,
    care_for,
)


@kernel
def list_joints(sub: Substeps, state: State) -> None:
    """The hook `Substeps.list_joints`. Each row starts with the force that the cache has for it."""
    rows = sub.rows
    begin_table(rows, state)
    if rows.planar and rows.leaves_plane:
        rows.planar = False
        begin_table(rows, state)
    reserve(sub, "links", rows.count)
    r = 0
    while r < rows.count:
        use(rows, r, True, True)
        entry = find_entry(sub.direct.cache, rows.table[r])
        for k in range(r, r + rows.table[r].row_count):
            open_link(sub, rows.table[k], sub.links[k], entry)
        r += rows.table[r].row_count
    select_problem(sub.direct.problem, state)
    list_bounded(sub)
    for this in rows.table[: rows.count]:
        this.used = True  # so that all are kept up to date
    sub.factorised = False


@kernel(inline=True)
def open_link(sub: Substeps, this: Row, link: Any, entry: int) -> None:
    this.used = this.kind == EQUALITY  # only those go into the matrix
    link.force = cached_force(sub.direct.cache, entry, this.slot) if this.weight > 0.0 else 0.0
    link.middle = this.centre
    link.rate = this.rate
    link.known_rate = this.known_rate
    link.old_rate = 0.0
    link.awaited = False
    link.due = False
    sub.is_driven |= this.is_motor or this.last > this.stop or this.known_rate != 0.0


@kernel(inline=True)
def list_bounded(sub: Substeps) -> None:
    reserve(sub, "bounded", sub.rows.count)
    reserve(sub, "swept", sub.rows.count)
    sub.bounded_count = 0
    for kind in (ONE_SIDED, FRICTION):
        for r in range(sub.rows.count):
            if sub.rows.table[r].kind == kind:
                sub.bounded[sub.bounded_count] = r
                sub.bounded_count += 1
        if kind == ONE_SIDED:
            sub.one_sided_count = sub.bounded_count


@kernel
def cache_forces(sub: Substeps, state: State) -> None:
    """A body's entries from before this step are replaced, and those from within it overwritten."""
    rows = sub.rows
    cache = sub.direct.cache
    for i in bodies_of(rows):
        if cache.head[i] < cache.first_count:
            cache.head[i] = -1
    r = 0
    while r < rows.joint_rows:
        first = rows.table[r]
        entry = find_entry(cache, first)
        if entry < 0:
            entry = add_entry(cache, state, first.owner, first.key)
        for k in range(r, r + first.row_count):
            cache.entries[entry, FORCES + rows.table[k].slot] = sub.links[k].force
        r += first.row_count


@kernel(inline=True)
def size_of(sub: Substeps, this: Row) -> float:
    return float(min(this.length, sub.size))


@kernel
def longest_for_joints(sub: Substeps, state: State) -> float:
    """The sub-step in which no link swings far, or vibrates faster than that can follow."""
    longest = state.dt / BREAKABLE_SUBSTEPS if sub.rows.can_break else math.inf
    share = math.sqrt(care_for(sub.extent))  # since the error goes as the square of an angle
    phase = MOST_PHASE * share
    swing = MOST_SWING * share
    for r in range(sub.rows.joint_rows):
        this = sub.rows.table[r]
        square = this.curvature * abs(sub.links[r].force)
        if square * longest * longest > phase**2:
            longest = phase / math.sqrt(square)
        if this.passing * longest > swing * this.radius:
            longest = swing * this.radius / this.passing
    return longest


@kernel
def find_reactions(sub: Substeps) -> None:
    """Add up what the joints exert on each body, at the forces that they last had."""
    clear_reactions(sub)
    add_joint_reactions(sub)


@kernel
def add_joint_reactions(sub: Substeps) -> None:
    rows = sub.rows
    for r in range(rows.joint_rows):
        force = sub.links[r].force
        for e in ends_of(rows.table[r]):
            end = rows.ends[e]
            add_reaction(sub, end.body, force * as_vec(end.linear), force * as_vec(end.angular))


@kernel
def pull_on(sub: Substeps, state: State, this: Row) -> float:
    """−c̈, if the reactions stay as they are."""
    gain = this.bias
    for e in ends_of(this):
        end = sub.rows.ends[e]
        gain += dot(as_vec(end.linear), acceleration_of(sub, state, end.body))
        if end.turns and not sub.bodies[end.body].is_supported:
            body = sub.bodies[end.body]
            torque = row(state.torque, end.body) + as_vec(body.reaction_torque)
            gain += dot(as_vec(end.spin), torque)
    return float(-gain)


@kernel
def add_joints(sub: Substeps, state: State, h: float) -> None:
    """Make them part of the current problem, each with its force times h. Set `closed` first."""
    rows = sub.rows
    sub.with_joints = True
    for i in bodies_of(rows):
        if rows.jointed[i]:
            activate(sub, state, i)
    for r in range(rows.joint_rows):
        this = rows.table[r]
        link = sub.links[r]
        this.force = link.last = link.force * h
        this.least = 0.0
        is_open = this.kind == ONE_SIDED and not link.closed
        this.offset = OPEN if is_open else this.known_rate + link.old_rate
        if this.kind == FRICTION:
            this.limit = this.static * h if this.normal < 0 else this.static
            this.centre = link.middle * h
    factorise_joints(sub, state)


@kernel(inline=True)
def factorise_joints(sub: Substeps, state: State) -> None:
    if not sub.factorised:
        factorise_equalities(sub.equalities, state)
        sub.factorised = True


@kernel
def adjust_reactions(sub: Substeps, state: State) -> None:
    """An impact has changed how fast the links swing, and so the centripetal forces in them."""
    rows = sub.rows
    for r in range(rows.joint_rows):
        sub.links[r].guess = rows.table[r].bias
    call(rows.sources.update, state, EVERY_ROW)
    begin_problem(sub)
    add_joints(sub, state, 0.0)
    for i in active_bodies(sub):
        set_motion(rows.motion[i], Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0))
    for r in range(rows.joint_rows):
        rows.table[r].offset = rows.table[r].bias - sub.links[r].guess
    solve_equalities(sub.equalities)
    for r in range(rows.joint_rows):
        sub.links[r].force += rows.table[r].force
    find_reactions(sub)


@kernel
def close_links(sub: Substeps) -> None:
    """Which ropes and stops may bear a force in this sub-step."""
    for r in sub.bounded[: sub.one_sided_count]:
        this = sub.rows.table[r]
        link = sub.links[r]
        touches = is_touching(this.error, link.force, size_of(sub, this))
        link.closed = touches and not link.awaited


@kernel(inline=True)
def bounded_rows(sub: Substeps) -> Indices:
    """Those of the current problem. Friction has no part in a projection."""
    return sub.bounded[: sub.one_sided_count if sub.is_projection else sub.bounded_count]


@kernel(inline=True)
def list_swept(sub: Substeps) -> None:
    """Most stops of a crowd are wide open."""
    sub.swept_count = 0
    for r in bounded_rows(sub):
        this = sub.rows.table[r]
        far = LEAST_MARGIN * size_of(sub, this) if sub.is_projection else OPEN / 2
        is_idle = this.kind == ONE_SIDED and this.force == 0.0 and this.offset > far
        if not is_idle:
            sub.swept[sub.swept_count] = r
            sub.swept_count += 1


@kernel(inline=True)
def carry_forces_on(sub: Substeps, listed: Indices) -> None:
    """By Nesterov's momentum."""
    momentum = sub.progress.momentum
    for r in listed:
        this = sub.rows.table[r]
        link = sub.links[r]
        link.guess = this.force + momentum * (this.force - link.last)
        link.last = this.force
        this.force = link.guess


@kernel
def sweep_joints(sub: Substeps, state: State) -> None:
    """The hook `Substeps.sweep_joints`. Rows that the contacts have upset are shut again."""
    rows = sub.rows
    progress = sub.progress
    swept = sub.swept[: sub.swept_count]
    carry_forces_on(sub, swept)
    gauss_seidel.sweep(rows, swept, 1.0)
    care = max(1.0, BOUNDED_CARE / max(1, len(bounded_rows(sub))) ** 2)
    for r in swept:
        this = rows.table[r]
        change = this.force - sub.links[r].guess
        progress.largest = max(progress.largest, care * abs(change) * this.weight)
        progress.worst = max(progress.worst, abs(change) * this.weight / size_of(sub, this))
        progress.square += this.weight * change * change
        progress.onward += this.weight * change * (this.force - sub.links[r].last)
    shut_equalities(sub.equalities, progress.momentum)


@kernel
def begin_joint_rebound(sub: Substeps, share: float) -> None:
    for r in sub.bounded[: sub.one_sided_count]:
        this = sub.rows.table[r]
        if share == 1.0:
            sub.links[r].impulse = this.force
        bounce = this.restitution * share
        this.least = whole_impulse(sub.links[r].impulse, bounce) if bounce else 0.0


@kernel
def begin_joint_projection(sub: Substeps, h: float) -> None:
    """`Rows.motion` holds the shifts so far."""
    rows = sub.rows
    for r in range(rows.joint_rows):
        this = rows.table[r]
        link = sub.links[r]
        this.force = link.last = this.force * (h / 2)
        this.offset = min(this.error, OPEN) if this.holonomic else -along(rows, this)
        if link.awaited:
            this.offset += NEAR * size_of(sub, this)


@kernel
def end_joint_projection(sub: Substeps) -> None:
    for r in sub.bounded[: sub.one_sided_count]:
        this = sub.rows.table[r]
        this.error += along(sub.rows, this)


@kernel
def read_joints(sub: Substeps, h: float) -> None:
    """After a solve that began with the forces times h. An equality works only in an impact."""
    rows = sub.rows
    for r in range(rows.joint_rows):
        this = rows.table[r]
        link = sub.links[r]
        rate = along(rows, this) + this.known_rate + link.old_rate
        impulse = unbooked(sub, link.force, this.force, h) if this.has_energy else 0.0
        mean = (link.rate + rate) / 2
        known_mean = (link.known_rate + this.known_rate) / 2
        if this.is_motor:
            sub.work.supplied += impulse * (mean - known_mean)
        else:
            is_lossy = this.restitution < 1.0 and (this.kind != EQUALITY or link.due)
            book_row(sub.work, impulse, mean, known_mean, is_lossy)
        is_caught = link.force == 0.0 and this.force > 0.0 and -link.rate > sub.noise
        sub.absorbed_impact |= this.kind == ONE_SIDED and is_caught and h > 0.0
        link.impulse = this.force
        link.last_force = link.force
        link.force = next_force(sub, link.force, this.force, h)
        link.rate = rate
        link.known_rate = this.known_rate


@kernel
def require_agreement_of_drives(sub: Substeps, state: State) -> None:
    """A row that was left out, as only repeating others, must hold by itself."""
    for this in sub.rows.table[: sub.rows.joint_rows]:
        speed = sub.speed + abs(this.known_rate) + sub.load * sub.usual
        if is_dropped(this) and abs(residual(sub.rows, this)) > NEAR * speed + sub.noise:
            state.culprit = this.owner
            raise Fault(FIGHT)


@kernel
def is_overloaded(sub: Substeps, state: State) -> bool:
    """After a sub-step. If that has absorbed an impact, what the forces leapt by was an impulse."""
    rows = sub.rows
    for judged in (FORCE, IMPULSE):
        for r in range(rows.joint_rows):
            link = sub.links[r]
            leapt = sub.absorbed_impact and abs(link.force) > abs(link.last_force)
            force = link.last_force if leapt else link.force
            impulse = link.impulse - force * sub.h if leapt else 0.0
            rows.table[r].step = force if judged == FORCE else impulse
        if load_ratio_of(sub, state, judged) > 1.0:
            return True
    return False


@kernel
def load_ratio_of(sub: Substeps, state: State, judged: float) -> float:
    """The largest load of a link, as a multiple of its strength, from each row's `step`."""
    share_load(sub.direct.problem, state)
    sub.factorised &= not sub.rows.has_loop
    return call(sub.rows.sources.load_ratio, state, judged)


@kernel
def break_links(sub: Substeps, state: State) -> None:
    cache_forces(sub, state)
    fracture(sub.direct, state)
    call(sub.list_joints, state)
    find_reactions(sub)
