"""The contact forces, once it is known which contacts are closed and which of those stick.

That makes the problem linear. Contacts are often redundant, as a table's four legs are, so of all
the answers this finds one near the last λ, by solving (M + ε) λ′ = rhs + ε λ a few times.
"""

import math

from newtonia.core.jit import Floats, Ints, Table, kernel
from newtonia.systems.contacts.exact.problem import BOUND, FREE, Problem
from newtonia.systems.contacts.tolerances import FEW_UNKNOWNS, REFINEMENTS, REGULARISER


@kernel
def factorise(matrix: Table, order: Ints, size: int) -> int:
    """Gaussian elimination in place, with partial pivoting. Gives the arithmetic that it
    spent between contacts: balls that each roll alone on a table are cheap, however many."""
    work = 0
    for k in range(size):
        best = k
        for i in range(k + 1, size):
            if abs(matrix[i, k]) > abs(matrix[best, k]):
                best = i
        order[k], top, other = best, matrix[k], matrix[best]
        for j in range(size if best != k else 0):
            top[j], other[j] = other[j], top[j]
        for i in range(k + 1, size):
            if matrix[i, k] != 0.0:  # most contacts share no body
                factor, below = matrix[i, k] / top[k], matrix[i]
                below[k], work = factor, work + (4 * size if i - k >= 5 else 0)
                for j in range(k + 1, size):
                    below[j] -= factor * top[j]
    return work


@kernel
def substitute(matrix: Table, order: Ints, size: int, x: Floats) -> None:
    for k in range(size):
        x[k], x[order[k]] = x[order[k]], x[k]
    for i in range(size):
        total = x[i]
        for j in range(i):
            total -= matrix[i, j] * x[j]
        x[i] = total
    for i in range(size - 1, -1, -1):
        total = x[i]
        for j in range(i + 1, size):
            total -= matrix[i, j] * x[j]
        x[i] = total / matrix[i, i]


@kernel
def response(problem: Problem, r: int) -> float:
    """One row of w = A λ + b."""
    total, matrix, force = problem.target[r], problem.matrix, problem.force
    for s in range(problem.count * problem.stride):
        total += matrix[r, s] * force[s]
    return float(total)


@kernel
def list_live_rows(problem: Problem) -> int:
    """Those whose force may not be zero, in order. The others' is made zero."""
    size = 0
    for r in range(problem.count * problem.stride):
        offset = r % problem.stride
        first = r - offset
        bears = problem.mode[first] == FREE or problem.least[first] > 0.0
        resists = offset == 0 or problem.limit[r - (offset + 1) % 2] > 0.0
        if bears and resists and problem.weight[first] > 0.0 and problem.weight[r] > 0.0:
            problem.live[size], size = r, size + 1
        else:
            problem.force[r] = 0.0
    return size


@kernel
def write_equation(problem: Problem, size: int, i: int) -> None:
    """The equation of the i-th live row. In a block at its limit, the first sets the force's size,
    and the second turns it against the slip."""
    live, matrix, equation, r = problem.live, problem.matrix, problem.factors[i], problem.live[i]
    offset = r % problem.stride
    second = 1 if offset > 0 and offset % 2 == 0 else 0
    block, j = r - second, i - second
    for k in range(size):
        equation[k] = 0.0
    problem.known[i] = problem.pull[i] = 0.0
    if problem.mode[block] == FREE:
        for k in range(size):
            equation[k] = matrix[r, live[k]] / problem.weight[r]
        equation[i] += REGULARISER
        problem.known[i], problem.pull[i] = -problem.target[r] / problem.weight[r], REGULARISER
        return
    if offset == 0:
        equation[i], problem.known[i] = 1.0, problem.least[r]
        return
    x, y = problem.heading[block], problem.heading[block + 1]
    normal = j - 1 if live[j - 1] == r - offset else j - 3
    if not second:
        equation[j], equation[j + 1], equation[normal] = x, y, -problem.limit[block]
        return
    strength = math.hypot(problem.force[block], problem.force[block + 1])
    if problem.mode[block] == BOUND and strength > 0.0:
        slip = -x * response(problem, block) - y * response(problem, block + 1)
        stiffness = max(slip / strength, REGULARISER * problem.weight[r])
        scale = 1.0 / (problem.weight[r] + stiffness)
        for k in range(size):
            equation[k] = scale * (x * matrix[r, live[k]] - y * matrix[block, live[k]])
        problem.known[i] = scale * (y * problem.target[block] - x * problem.target[r])
        x, y = x * scale * stiffness, y * scale * stiffness
    equation[j] -= y
    equation[j + 1] += x


@kernel
def solve_linear(problem: Problem) -> int:
    """Put the forces of the live rows in `trial`, and say how many there are."""
    size, trial, pull = list_live_rows(problem), problem.trial, problem.pull
    for i in range(size):
        write_equation(problem, size, i)
        trial[i] = problem.force[problem.live[i]]
    work = factorise(problem.factors, problem.order, size)
    problem.work += work if size > FEW_UNKNOWNS else 0.0
    for _ in range(REFINEMENTS):
        for i in range(size):
            trial[i] = problem.known[i] + pull[i] * trial[i]
        substitute(problem.factors, problem.order, size, trial)
    return size


@kernel
def solve_as_held(problem: Problem) -> None:
    """Find λ with every contact's mode as it is, even if that makes some force pull."""
    for i in range(solve_linear(problem)):
        problem.force[problem.live[i]] = problem.trial[i]
