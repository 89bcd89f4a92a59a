"""The joints' equalities, laid out to be solved again in every sweep.

    A Δλ = −(J v + offset)        v += M⁻¹ Jᵀ Δλ        A = J M⁻¹ Jᵀ

A is factorised once. J is copied into a short list of terms, each of which joins one row to one
half of a body's `Motion`. In the plane only the first half has any.
"""

from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Vec, call, kernel, reserve, structs
from newtonia.core.numerics.vectors import as_vec, assign, dot, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import Problem, member_rows, passes_needed
from newtonia.systems.constraints.rows import UNREGULARISED, ends_of
from newtonia.systems.constraints.sparse import substitute

HALF = structs(motion="3f8", rest="f8")
TERM = structs(row="u4", half="u4", gradient="3f8", response="3f8")  # of J, and of M⁻¹ Jᵀ


class Equalities(Record):
    problem: Problem
    halves: Annotated[NDArray[Any], HALF]  # a view of `Rows.motion`
    terms: Annotated[NDArray[Any], TERM] = Record.blank()
    term_count: int = 0
    # For each row of the matrix:
    offset: Floats = Record.blank()
    gained: Floats = Record.blank()  # what the sweeps have added to λ
    last: Floats = Record.blank()  # and had added one sweep ago


@kernel
def factorise_equalities(equalities: Equalities, state: State) -> None:
    problem = equalities.problem
    rows = problem.rows
    call(problem.factorise, state, UNREGULARISED)
    reserve(equalities, "terms", 2 * rows.end_count)
    equalities.term_count = 0
    for i, r in enumerate(member_rows(problem)):
        for e in ends_of(rows.table[r]):
            end = rows.ends[e]
            linear = as_vec(end.linear)
            gradient, gradient_across = halves_of(linear, as_vec(end.angular))
            response, response_across = halves_of(linear * end.inverse_mass, as_vec(end.spin))
            add_term(equalities, i, 2 * end.body, gradient, response)
            if not rows.planar:
                add_term(equalities, i, 2 * end.body + 1, gradient_across, response_across)


@kernel(inline=True)
def halves_of(linear: Vec, angular: Vec) -> tuple[Vec, Vec]:
    """The parts in the plane, and those across it, in the order of `Motion`."""
    return Vec(linear.x, linear.y, angular.z), Vec(linear.z, angular.x, angular.y)


@kernel(inline=True)
def add_term(equalities: Equalities, row: int, half: int, gradient: Vec, response: Vec) -> None:
    term = equalities.terms[unsigned(equalities.term_count)]
    equalities.term_count += 1
    term.row = row
    term.half = half
    assign(term.gradient, gradient)
    assign(term.response, response)


@kernel
def open_equalities(equalities: Equalities) -> None:
    """Take the rows' offsets, for a new problem."""
    problem = equalities.problem
    reserve(equalities, "offset", problem.size)
    reserve(equalities, "gained", problem.size)
    reserve(equalities, "last", problem.size)
    for i, r in enumerate(member_rows(problem)):
        equalities.offset[i] = problem.rows.table[r].offset
        equalities.gained[i] = 0.0
        equalities.last[i] = 0.0


@kernel
def shut_equalities(equalities: Equalities, momentum: float) -> None:
    """Make their rates zero. The bodies have been carried on by this momentum, so λ is too."""
    problem = equalities.problem
    size = unsigned(problem.size)
    terms = equalities.terms[: equalities.term_count]
    halves = equalities.halves
    gained = equalities.gained
    last = equalities.last
    x = problem.x
    for i in range(size):
        onward = momentum * (gained[i] - last[i])
        last[i] = gained[i]
        gained[i] += onward
    for _ in range(passes_needed(problem)):
        for i in range(size):
            x[i] = -equalities.offset[i]
        for term in terms:
            x[term.row] -= dot(as_vec(term.gradient), as_vec(halves[term.half].motion))
        substitute(problem.pattern.matrix, x)
        for term in terms:
            motion = halves[term.half].motion
            assign(motion, as_vec(motion) + as_vec(term.response) * x[term.row])
        for i in range(size):
            gained[i] += x[i]


@kernel
def close_equalities(equalities: Equalities) -> None:
    """Hand what has been gained to the rows."""
    problem = equalities.problem
    for i, r in enumerate(member_rows(problem)):
        problem.rows.table[r].force += equalities.gained[i]
        equalities.gained[i] = 0.0
        equalities.last[i] = 0.0


@kernel
def solve_equalities(equalities: Equalities) -> None:
    """With no other rows."""
    open_equalities(equalities)
    shut_equalities(equalities, 0.0)
    close_equalities(equalities)
