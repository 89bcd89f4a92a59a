"""How redundant links share a load, which rigid ones leave open.

Equally stiff links would give the least Σ λ². Conjugate gradients find that among the stresses that
push on no body.
"""

import math

from newtonia.core.jit import Floats, Record, kernel, reserve
from newtonia.core.numerics.vectors import add_scaled, clear, copy_into
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import member_rows
from newtonia.systems.constraints.motion import residual
from newtonia.systems.constraints.redundancy import Rank, drop_redundant
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED
from newtonia.systems.constraints.sparse import LEFT_OUT, Matrix, multiply, substitute
from newtonia.systems.constraints.tolerances import BREAKAWAY, SHARING, SMALLEST_PIVOT


class Sharing(Record):
    rank: Rank
    # For each member of the problem:
    pivots: Floats = Record.blank()  # its `least_pivot`, to be put back
    spare: Floats = Record.blank()  # 1 if it only repeats others
    force: Floats = Record.blank()
    direction: Floats = Record.blank()
    stress: Floats = Record.blank()
    scratch: Floats = Record.blank()


@kernel
def share_evenly(sharing: Sharing, state: State) -> None:
    """Change the joints' `step` from one answer to the even one. It spoils the factors."""
    problem = sharing.rank.problem
    table = sharing.rank.problem.rows.table
    make_room(sharing, problem.size)
    find_spare_rows(sharing, state)
    minimise(sharing, problem.pattern.matrix)
    largest = 0.0
    for force in sharing.force[: problem.size]:
        largest = max(largest, abs(force))
    for i, r in enumerate(member_rows(problem)):
        if table[r].kind == ONE_SIDED and sharing.force[i] < -SHARING * largest:
            return  # a rope would have to push
    for i, r in enumerate(member_rows(problem)):
        if sharing.spare[i] or problem.pattern.matrix.inverse_pivot[i]:
            table[r].step = sharing.force[i]


@kernel(inline=True)
def make_room(sharing: Sharing, size: int) -> None:
    reserve(sharing, "pivots", size)
    reserve(sharing, "spare", size)
    reserve(sharing, "force", size)
    reserve(sharing, "direction", size)
    reserve(sharing, "stress", size)
    reserve(sharing, "scratch", size)


@kernel(inline=True)
def find_spare_rows(sharing: Sharing, state: State) -> None:
    """Factorise the matrix of the joints that are taut."""
    problem = sharing.rank.problem
    rows = sharing.rank.problem.rows
    mass_ratio = problem.mass_ratio
    for i, r in enumerate(member_rows(problem)):
        this = rows.table[r]
        taut = this.kind == ONE_SIDED and residual(rows, this) <= BREAKAWAY * problem.load
        shares = r < rows.joint_rows and (this.kind == EQUALITY or taut) and this.weight > 0.0
        sharing.pivots[i] = this.least_pivot
        sharing.spare[i] = shares
        sharing.force[i] = this.step if shares else 0.0
        this.least_pivot = SMALLEST_PIVOT if shares else LEFT_OUT
    drop_redundant(sharing.rank, state)
    problem.mass_ratio = mass_ratio
    for i, r in enumerate(member_rows(problem)):
        rows.table[r].least_pivot = sharing.pivots[i]
        sharing.spare[i] *= problem.pattern.matrix.inverse_pivot[i] == 0.0


@kernel(inline=True)
def inner(x: Floats, y: Floats) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@kernel(inline=True)
def minimise(sharing: Sharing, matrix: Matrix) -> None:
    n = matrix.size
    last = math.inf
    force = sharing.force[:n]
    direction = sharing.direction[:n]
    spare = sharing.spare[:n]
    stress = sharing.stress[:n]
    scratch = sharing.scratch[:n]
    clear(direction)
    for _ in range(2 * int(inner(spare, spare))):
        copy_into(scratch, force)
        substitute(matrix, scratch)
        multiply(matrix, scratch, stress)
        for i in range(n):  # the slope of ½ Σ λ², for a pull on each spare row
            scratch[i] = spare[i] * (force[i] - stress[i])
        steepness = inner(scratch, scratch)
        if steepness <= SHARING**2 * inner(force, force):
            break
        for i in range(n):
            direction[i] = steepness / last * direction[i] - scratch[i]
        last = steepness
        multiply(matrix, direction, scratch)
        substitute(matrix, scratch)
        for i in range(n):
            stress[i] = direction[i] - scratch[i]
        add_scaled(force, -inner(force, stress) / inner(stress, stress), stress)
