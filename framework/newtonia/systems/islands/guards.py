"""The warnings of a run that is approximated: the last guard against a plausible wrong number."""

import numpy as np

from newtonia.core.base.errors import warn
from newtonia.core.plan.plan import Plan
from newtonia.core.world.access import simulation_of
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import MOST_ACCOUNT_ERROR

MET_WORK_BOUND = (
    "At time {:.6g} the sub-steps met their bound on work, so bodies may overlap or bounce early. "
    "Give the bodies more room, or make their masses, sizes and speeds more alike."
)
UNACCOUNTED = (
    "By time {:.6g} the energy account is out by {:.2%} of the energy in play, so do not trust the "
    'numbers of this run. Give the world a shorter dt, or solver="exact".'
)


def give_warnings(plan: Plan, solver: Solver) -> None:
    """Each is given once."""
    met_work_bound = solver.stepper.met_work_bound
    solver.stepper.met_work_bound = False
    if met_work_bound and "strained" not in plan.warned:
        plan.warned.append("strained")
        warn(MET_WORK_BOUND.format(plan.state.time))
    was_due = solver.ledger.audit_is_due
    solver.ledger.audit_is_due = False
    if was_due and "account" not in plan.warned:
        share = unaccounted_share(plan, solver)
        if share > MOST_ACCOUNT_ERROR:
            plan.warned.append("account")
            warn(UNACCOUNTED.format(plan.state.time, share))


def unaccounted_share(plan: Plan, solver: Solver) -> float:
    """The energy in play is the most that has been kinetic, dissipated or supplied. So that rest
    has a scale too, it is at least that of each body's fall through its own size."""
    state = plan.state
    engine = simulation_of(plan.store.world).engine
    if engine.status.stale:  # a merge or a break is being taken in
        return 0.0
    kinetic, _, supplied, error = engine.account(plan)
    at_rest = (state.mass * np.maximum(solver.rows.reach, solver.stepper.size)) @ np.abs(
        state.acceleration
    ).max(axis=1)
    in_play = max(solver.ledger.in_play, kinetic, state.dissipated, abs(supplied), at_rest)
    solver.ledger.in_play = in_play
    return abs(error) / in_play if in_play else 0.0
