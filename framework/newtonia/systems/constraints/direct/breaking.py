"""Asking the links whether their load breaks them."""

from newtonia.core.jit import call, kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.linear_system import Problem

# What is being judged.
FORCE = 0.0
IMPULSE = 1.0


@kernel
def overload(problem: Problem, state: State, judged: float) -> float:
    """The largest load of a link, as a multiple of its strength, just after λ has been found."""
    rows = problem.rows
    if not rows.can_break:
        return 0.0
    for this in rows.table[: rows.joint_rows]:
        this.step = this.force if this.used else 0.0
    share_load(problem, state)
    if judged == IMPULSE:
        for this in rows.table[: rows.joint_rows]:
            this.step += this.impulse
    return call(rows.sources.load_ratio, state, judged)


@kernel(inline=True)
def share_load(problem: Problem, state: State) -> None:
    if problem.rows.has_loop and problem.count:
        call(problem.share_evenly, state)


@kernel
def fracture(direct: Direct, state: State) -> None:
    """Break the links that were last found worst. What their springs held is lost."""
    before = call(direct.potential, state)
    call(direct.rows.sources.fracture, state)
    state.dissipated += before - call(direct.potential, state)
    state.fresh = False
    state.wants_python = True
    direct.rows.has_had_impulses = False
    direct.fractures += 1
