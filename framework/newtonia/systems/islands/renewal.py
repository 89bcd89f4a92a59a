"""What the solver must work out afresh for a body that has been edited, or has come or gone."""

from newtonia.core.jit import Floats, kernel
from newtonia.core.numerics.vectors import clear
from newtonia.core.plan.state import State, stale_rows
from newtonia.systems.collision.broad_phase import Candidates
from newtonia.systems.islands.solver import Solver


@kernel
def renew_bodies(solver: Solver, state: State) -> None:
    rows = solver.rows
    solver.is_laid_out = False
    solver.ledger.audited_at = min(solver.ledger.audited_at, state.time)
    for i in stale_rows(state):
        is_test_particle = state.moves[i] and state.mass[i] == 0.0
        rows.inverse_mass[i] = 1.0 if is_test_particle else state.inverse_mass[i]
        claim(solver.ledger.bodies[i], state.ids[i])
        claim(solver.stepper.memory[i], state.ids[i])
        solver.asleep[i] = solver.slept[i] = solver.waits[i] = False
        solver.graph.reach[i] = 0.0
        if solver.has_contacts:
            forget_margins(solver.graph.near, i)


@kernel(inline=True)
def claim(entry: Floats, key: int) -> None:
    """An entry that begins with another id was that of a former entity."""
    if entry[0] != key:
        clear(entry)
        entry[0] = key


@kernel(inline=True)
def forget_margins(near: Candidates, i: int) -> None:
    near.margin[i] = near.least_margin[i] = near.horizon[i] = 0.0
    near.in_pile[i] = near.is_slow[i] = False
