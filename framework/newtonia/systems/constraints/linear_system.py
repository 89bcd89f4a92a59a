"""λ for the rows in use, once it is known which are active: then w = 0 is a linear system.

Friction at its bound is μ λₙ in a known direction, so it adds to the column of its normal row.
"""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Floats, Hook, Record, call, kernel, reserve, structs
from newtonia.core.numerics.vectors import as_vec, assign, clear, dot, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.gauss_seidel import bears_on_one_row
from newtonia.systems.constraints.motion import push, residual
from newtonia.systems.constraints.pattern import Pattern, analyse
from newtonia.systems.constraints.rows import (
    ACTIVE,
    FRICTION,
    SLIDING,
    UNREGULARISED,
    Row,
    Rows,
    ends_of,
)
from newtonia.systems.constraints.sparse import LEFT_OUT, Indices, factorise, substitute
from newtonia.systems.constraints.tolerances import (
    REFINE_BELOW,
    SOFTER_FRICTION,
    WORK_FOR_AN_ENTRY,
    WORK_TO_ELIMINATE,
    WORK_TO_SWEEP,
)

RESPONSE = structs(linear="3f8", angular="3f8")


class Problem(Record):
    rows: Rows
    pattern: Pattern
    used: Indices = Record.blank()  # the rows in use, in order
    count: int = 0
    members: Indices = Record.blank()  # those of them in the matrix: all but sliding friction
    size: int = 0
    response: Annotated[NDArray[Any], RESPONSE] = Record.blank()  # each end's M⁻¹ Jᵀ
    has_friction: bool = False
    x: Floats = Record.blank()
    # A w under a small share of the load counts as zero.
    load: float = 0.0
    compliance: float = 0.0  # if not zero, all normal rows yield by this, for the regulariser
    most_work: float = 0.0  # `Rows.work` at which any search gives up
    mass_ratio: float = 0.0  # the least over the greatest: masses can shrink a pivot by no more
    # As hooks these compile once, and not again inside each kernel that uses them.
    select: Hook = Record.blank()
    factorise: Hook = Record.blank()
    solve_linear: Hook = Record.blank()
    solve: Hook = Record.blank()
    drop_redundant: Hook = Record.blank()
    share_evenly: Hook = Record.blank()


@kernel(inline=True)
def used_rows(problem: Problem) -> Indices:
    return problem.used[: problem.count]


@kernel(inline=True)
def member_rows(problem: Problem) -> Indices:
    return problem.members[: problem.size]


@kernel(inline=True)
def block_of(rows: Rows, r: int) -> Row:
    """The row that holds the mode and the limit: the first of two friction rows, or r itself."""
    this = rows.table[r]
    return rows.table[r - 1] if this.kind == FRICTION and this.width == 0 else this


@kernel(inline=True)
def mean_weight(rows: Rows, r: int) -> float:
    """Two friction rows share theirs, so that it does not matter which way their tangents point."""
    first = r - int(rows.table[r].kind == FRICTION and rows.table[r].width == 0)
    last = first + int(rows.table[first].width == 2)
    return float(rows.table[first].weight + rows.table[last].weight) / 2


@kernel(inline=True)
def softness(rows: Rows, this: Row) -> float:
    """How readily a row yields while redundant contacts share a load."""
    return SOFTER_FRICTION if this.kind == FRICTION and this.normal >= rows.joint_rows else 1.0


@kernel
def select_rows(problem: Problem, state: State) -> None:
    """List the rows that are marked as used, and lay out their matrix."""
    rows = problem.rows
    count = 0
    size = 0
    problem.has_friction = False
    reserve(problem, "used", rows.count)
    reserve(problem, "members", rows.count)
    reserve(problem, "x", rows.count)
    reserve(problem, "response", rows.end_count)
    for r in range(rows.count):
        if rows.table[r].used:
            problem.used[count] = r
            count += 1
            problem.has_friction |= rows.table[r].kind == FRICTION
            if block_of(rows, r).mode != SLIDING:
                problem.members[size] = r
                size += 1
    problem.count = count
    problem.size = size
    analyse(problem.pattern, rows, member_rows(problem))
    rows.work += WORK_FOR_AN_ENTRY * (problem.pattern.pair_count + rows.count)


@kernel(inline=True)
def find_responses(problem: Problem) -> None:
    rows = problem.rows
    for r in member_rows(problem):
        for e in ends_of(rows.table[r]):
            end = rows.ends[e]
            response = problem.response[e]
            assign(response.linear, as_vec(end.linear) * (end.inverse_mass * rows.parts[end.body]))
            assign(response.angular, as_vec(end.spin))


@kernel(inline=True)
def follows_normal(rows: Rows, r: int) -> float:
    """The change in a row's λ for a unit change in its normal row's: μ, if it is at its bound."""
    this = rows.table[r]
    block = block_of(rows, r)
    if (
        this.kind != FRICTION
        or block.mode == ACTIVE
        or not bears_on_one_row(rows, this)
        or block.fixed_bound
    ):
        return 0.0
    return float(block.limit * this.heading)


