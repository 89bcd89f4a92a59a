"""Correcting the free trial step of the islands that the direct solver cannot afford.

The trial step gives each body's mean acceleration and torque. With those, balls in flight go from
impact to impact on parabolas, and any other island is done again in sub-steps.
"""

import math

import numpy as np

from newtonia.core.jit import Hook, Vec, bind_lazily, call, kernel
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.checkpoint import Checkpoint, copy_body, remember_selected
from newtonia.core.plan.rigid_body import is_spinning
from newtonia.core.plan.state import State, accelerate, selected_rows, set_time
from newtonia.systems.collision.colliders import is_outline
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.substeps import stepping
from newtonia.systems.constraints.substeps.build import build_substeps
from newtonia.systems.constraints.tolerances import INSTANT
from newtonia.systems.constraints.warm_start import forget
from newtonia.systems.islands.budget import typical_size
from newtonia.systems.islands.groups import are_flying_balls, take_in_hand
from newtonia.systems.islands.ledger import FLYING, MEAN_PARABOLAS, STIFFENING, SUBSTEPS
from newtonia.systems.islands.power import book_power
from newtonia.systems.islands.projection import project_onto_joints
from newtonia.systems.islands.reactions import (
    hold_back,
    note_reactions,
    release,
    whole_load,
)
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.trial_length import longest_free_step


def build_approximation(solver: Solver, state: State) -> Hook:
    parts = solver.approximation
    parts.start_acceleration, parts.start_torque, growth = np.zeros((3, len(state.ids), 3))
    parts.cancelled = np.zeros(len(state.ids))
    parts.substeps, parts.end = (
        build_substeps(solver.direct, solver.members.pack_contacts, growth, state),
        Checkpoint.sized_for(state),
    )
    parts.advance_by_substeps = bind_lazily(stepping.advance, parts.substeps, state)
    parts.correct_power = bind_lazily(book_power, solver, state)
    return Hook.bind(approximate, solver, state)


@kernel
def approximate(solver: Solver, state: State, span: float) -> float:
    """Call it with no span before the trial step, for the longest one. Call it again after it."""
    parts, start, nodes = solver.approximation, solver.trial.start, solver.graph.nodes
    if span == 0.0:
        prepare_trial(solver, state)
        if solver.uniform:
            return math.inf
        longest = longest_free_step(solver, state) if solver.direct.controlled else math.inf
        hold_back(solver, state)
        return longest
    powered = state.dissipated != start.dissipated or state.supplied != start.supplied
    powered = powered and is_averaged(solver, state, span)
    if powered:
        call(parts.correct_power, state, -span)
    end_time, island = state.time, nodes[solver.in_group[0]].first_island
    while island >= 0:
        if nodes[island].approximated:
            correct_island(solver, state, island, span)
        island = nodes[island].next_island
    set_time(state, end_time)
    state.fresh = False
    if powered:
        call(parts.correct_power, state, span)
    return span


@kernel(inline=True)
def is_averaged(solver: Solver, state: State, span: float) -> bool:
    """Constant forces need no mean. Over an instant, a change of velocity is mostly rounding."""
    return not solver.uniform and span > INSTANT * state.dt


@kernel(inline=True)
def prepare_trial(solver: Solver, state: State) -> None:
    nodes = solver.graph.nodes
    island = nodes[solver.in_group[0]].first_island if state.time <= solver.ledger.edited_at else -1
    while island >= 0:
        if nodes[island].approximated:
            take_in_hand(solver, state, island)
            mend_edits(solver, state)
        island = nodes[island].next_island
    if not state.fresh:
        accelerate(state)
    remember_selected(solver.trial.start, state)
    for i in selected_rows(state):
        put(solver.approximation.start_acceleration, i, row(state.acceleration, i))
        if is_spinning(state, i):
            put(solver.approximation.start_torque, i, row(state.torque, i))


@kernel(inline=True)
def correct_island(solver: Solver, state: State, island: int, span: float) -> None:
    rows, start, method = solver.rows, solver.trial.start, SUBSTEPS
    find_mean_forces(solver, state, island, span)
    take_in_hand(solver, state, island)
    solver.trial.exact = False
    flying = are_flying_balls(solver, state, island, False)
    if flying and not solver.uniform:
        release(solver, state, span)
    if flying and call(solver.play_parabolas, state, span):
        forget(solver.direct.cache, rows)
        method = FLYING if solver.uniform else MEAN_PARABOLAS
    if method == SUBSTEPS:
        set_time(state, start.time)
        for i in bodies_of(rows):
            copy_body(state, start, i)
        take_substeps(solver, state, island, span)
        if is_averaged(solver, state, span):
            note_reactions(solver, state, span)
    for i in bodies_of(rows):
        solver.method[i] = max(solver.method[i], method)


@kernel(inline=True)
def find_mean_forces(solver: Solver, state: State, island: int, span: float) -> None:
    start, parts, i = solver.trial.start, solver.approximation, island
    while i >= 0:
        mean = first = row(parts.start_acceleration, i)
        torque = growth = Vec(0.0, 0.0, 0.0)
        if is_averaged(solver, state, span):
            gain, share = row(state.velocity, i) - row(start.velocity, i), parts.cancelled[i]
            mean = whole_load(gain / span, first, share)
            is_free = solver.direct.controlled and not share
            growth = growth_along(state, start, i, span) if is_free else mean - first
            if is_spinning(state, i):
                gain = row(state.angular_momentum, i) - row(start.angular_momentum, i)
                torque = whole_load(gain / span, row(parts.start_torque, i), share)
        put(state.acceleration, i, mean)
        put(parts.substeps.growth, i, growth)
        if len(state.torque):
            put(state.torque, i, torque)
        i = solver.graph.nodes[i].next_body


@kernel(inline=True)
def growth_along(state: State, start: Checkpoint, i: int, span: float) -> Vec:
    """With this, a body that nothing touches ends just where its trial step did."""
    mean_velocity = (row(start.velocity, i) + row(state.velocity, i)) / 2.0
    return (mean_velocity - (row(state.position, i) - row(start.position, i)) / span) * (6.0 / span)


@kernel
def mend_edits(solver: Solver, state: State) -> None:
    """Move in whatever was put outside the walls, and shut the joints. That work is supplied."""
    direct = solver.direct
    if solver.has_contacts:
        before = call(direct.potential, state)
        call(solver.rows.sources.confine, state)
        call(solver.rows.sources.free_trapped, state)
        state.supplied += call(direct.potential, state) - before
        state.fresh = False
    if solver.members.joint_count:
        project_onto_joints(solver, state)


@kernel(inline=True)
def take_substeps(solver: Solver, state: State, island: int, span: float) -> None:
    sub, entries = solver.approximation.substeps, solver.ledger.bodies
    sub.grounded, sub.size = solver.graph.nodes[island].grounded, typical_size(solver)
    sub.has_outlines, sub.has_round, sub.stiffening = False, False, 1.0
    for i in bodies_of(solver.rows):
        sub.has_outlines |= solver.has_contacts and is_outline(solver.graph.near.colliders, i)
        sub.has_round |= solver.has_contacts and solver.graph.near.colliders.rolling_radius[i] > 0.0
        sub.stiffening = max(sub.stiffening, entries[i, STIFFENING])
    call(solver.approximation.advance_by_substeps, state, span)
    for i in bodies_of(solver.rows):
        entries[i, STIFFENING] = sub.stiffening
