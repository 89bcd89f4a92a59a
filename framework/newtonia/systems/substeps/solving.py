"""Solving the current problem, by as many sweeps as it needs.

Plain sweeps pass a load on by one body each, and take longer still under a heavy body. So each
sweep first carries all impulses on the way that they were going, which is Nesterov's momentum. That
starts afresh whenever a sweep turns them back. A tower of N then takes N sweeps, and not N².
"""

import math

from newtonia.core.base.tolerances import LEAST_SHARE
from newtonia.core.jit import call, check_interrupt, kernel
from newtonia.core.jit.blocks import Block
from newtonia.core.numerics.vectors import unsigned
from newtonia.core.plan.state import State
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.substeps.equalities import close_equalities, solve_equalities
from newtonia.systems.substeps.joints import list_swept
from newtonia.systems.substeps.stepper import (
    Substeps,
    active_bodies,
    is_overworked,
    layout_of,
    share_of_step,
)
from newtonia.systems.substeps.tolerances import (
    EFFORT,
    FEWEST_SWEEPS,
    IMPACT_EFFORT,
    MOST_EFFORT,
    MOST_ELIMINATED,
    MOST_FOLLOWING,
    MOST_RESTARTS,
    PROJECTION_EFFORT,
    SAVED_EFFORT,
    SLOP,
    SOLVED,
    SWEEPS_BEFORE_ELIMINATION,
    VISITS_TO_EQUALITY,
    WORK_OF_VISIT,
)


@kernel
def solve(sub: Substeps, state: State, tolerance: float) -> float:
    """The hook `Substeps.solve`. Gives 1, or 0 if it has met the bound on its work.

    It sweeps until no rate changes by `tolerance` of the speeds in play; or in a projection, no gap
    by `tolerance` of a size.
    """
    sub.swept_count = 0
    sub.progress.largest = 0.0
    sub.progress.follows_load = True
    if sub.with_joints:
        solve_equalities(sub.equalities)
        list_swept(sub)
    if sub.entry_count == 0 and sub.swept_count == 0:
        return 1.0
    solved = sweep_until_solved(sub, state, tolerance)
    if sub.with_joints:
        close_equalities(sub.equalities)
    sub.met_work_bound |= not solved
    return 1.0 if solved else 0.0


@kernel(inline=True)
def sweep_until_solved(sub: Substeps, state: State, tolerance: float) -> bool:
    progress = sub.progress
    work = max(1, sub.point_count + (work_of_joints(sub) if sub.with_joints else 0))
    speed = sub.load * sub.usual + LEAST_SHARE * sub.speed
    effort = EFFORT * math.sqrt(share_of_step(sub, state))
    run = 0  # sweeps since the momentum started afresh
    restarts = 0
    least = math.inf
    next_elimination = SWEEPS_BEFORE_ELIMINATION
    most_effort = EFFORT if is_overworked(sub) else MOST_EFFORT
    for count in range(1, int(most_effort / work) + 8):
        sub.spent += work
        sweep_all(sub, state, max(0.0, (run - 1.0) / (run + 2.0)))
        speed = max(speed, progress.largest) if count == 1 else speed
        if is_solved(sub, tolerance, speed, count * work, effort):
            if not sub.is_projection:
                sub.savings = min(max(sub.savings + effort - count * work, 0.0), SAVED_EFFORT)
            return True
        run += 1
        eliminates = count == next_elimination and try_elimination(sub, state, work)
        next_elimination *= 4 if count == next_elimination else 1
        if eliminates or progress.onward < 0.0 or progress.square > 4.0 * least:
            run = 0
            least = math.inf
            restarts += 1
        progress.follows_load = restarts < MOST_RESTARTS and count < MOST_FOLLOWING
        least = min(least, progress.square)
        if count % 256 == 0:
            check_interrupt()
    return False


@kernel(inline=True)
def work_of_joints(sub: Substeps) -> int:
    return VISITS_TO_EQUALITY * sub.equalities.problem.size + sub.bounded_count


@kernel(inline=True)
def try_elimination(sub: Substeps, state: State, work: float) -> bool:
    """It is paid for out of the savings. Gives whether it was tried."""
    if sub.entry_count == 0 or work > MOST_ELIMINATED or sub.savings < SAVED_EFFORT / 4:
        return False
    if sub.with_joints:
        close_equalities(sub.equalities)
    spent = call(layout_of(sub).eliminate, state, WORK_OF_VISIT * sub.savings / 2)
    sub.savings = max(0.0, sub.savings - spent / WORK_OF_VISIT)
    return True


@kernel(inline=True)
def is_solved(
    sub: Substeps, tolerance: float, speed: float, work: float, usual_effort: float
) -> bool:
    progress = sub.progress
    if sub.is_projection:
        return not progress.worst > min(
            NEAR / 2, tolerance * max(1.0, work / PROJECTION_EFFORT) ** 2
        )
    if not progress.largest > tolerance * speed:
        return True
    effort = max(
        usual_effort if tolerance == SOLVED else IMPACT_EFFORT, FEWEST_SWEEPS * sub.point_count
    )
    spent = (work - sub.savings) / effort
    return spent >= 1.0 and progress.worst * sub.usual <= min(NEAR, SLOP * spent**3)


@kernel(inline=True)
def sweep_all(sub: Substeps, state: State, momentum: float) -> None:
    progress = sub.progress
    progress.momentum = momentum
    progress.largest = 0.0
    progress.worst = 0.0
    progress.square = 0.0
    progress.onward = 0.0
    carry_bodies_on(sub, momentum)
    if sub.entry_count:
        call(layout_of(sub).sweep, state)
    if sub.with_joints:
        call(sub.sweep_joints, state)


@kernel(inline=True)
def carry_bodies_on(sub: Substeps, momentum: float) -> None:
    """Their motion is linear in the impulses, so it goes on as those do."""
    for i in active_bodies(sub):
        carry_half_on(sub, unsigned(2 * i), momentum)
    if not sub.rows.planar:
        for i in active_bodies(sub):
            carry_half_on(sub, unsigned(2 * i + 1), momentum)


@kernel(inline=True)
def carry_half_on(sub: Substeps, k: int, momentum: float) -> None:
    motion = Block(sub.motion_halves[k])
    previous = Block(sub.previous_halves[k])
    now = motion.numbers
    motion.numbers = now + (now - previous.numbers) * momentum
    previous.numbers = now
