"""Putting the exact step together. This happens only once a scene needs it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from newtonia.core.jit import Floats, Hook, call
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.systems.contacts.exact import jointed, lasting, stepping
from newtonia.systems.contacts.exact.impacts import Shock
from newtonia.systems.contacts.exact.mending import Mending
from newtonia.systems.contacts.exact.problem import Problem, build_problem
from newtonia.systems.contacts.exact.rest import Rest
from newtonia.systems.contacts.plumbing import on_demand
from newtonia.systems.contacts.tolerances import JOLT, MOST_UNKNOWNS, ROUGH_JOLT
from newtonia.systems.integrator import dormand_prince

if TYPE_CHECKING:
    from newtonia.systems.contacts.parts import Parts


def couple_to_joints(parts: "Parts", problem: Problem) -> jointed.Coupling:
    plan, state = parts.plan, parts.plan.state
    coupling = jointed.Coupling(
        problem=problem,
        joints=parts.joints,
        before=Checkpoint.sized_for(state),
        base=np.zeros(MOST_UNKNOWNS),
        acceleration=np.empty_like(state.acceleration),
        torque=np.empty_like(state.torque),
    )
    problem.couple, problem.hold = plan.bind(jointed.couple, coupling), plan.hold
    return coupling


def build_exact(parts: "Parts") -> stepping.Exact:
    plan, state, bodies, before = parts.plan, parts.plan.state, parts.bodies, parts.survey()
    stride = 5 if bodies.rolling and state.spins.any() else 3 if bodies.rough else 1
    held, passing, smooth = (build_problem(bodies, rows) for rows in (stride, stride, 1))
    resting = lasting.Lasting(
        problem=held,
        features=before.features,
        switch=parts.switch,
        force=np.zeros(MOST_UNKNOWNS),
        heading=np.zeros(MOST_UNKNOWNS),
        mode=np.zeros(MOST_UNKNOWNS, np.int64),
    )
    parts.switch.push = plan.bind(lasting.push, resting)
    mending = Mending(
        rough=passing,
        smooth=smooth,
        before=Checkpoint.sized_for(state),
        potential=parts.potential,
        jointed=plan.jointed,
    )
    if plan.hold:
        resting.aim = plan.bind(jointed.aim, couple_to_joints(parts, held))
        couple_to_joints(parts, passing)
        couple_to_joints(parts, smooth)
        mending.rejoin = parts.rejoin
        mending.jolt = ROUGH_JOLT if plan.fixed_step else JOLT
    parabola = plan.uniform and not plan.fixed_step
    return stepping.Exact(
        solver=parts.solver,
        near=parts.near,
        before=before,
        after=parts.survey(),
        shock=Shock(problem=passing, stopping=np.zeros(MOST_UNKNOWNS)),
        lasting=resting,
        mending=mending,
        rest=Rest(bodies=bodies, still=Checkpoint.sized_for(state)),
        start=Checkpoint.sized_for(state),
        flight=parts.flight,
        held_flight=(
            on_demand(state, lambda: dormand_prince.build(plan, None)) if parabola else parts.flight
        ),
        parabola=parabola,
        controlled=not plan.fixed_step,
    )


def exact_reactions(parts: "Parts", row: int) -> Iterator[tuple[Floats, Floats]]:
    """The normal force and the friction of each lasting contact on a row."""
    exact = parts.exact
    problem = exact.lasting.problem
    if not call(Hook.bind(stepping.examine, exact, parts.plan.state), parts.plan.state):
        return
    for contact, side in np.argwhere(problem.who[: problem.count] == row):
        rows = slice(contact * problem.stride, (contact + 1) * problem.stride)
        forces = problem.along[rows] * problem.force[rows, None] * (-1 if side else 1)
        yield forces[0], forces[1:].sum(axis=0)