@kernel(inline=True)
def add_friction_to_normals(problem: Problem) -> bool:
    """Gives whether there was any."""
    rows = problem.rows
    found = False
    for r in used_rows(problem):
        factor = follows_normal(rows, r)
        if factor:
            this = rows.table[r]
            found = True
            for k in range(int(this.stop) - int(this.start)):
                end = rows.ends[this.start + k]
                response = problem.response[rows.table[this.normal].start + k]
                linear = as_vec(end.linear) * (factor * end.inverse_mass * rows.parts[end.body])
                assign(response.linear, as_vec(response.linear) + linear)
                assign(response.angular, as_vec(response.angular) + as_vec(end.spin) * factor)
    return found


@kernel(inline=True)
def coupling(problem: Problem, p: int, q: int) -> float:
    end = problem.rows.ends[p]
    response = problem.response[q]
    linear = dot(as_vec(end.linear), as_vec(response.linear))
    return linear + dot(as_vec(end.angular), as_vec(response.angular)) if end.turns else linear


@kernel
def assemble(problem: Problem) -> None:
    """A = J · response"""
    pattern = problem.pattern
    matrix = problem.pattern.matrix
    pairs = problem.pattern.pairs
    entries = matrix.start[matrix.size]
    clear(matrix.entry[:entries])
    if not matrix.symmetric:
        clear(matrix.mirrored[:entries])
    for k in range(unsigned(0), unsigned(3 * pattern.pair_count), unsigned(3)):
        p = pairs[k]
        q = pairs[k + unsigned(1)]
        s = pairs[k + unsigned(2)]
        matrix.entry[s] += coupling(problem, p, q)
        if not matrix.symmetric:
            matrix.mirrored[s] += coupling(problem, q, p)
    operations = pattern.operations * (1 if matrix.symmetric else 2)
    problem.rows.work += WORK_FOR_AN_ENTRY * pattern.pair_count + WORK_TO_ELIMINATE * operations


@kernel
def factorise_rows(problem: Problem, state: State, regulariser: float) -> None:
    """Factorise A for the members, but for those whose `least_pivot` leaves them out.

    The diagonal of each row that has bounds is raised by the share `regulariser`.
    """
    rows = problem.rows
    matrix = problem.pattern.matrix
    find_responses(problem)
    matrix.symmetric = not (problem.has_friction and add_friction_to_normals(problem))
    assemble(problem)
    for i, r in enumerate(member_rows(problem)):
        this = rows.table[r]
        give = problem.compliance * softness(rows, this)
        raised = regulariser * (give or mean_weight(rows, r)) if this.kind else 0.0
        matrix.entry[matrix.start[i + 1] - 1] += this.compliance + raised
        matrix.least[i] = this.least_pivot
    factorise(matrix)


@kernel
def find_steps(problem: Problem, yielding: float) -> None:
    """Set each used row's `step` to the change of λ that makes w zero in the factorised rows; or
    in those with bounds, w + `yielding` λ."""
    rows = problem.rows
    matrix = problem.pattern.matrix
    x = problem.x
    for i, r in enumerate(member_rows(problem)):
        this = rows.table[r]
        yielded = yielding * softness(rows, this) * (this.force - this.centre) if this.kind else 0.0
        x[i] = -residual(rows, this) - yielded if matrix.least[i] != LEFT_OUT else 0.0
    substitute(matrix, x)
    if problem.size < problem.count:
        for r in used_rows(problem):
            rows.table[r].step = 0.0
    for i, r in enumerate(member_rows(problem)):
        rows.table[r].step = x[i]
    if not matrix.symmetric:
        for r in used_rows(problem):
            factor = follows_normal(rows, r)
            if factor:
                rows.table[r].step += factor * rows.table[rows.table[r].normal].step
    rows.work += WORK_TO_SWEEP * problem.count + 2 * WORK_TO_ELIMINATE * matrix.start[matrix.size]


@kernel(inline=True)
def take_steps(problem: Problem, share: float) -> None:
    for r in used_rows(problem):
        this = problem.rows.table[r]
        this.force += share * this.step
        push(problem.rows, this, share * this.step)


@kernel(inline=True)
def passes_needed(problem: Problem) -> int:
    """A small pivot costs digits. Solving again for what is left wins them back, which is iterative
    refinement."""
    weakest = problem.pattern.matrix.weakest
    return 1 if weakest > REFINE_BELOW else 1 + int(math.log(weakest) / math.log(REFINE_BELOW))


@kernel
def solve_linear(problem: Problem, state: State) -> None:
    """Make w zero in the rows last factorised, whatever their bounds."""
    for _ in range(passes_needed(problem)):
        find_steps(problem, 0.0)
        take_steps(problem, 1.0)


@kernel(inline=True)
def factorise_and_solve(problem: Problem, state: State) -> None:
    call(problem.factorise, state, UNREGULARISED)
    call(problem.solve_linear, state)
