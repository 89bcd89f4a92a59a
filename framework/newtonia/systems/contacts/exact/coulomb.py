"""The laws of contact, solved for all contacts at once.

    normal:    λ ≥ 0,  w ≥ 0,  and one of them is zero
    friction:  |λ| ≤ μ λₙ;  w = 0 within that limit, and against λ at it

A Gauss–Seidel sweep guesses which contacts are closed and which stick, and a linear solve then
gives that guess's exact forces. The two take turns until a sweep changes nothing.
"""

import math

from newtonia.core.jit import kernel
from newtonia.systems.contacts.bodies import time_to_close
from newtonia.systems.contacts.exact.linear import response, solve_linear
from newtonia.systems.contacts.exact.problem import BOUND, DRIVEN, FREE, Problem
from newtonia.systems.contacts.tolerances import (
    FEW_UNKNOWNS,
    MOST_ROUNDS,
    MOST_WORK,
    NEARLY_SOLVED,
    SLIP,
    SOLVED,
)


@kernel
def load_of(problem: Problem) -> float:
    """The size of b, against which w is judged; more if large forces make w a small difference."""
    load = problem.floor
    for r in range(problem.count * problem.stride):
        load = max(load, abs(problem.target[r]), 1e-3 * abs(problem.force[r]) * problem.weight[r])
    return load


@kernel
def sweep(problem: Problem, share: float) -> float:
    """Move each contact in turn by this share of what it needs. Gives the largest need, as a w."""
    force, weight, heading, change = problem.force, problem.weight, problem.heading, 0.0
    for first in range(0, problem.count * problem.stride, problem.stride):
        if weight[first] == 0.0:
            continue
        wanted = force[first] - share * response(problem, first) / weight[first]
        problem.mode[first] = FREE if wanted > problem.least[first] else BOUND
        wanted = max(wanted, problem.least[first])
        change, force[first] = max(change, abs(wanted - force[first]) * weight[first]), wanted
        for r in range(first + 1, first + problem.stride, 2):
            if weight[r] == 0.0 or problem.limit[r] == 0.0:
                force[r] = force[r + 1] = 0.0
                continue
            most = problem.limit[r] * force[first]
            x, y = most * heading[r], most * heading[r + 1]
            if problem.mode[r] != DRIVEN:
                x = force[r] - share * response(problem, r) / weight[r]
                y = force[r + 1] - share * response(problem, r + 1) / weight[r]
                size = math.hypot(x, y)
                problem.mode[r] = BOUND if size > most else FREE
                if size > most:
                    heading[r], heading[r + 1] = x / size, y / size
                    x, y = most * heading[r], most * heading[r + 1]
            change = max(change, (abs(x - force[r]) + abs(y - force[r + 1])) * weight[r])
            force[r], force[r + 1] = x, y
    return change / share


@kernel
def move_towards_trial(problem: Problem, size: int) -> bool:
    """Go as far towards the linear answer as the laws allow. Gives whether that was all the way."""
    force, live, trial = problem.force, problem.live, problem.trial
    share, stopper, i, normal = 1.0, -1, 0, 0
    while i < size:
        r, reach = live[i], math.inf
        if r % problem.stride == 0:
            normal, i = i, i + 1
            if problem.mode[r] == FREE and trial[normal] < problem.least[r]:
                reach = (force[r] - problem.least[r]) / (force[r] - trial[normal])
        else:
            if problem.mode[r] == FREE:  # when does (μ λₙ)² − |λ|² reach zero?
                most = problem.limit[r] * force[live[normal]]
                rise = problem.limit[r] * trial[normal] - most
                x, y, dx, dy = (
                    force[r],
                    force[r + 1],
                    trial[i] - force[r],
                    trial[i + 1] - force[r + 1],
                )
                room, rate = max(most * most - x * x - y * y, 0.0), most * rise - x * dx - y * dy
                reach = time_to_close(room, 2.0 * rate, 2.0 * (rise * rise - dx * dx - dy * dy))
            i += 2
        if reach < share:
            share, stopper = reach, r
    if stopper >= 0 and stopper % problem.stride:
        i = 0
        while live[i] != stopper:
            i += 1
        ahead = max(share, 1e-9)  # a force that starts from nothing has its direction just after
        x = force[stopper] + ahead * (trial[i] - force[stopper])
        y = force[stopper + 1] + ahead * (trial[i + 1] - force[stopper + 1])
        length = math.hypot(x, y)
        problem.heading[stopper] = x / length if length else 1.0
        problem.heading[stopper + 1] = y / length if length else 0.0
    for i in range(size):
        force[live[i]] += share * (trial[i] - force[live[i]])
    if stopper >= 0:
        problem.mode[stopper] = BOUND
    return stopper < 0


@kernel
def solve(problem: Problem) -> bool:
    """Find λ, starting from its present value. Gives whether that succeeded."""
    change, size = 0.0, problem.count * problem.stride
    for attempt in range(MOST_ROUNDS):
        # If the guesses go round in a circle, more and gentler sweeps between them break out of it.
        for _ in range(2 + attempt * attempt // 2):
            change = sweep(problem, 1.0 / (1 + attempt // 4))
            problem.work += 2 * size * size if attempt > 1 and size > FEW_UNKNOWNS else 0.0
            if change <= SOLVED * load_of(problem) and (attempt or change == 0.0):
                return True
        while problem.work < MOST_WORK and not move_towards_trial(problem, solve_linear(problem)):
            pass
        if problem.work >= MOST_WORK:
            return False
    return change <= NEARLY_SOLVED * load_of(problem)


@kernel
def gives_way(problem: Problem, r: int, threshold: float) -> bool:
    """Whether the block at row r, which was not slipping, is about to."""
    if problem.mode[r] != BOUND or problem.limit[r] == 0.0:
        return False
    return math.hypot(response(problem, r), response(problem, r + 1)) > threshold


@kernel
def solve_with_breakaway(problem: Problem) -> bool:
    """Try static friction first. Where that cannot hold, only kinetic friction acts."""
    while solve(problem):
        threshold, settled = SLIP * SOLVED * load_of(problem), True
        for first in range(0, problem.count * problem.stride, problem.stride):
            for r in range(first + 1, first + problem.stride, 2):
                weaker = problem.kinetic[r] < problem.limit[r] and problem.force[first] > 0.0
                if weaker and gives_way(problem, r, threshold):
                    problem.limit[r], settled = problem.kinetic[r], False
        if settled:
            return True
    return False
