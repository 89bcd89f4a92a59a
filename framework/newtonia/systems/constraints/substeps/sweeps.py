"""One pass over an island's rows: the contacts one at a time, and then all the joints at once.

A row's work is its impulse times the mean of its rates in the drifts before and after.
"""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.gauss_seidel import sweep
from newtonia.systems.constraints.impossible import require_unblocked
from newtonia.systems.constraints.linear_system import Problem, used_rows
from newtonia.systems.constraints.motion import along, push
from newtonia.systems.constraints.rows import EQUALITY, FRICTION, ONE_SIDED, Row
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.substeps.bodies import set_aside
from newtonia.systems.constraints.substeps.listing import most_push
from newtonia.systems.constraints.substeps.moving_surfaces import work_of_surfaces
from newtonia.systems.constraints.substeps.planar import sweep_planar
from newtonia.systems.constraints.substeps.soft_contact import (
    Spring,
    allowed_approach,
    soft_spring,
)
from newtonia.systems.constraints.substeps.solver import Substeps
from newtonia.systems.constraints.substeps.spatial import book_heap, sweep_heap, warm_start_heap
from newtonia.systems.constraints.tolerances import (
    BALL_STIFFNESS,
    FEWEST_IN_HEAP,
    MOST_BIAS,
    MOST_BLOCK_WORK,
    MOST_SWEEPS,
    NOISE_IN_LOAD,
    OUTLINE_STIFFNESS,
    RIGID_PUSH,
    SETTLED,
    SPEED_NOISE,
)


@kernel(inline=True)
def stiffness_of(sub: Substeps) -> float:
    """The contacts' angular frequency."""
    return (OUTLINE_STIFFNESS if sub.has_outlines else BALL_STIFFNESS) / sub.usual


@kernel(inline=True)
def springs_of(sub: Substeps, drifts: float) -> tuple[Spring, Spring]:
    """For yielding and for rigid contacts. Unless a drift follows, nothing pushes against overlap,
    so that undoing one adds no speed."""
    if drifts:
        return soft_spring(stiffness_of(sub), sub.h), Spring(
            1.0 / sub.h, RIGID_PUSH / sub.usual, 1.0
        )
    return Spring(1.0 / sub.h, 0.0, 1.0), Spring(1.0 / sub.h, 0.0, 1.0)


@kernel
def warm_start(sub: Substeps, share: float) -> None:
    """Apply this share of each row's last impulse again. `kick` does so for those packed flat."""
    set_aside(sub, 1.0)
    for this in sub.rows.table[: sub.rows.count]:
        if this.force:
            this.start_force += share * this.force
            push(sub.rows, this, share * this.force)
    set_aside(sub, -1.0)
    warm_start_heap(sub.rows, sub.heap, share)


@kernel
def correct_impulses(sub: Substeps, state: State, drifts: float) -> None:
    yielding, rigid = springs_of(sub, drifts)
    drift = sub.drifted, sub.unbooked
    sweep_planar(sub.rows.motion, sub.packed, (yielding, rigid), drift, sub.unbooked_share)
    sub.unbooked = sub.unbooked_share = 0.0
    for _ in range(MOST_SWEEPS if sub.rows.body_count < FEWEST_IN_HEAP else 1):
        needed = 0.0
        if sub.heap.count:
            needed = sweep_heap(sub.rows, sub.heap, yielding, rigid)
        elif sub.order_count:
            needed = call(sub.sweep_rows, state, drifts)
        if sub.rows.joint_rows:
            set_aside(sub, 1.0)
            call(sub.solve_joints, state, drifts)
            set_aside(sub, -1.0)
        if needed <= SETTLED * sub.rows.noise / SPEED_NOISE:
            break


@kernel(inline=True)
def lagging(sub: Substeps, bias: float, drifts: float) -> float:
    """The ċ that a drift along a chord ends with. Removing it would understate the force."""
    return (1.0 - drifts) * sub.lag * bias


@kernel(inline=True)
def is_singular(sub: Substeps, this: Row) -> bool:
    return bool(abs(this.bias) * sub.h > MOST_BIAS * sub.rows.noise / SPEED_NOISE)


@kernel
def sweep_rows(sub: Substeps, state: State, drifts: float) -> float:
    rows, (yielding, rigid) = sub.rows, springs_of(sub, drifts)
    for this in rows.table[rows.joint_rows : rows.count]:
        this.offset = this.known_rate
        if this.kind == ONE_SIDED:
            is_rigid = this.stop - this.start == 1
            spring, most = (
                rigid if is_rigid else yielding,
                most_push(sub, state, this.length, is_rigid),
            )
            bias = 0.0 if is_singular(sub, this) else this.bias
            gap = this.error + drifts * 0.5 * sub.h**2 * bias
            this.offset += allowed_approach(spring, gap, most) - lagging(sub, bias, drifts)
            this.compliance = this.weight * (1.0 / spring.softness - 1.0) if gap <= 0.0 else 0.0
    return sweep(rows, sub.order[: sub.order_count], 1.0)


@kernel
def solve_joints(sub: Substeps, state: State, drifts: float) -> None:
    """Before a drift, aim it to end on the joints, as SHAKE does. At the end, make ċ zero."""
    rows, problem, h = sub.rows, sub.problem, sub.h
    for this in rows.table[: rows.joint_rows]:
        this.offset = this.known_rate
        if drifts and this.kind != FRICTION:
            this.offset += this.error / h + 0.5 * h * this.bias
        elif this.kind != EQUALITY:
            this.offset += max(this.error, 0.0) / h
        this.offset -= lagging(sub, this.bias, drifts) if this.kind != FRICTION else 0.0
    if sub.has_bounds:
        problem.load = 1e5 * NOISE_IN_LOAD * rows.noise  # a millionth of the speeds is near enough
        problem.most_work = rows.work + MOST_BLOCK_WORK * (
            problem.count + problem.pattern.operations
        )
        if not call(problem.solve, state):
            keep_within_bounds(problem, state)
        problem.most_work = math.inf
        if rows.has_drives:
            require_unblocked(problem, state, rows.noise / SPEED_NOISE)
    else:
        call(problem.solve_linear, state)


@kernel
def keep_within_bounds(problem: Problem, state: State) -> None:
    """A search that gave up may have left friction that drives a slip. So sweep the rows that have
    bounds, which puts them within those, and then shut the other joints around them."""
    sweep(problem.rows, used_rows(problem), 1.0)
    for r in used_rows(problem):
        if problem.rows.table[r].kind != EQUALITY:
            problem.rows.table[r].least_pivot = LEFT_OUT
    call(problem.factorise, state, 0.0)
    call(problem.solve_linear, state)


@kernel
def book_work(sub: Substeps, kicked: float, h: float) -> None:
    """Add up each row's work in the last kick. The bodies are about to drift for the time h."""
    rows = sub.rows
    sub.supplied += work_of_surfaces(sub, kicked)
    for this in rows.table[: rows.count]:
        impulse, this.start_force = this.start_force + this.force, -this.force
        this.impulse += impulse
        sub.supplied -= impulse * this.known_rate
        if this.kind != EQUALITY:
            this.work += 0.5 * impulse * (this.start_rate + along(rows, this) + this.known_rate)
        else:  # it works only in a jerk, which stops a rate that it had at the slice's start
            this.work, this.start_rate = this.work + 0.5 * impulse * this.start_rate, 0.0
    book_heap(rows, sub.heap, h)
