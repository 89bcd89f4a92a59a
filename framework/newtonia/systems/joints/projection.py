"""Putting positions and velocities back on the constraints, by the least change in each.

After a step this removes only the integrator's small drift, which is not booked, so that it shows
in `energy().error`. Before a step it repairs whatever an edit has broken, and books that.
"""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Floats, Hook, Record, call, check_interrupt, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, clear, cross, norm, row
from newtonia.core.plan.rigid_body import kinetic_energy, update_angular_velocity
from newtonia.core.plan.state import State
from newtonia.systems.joints.constraints import ALONG_AXIS, Constraints, find_rates
from newtonia.systems.joints.solver import Solver, is_used, refinements, resolve, update
from newtonia.systems.joints.sparse import solve
from newtonia.systems.joints.tolerances import (
    BLUR,
    CONTRADICTION,
    EDIT,
    LONGEST_SHIFT,
    MOST_PASSES,
    REACH,
)

CANNOT_HOLD = (
    "Joints cannot give every link on {a} its length at once. Check the lengths, and that no "
    "body was put out of its links' reach. With a fixed-step method, try a shorter dt."
)


class Stepping(Record):
    solver: Solver
    move: Hook  # the integrator
    potential: Hook
    # As hooks these compile once, and not again inside each kernel that uses them.
    hold: Hook
    restore_lengths: Hook


@kernel
def hold(solver: Solver, state: State) -> float:
    """Make ċ = 0 by impulses, and give the kinetic energy that they remove: ½ λ·ċ."""
    c, b = solver.constraints, solver.b
    update(solver, state)
    find_rates(c, state, b)
    if solver.has_ropes:
        for k in range(len(b)):
            solver.may_pull[k] = c.error[k] >= -REACH * c.blur[k]
            solver.margin[k] = c.blur[k] / state.dt
    resolve(solver, state)
    loss = 0.0
    for k in range(len(b)):
        loss += 0.5 * solver.multiplier[k] * b[k]
    jerk(c, state, solver.multiplier)
    for _ in range(refinements(solver)):
        find_rates(c, state, b)
        solve(solver.matrix, b, solver.correction)
        jerk(c, state, solver.correction)
    return loss


@kernel
def jerk(c: Constraints, state: State, impulse: Floats) -> None:
    for e in range(len(c.moves)):
        i, size = c.ends.body[e], -impulse[e // 2]
        if c.moves[e]:
            add_to(state.velocity, i, row(c.direction, e) * (size * c.inverse_mass[e]))
        if c.twists[e]:
            add_to(state.angular_momentum, i, row(c.lever, e) * size)
    for i in c.twisted:
        update_angular_velocity(state, i)
    state.fresh = False


@kernel
def shift(c: Constraints, state: State, multiplier: Floats, error: float) -> None:
    """Move each body by −M⁻¹ Jᵀ λ, or by less if J would not hold so far."""
    sway, twist = c.sway, c.twist
    clear(sway)
    clear(twist)
    for e in range(len(c.moves)):
        size = -multiplier[e // 2]
        add_to(sway, c.place[e], row(c.direction, e) * (size * c.inverse_mass[e]))
        add_to(twist, c.place[e], row(c.response, e) * size)
    share = LONGEST_SHIFT / max(LONGEST_SHIFT, largest_swing(c, error))
    for n, i in enumerate(c.bodies):
        add_to(state.position, i, row(sway, n) * share)
        if norm(row(twist, n)) > 0.0:
            turn(state.orientation, i, row(twist, n) * share)
            update_angular_velocity(state, i)
    state.fresh = False


@kernel
def largest_swing(c: Constraints, error: float) -> float:
    """In radians. To mend a large error the links must swing far, so it counts as length."""
    largest = 0.0
    for e in range(len(c.moves)):
        largest = max(largest, norm(row(c.twist, c.place[e])))
        if c.form[e // 2] != ALONG_AXIS:
            apart = row(c.sway, c.place[e]) - row(c.sway, c.place[e ^ 1])
            across = norm(cross(apart, row(c.direction, e)))
            largest = max(largest, across / (c.size[e // 2] + error))
    return largest


@kernel
def worst_error(solver: Solver) -> tuple[float, int]:
    """The largest error in blurs, and whose it is. Within a step, only of the rows in use."""
    c, worst, where = solver.constraints, 0.0, 0
    for k in range(len(c.error)):
        if solver.frozen:
            error = abs(c.error[k]) if is_used(solver, k) else 0.0
        else:
            error = c.error[k] if c.is_rope[k] else abs(c.error[k])
        if error > worst * c.blur[k]:
            worst, where = error / c.blur[k], k
    return worst, where


@kernel
def restore_lengths(solver: Solver, state: State) -> None:
    """Make c = 0 by Newton's method."""
    c, before = solver.constraints, 0.0
    for attempt in range(MOST_PASSES):
        update(solver, state)
        worst, k = worst_error(solver)
        error = abs(c.error[k])
        small = error <= CONTRADICTION * min(c.size[k], c.blur[k] / BLUR)
        if worst <= 1.0 or (small and attempt > 0 and worst > 0.9 * before):
            return
        if attempt == MOST_PASSES - 1:
            state.culprit = max(c.ends.body[2 * k], c.ends.body[2 * k + 1])
            raise Fault(CANNOT_HOLD)
        before = worst
        for k in range(len(c.error)):
            solver.b[k], solver.may_pull[k], solver.margin[k] = c.error[k], True, c.blur[k] / 2
        resolve(solver, state)
        shift(c, state, solver.multiplier, error)
        if not small:
            check_interrupt()


@kernel
def repair(stepping: Stepping, state: State) -> float:
    """Restore the lengths. If more than rounding was wrong, give the energy that this adds."""
    solver = stepping.solver
    update(solver, state)
    worst = worst_error(solver)[0]
    if worst <= EDIT * REACH:
        if worst > REACH / 2:
            call(stepping.restore_lengths, state)
        return 0.0
    before = kinetic_energy(state) + call(stepping.potential, state)
    call(stepping.restore_lengths, state)
    return kinetic_energy(state) + call(stepping.potential, state) - before


@kernel
def apply_edits(stepping: Stepping, state: State) -> None:
    """A repair of the lengths is part of the edit. A jerk is a loss."""
    solver = stepping.solver
    added = repair(stepping, state)
    state.supplied += added
    c = solver.constraints
    find_rates(c, state, solver.b)
    for k in range(len(solver.b)):
        rate = solver.b[k]
        if c.is_rope[k] and (rate < 0.0 or c.error[k] < -REACH * c.blur[k]):
            continue
        if abs(rate) * state.dt > REACH * c.blur[k]:
            loss = call(stepping.hold, state)
            state.dissipated += loss
            return


@kernel(inline=True)
def remove_drift(stepping: Stepping, state: State) -> None:
    call(stepping.restore_lengths, state)
    call(stepping.hold, state)


@kernel
def advance(stepping: Stepping, state: State, h: float) -> None:
    """A step for rods and pivots with no loop, all of which are always in use."""
    apply_edits(stepping, state)
    if h > 0.0:
        call(stepping.move, state, h)
        remove_drift(stepping, state)
