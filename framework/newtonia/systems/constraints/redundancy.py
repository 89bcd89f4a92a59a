"""Rows that only repeat others, as the second diagonal of a braced square does.

They make A singular, so they are left out of it. That depends on geometry alone, and is judged
with all masses equal: a huge mass ratio also gives a tiny pivot, but that row is needed.
"""

import math

from newtonia.core.jit import Floats, Record, kernel, reserve
from newtonia.core.numerics.vectors import as_vec, assign, dot
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import (
    Problem,
    assemble,
    find_responses,
    member_rows,
)
from newtonia.systems.constraints.rows import bodies_of, ends_of
from newtonia.systems.constraints.sparse import (
    LEFT_OUT,
    diagonal,
    factorise,
    multiply,
    substitute,
)
from newtonia.systems.constraints.tolerances import (
    CLEAR_PIVOT,
    COLLAPSE,
    DEAD_PIVOT,
    MOST_RANK_ROUNDS,
    REDUNDANT_PIVOT,
    SMALLEST_PIVOT,
    WORK_TO_ELIMINATE,
)


class Rank(Record):
    problem: Problem
    mobility: Floats  # for each body, the most that a unit λ of any row accelerates it
    trial: Floats = Record.blank()
    unexplained: Floats = Record.blank()


@kernel
def drop_redundant(rank: Rank, state: State) -> None:
    """Among the members that are not left out yet, leave out those that repeat the others.

    Keep the rows that are clearly needed, then add those that they explain least. That stands in
    for column pivoting, which would spoil the sparse order.
    """
    problem = rank.problem
    matrix = rank.problem.pattern.matrix
    table = rank.problem.rows.table
    assemble_with_equal_masses(rank)
    for i, r in enumerate(member_rows(problem)):
        matrix.least[i] = LEFT_OUT if table[r].least_pivot == LEFT_OUT else CLEAR_PIVOT
    for _ in range(MOST_RANK_ROUNDS):
        factorise(matrix)
        problem.rows.work += 2 * WORK_TO_ELIMINATE * problem.pattern.operations
        largest = find_unexplained(rank) if matrix.dropped or matrix.weakest < CLEAR_PIVOT else 0.0
        if largest <= REDUNDANT_PIVOT:
            break
        for i in range(matrix.size):
            needed = matrix.inverse_pivot[i] > 0.0 or rank.unexplained[i] >= largest / 4
            matrix.least[i] = REDUNDANT_PIVOT / 16 if needed else LEFT_OUT
    for i, r in enumerate(member_rows(problem)):
        table[r].least_pivot = dead_pivot(problem, i) if matrix.inverse_pivot[i] else LEFT_OUT


@kernel(inline=True)
def assemble_with_equal_masses(rank: Rank) -> None:
    problem = rank.problem
    rows = rank.problem.rows
    mobility = rank.mobility
    for i in bodies_of(rows):
        mobility[i] = 0.0
    for r in member_rows(problem):
        for end in rows.ends[rows.table[r].start : rows.table[r].stop]:
            turning = dot(as_vec(end.angular), as_vec(end.spin))
            mobility[end.body] = max(mobility[end.body], end.inverse_mass, turning)
    find_responses(problem)
    least = math.inf
    most = 0.0
    for r in member_rows(problem):
        for e in ends_of(rows.table[r]):
            response = problem.response[e]
            found = mobility[rows.ends[e].body]
            if found > 0.0:
                least = min(least, found)
                most = max(most, found)
                assign(response.linear, as_vec(response.linear) / found)
                assign(response.angular, as_vec(response.angular) / found)
    problem.mass_ratio = least / most if most else 1.0
    problem.pattern.matrix.symmetric = True
    assemble(problem)


@kernel(inline=True)
def dead_pivot(problem: Problem, i: int) -> float:
    """A pivot that collapses within a step marks a dead point, such as a parallelogram has when it
    is flat. The row is let go while the linkage coasts through, or rounding would steer it."""
    matrix = problem.pattern.matrix
    now = 1.0 / (float(matrix.inverse_pivot[i]) * diagonal(matrix, i))
    return max(SMALLEST_PIVOT, problem.mass_ratio * min(DEAD_PIVOT, COLLAPSE * now))


@kernel
def find_unexplained(rank: Rank) -> float:
    """Pull on every row that was left out, and see how far the others fail to balance each."""
    matrix = rank.problem.pattern.matrix
    reserve(rank, "trial", matrix.size)
    reserve(rank, "unexplained", matrix.size)
    trial = rank.trial
    unexplained = rank.unexplained
    largest = 0.0
    for i in range(matrix.size):
        irregular = 1.0 + 0.5 * math.sin(1.0 + i * i)  # so that no symmetry can cancel the pulls
        trial[i] = irregular / math.sqrt(diagonal(matrix, i)) if is_spare(rank, i) else 0.0
    multiply(matrix, trial, unexplained)
    substitute(matrix, unexplained)
    for i in range(matrix.size):
        trial[i] -= unexplained[i]
    multiply(matrix, trial, unexplained)
    for i in range(matrix.size):
        found = abs(unexplained[i])
        unexplained[i] = found / math.sqrt(diagonal(matrix, i)) if is_spare(rank, i) else 0.0
        largest = max(largest, unexplained[i])
    return largest


@kernel(inline=True)
def is_spare(rank: Rank, i: int) -> bool:
    problem = rank.problem
    matrix = rank.problem.pattern.matrix
    offered = problem.rows.table[problem.members[i]].least_pivot != LEFT_OUT
    return bool(offered and matrix.inverse_pivot[i] == 0.0 and diagonal(matrix, i) > 0.0)
