"""Advancing a group in which the direct solver cannot afford some island.

The applied forces are found where the bodies stand, and held for an interval. Under those, balls in
flight follow parabolas and any other island takes sub-steps. `intervals.py` then finds the forces
again, and corrects for their change.

Where a force ties the whole world, the other bodies are still integrated exactly. They see the
approximated ones move steadily from where those began to where they have ended.
"""

import math

import numpy as np

from newtonia.core.base.tolerances import MOST_SWING, SLIGHT
from newtonia.core.jit import Hook, Vec, bind_lazily, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import add_to, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, copy_body
from newtonia.core.plan.rigid_body import (
    is_spinning,
    turn_by_midpoint_rule,
    update_angular_velocity,
)
from newtonia.core.plan.state import State, selected_rows, set_time, tick, time_ahead
from newtonia.systems.collision.tolerances import ROUNDING
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.warm_start import forget
from newtonia.systems.islands.budget import may_be_handed_back
from newtonia.systems.islands.graph import has_rows
from newtonia.systems.islands.groups import (
    advance_directly,
    are_balls,
    are_flying_balls,
    gather_direct,
    make_current,
)
from newtonia.systems.islands.intervals import close_interval, hand_to_stepper, open_interval
from newtonia.systems.islands.ledger import (
    FLYING,
    HELD_PARABOLAS,
    INTERVAL,
    METHOD,
    RETRY_AT,
    SUBSTEPS,
)
from newtonia.systems.islands.momentum import coasts
from newtonia.systems.islands.projection import project_onto_joints
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import MOST_TURNS
from newtonia.systems.substeps import stepping as substeps
from newtonia.systems.substeps.build import equip
from newtonia.systems.substeps.separation import has_overlap
from newtonia.systems.substeps.sleep import stays_asleep


def build_approximation(solver: Solver, state: State) -> Hook:
    parts = solver.approximation
    equip(solver.stepper, state)
    parts.acceleration, parts.torque = np.zeros((2, len(state.ids), 3))
    parts.is_held, parts.is_loose = np.zeros((2, len(state.ids)), np.bool_)
    parts.end = Checkpoint.sized_for(state)
    parts.advance_by_substeps = bind_lazily(substeps.advance, solver.stepper, state)
    parts.correct_island = bind_lazily(substeps.correct, solver.stepper, state)
    parts.close_interval = bind_lazily(close_interval, solver, state)
    parts.advance_others = bind_lazily(advance_others, solver, state)
    return Hook.bind(approximate, solver, state)


@kernel
def approximate(solver: Solver, state: State, span: float) -> float:
    """Gives 1; or 0 if the direct solver has had to give up another island of the group."""
    parts = solver.approximation
    has_others = prepare_group(solver, state)
    end = time_ahead(state, span)
    left = span
    while left > 0.0:  # an interval has a least length
        interval = left / math.ceil(left / parts.longest - SLIGHT) if parts.longest < left else left
        open_interval(solver, state)
        advance_held(solver, state, interval)
        has_loose = not holds_all(solver, state) and let_untouched_go(solver, state, interval)
        if (has_others or has_loose) and not call(parts.advance_others, state, interval):
            return 0.0
        parts.is_retry = not (solver.uniform or call(parts.close_interval, state, interval))
        if not parts.is_retry:
            left = 0.0 if interval == left else left - interval
        check_interrupt()
    set_time(state, end)
    for i in selected_rows(state):
        solver.ledger.bodies[i, INTERVAL] = parts.longest
    return 1.0


@kernel(inline=True)
def prepare_group(solver: Solver, state: State) -> bool:
    """Mark the bodies whose forces are to be held. Gives whether anything else moves."""
    graph = solver.graph
    parts = solver.approximation
    holds_every_body = holds_all(solver, state)
    has_others = len(state.quantities) > 0
    parts.longest = math.inf
    parts.is_retry = False
    parts.spent = 0.0
    i = solver.in_group[0]
    while i >= 0:
        node = graph.nodes[graph.island[i]]
        node.approximated |= holds_every_body and has_rows(graph, graph.island[i])
        node.first_manifold = -1
        parts.is_held[i] = holds_every_body or node.approximated
        parts.is_loose[i] = False
        has_others |= not parts.is_held[i]
        parts.longest = min(parts.longest, solver.ledger.bodies[i, INTERVAL] or math.inf)
        i = graph.nodes[i].next_in_group
    if solver.uniform:
        parts.longest = math.inf
    island = graph.nodes[solver.in_group[0]].first_island
    while island >= 0 and state.time <= solver.ledger.edited_at:
        if graph.nodes[island].approximated:
            make_current(solver, state, island)
            resolve_edits(solver, state)
        island = graph.nodes[island].next_island
    return has_others


@kernel(inline=True)
def holds_all(solver: Solver, state: State) -> bool:
    """Where few bodies are tied together, or too many to integrate exactly."""
    return solver.graph.separable or (solver.crowded and len(state.quantities) == 0)


@kernel
def let_untouched_go(solver: Solver, state: State, interval: float) -> bool:
    """A ball that has flown through the interval with no impact can be integrated after all."""
    parts = solver.approximation
    found = False
    for i in selected_rows(state):
        unstruck = row(solver.trial.start.velocity, i) + interval * row(state.acceleration, i)
        change = norm(row(state.velocity, i) - unstruck)
        is_flying = parts.is_held[i] and solver.method[i] == HELD_PARABOLAS
        parts.is_loose[i] = is_flying and change <= ROUNDING * norm(unstruck)
        if parts.is_loose[i]:
            copy_body(state, solver.trial.start, i)
            found = True
    return found


@kernel
def resolve_edits(solver: Solver, state: State) -> None:
    """Move in whatever was put outside the walls, and shut the joints. That work is supplied."""
    sources = solver.rows.sources
    if solver.has_contacts and call(sources.confine, state) + call(sources.free_trapped, state):
        state.supplied += call(solver.direct.potential, state)
        swap_places(solver, state)
        state.supplied -= call(solver.direct.potential, state)
        swap_places(solver, state)
        state.fresh = False
    if solver.members.joint_count:
        project_onto_joints(solver, state)


@kernel
def swap_places(solver: Solver, state: State) -> None:
    """Of the current bodies, with those that they had as the slice began."""
    origin = solver.trial.origin
    for i in bodies_of(solver.rows):
        place = row(state.position, i)
        put(state.position, i, row(origin.position, i))
        put(origin.position, i, place)


@kernel
def advance_held(solver: Solver, state: State, interval: float) -> None:
    graph = solver.graph
    start = state.time
    island = graph.nodes[solver.in_group[0]].first_island
    while island >= 0:
        if graph.nodes[island].approximated:
            set_time(state, start)
            make_current(solver, state, island)
            advance_island(solver, state, island, interval)
        island = graph.nodes[island].next_island
    i = solver.in_group[0]
    while i >= 0:
        if solver.approximation.is_held[i] and not has_rows(graph, graph.island[i]):
            fly(state, i, interval)
            solver.method[i] = HELD_PARABOLAS
        i = graph.nodes[i].next_in_group
    state.time = start
    tick(state, interval)
    state.fresh = False


@kernel
def fly(state: State, i: int, span: float) -> None:
    """Move a body on as its held force and torque alone would."""
    gain = row(state.acceleration, i) * span
    if state.moves[i]:
        add_to(state.position, i, (row(state.velocity, i) + gain / 2.0) * span)
        add_to(state.velocity, i, gain)
    if is_spinning(state, i):
        add_to(state.angular_momentum, i, row(state.torque, i) * (span / 2))
        update_angular_velocity(state, i)
        pieces = min(max(1.0, norm(row(state.angular_velocity, i)) * span / MOST_SWING), MOST_TURNS)
        for _ in range(math.ceil(pieces)):
            turn_by_midpoint_rule(state, i, span / math.ceil(pieces))
        add_to(state.angular_momentum, i, row(state.torque, i) * (span / 2))
        update_angular_velocity(state, i)


@kernel(inline=True)
def advance_island(solver: Solver, state: State, island: int, interval: float) -> None:
    is_open = solver.graph.nodes[island].first_manifold >= 0
    method = SUBSTEPS
    if not is_open and follow_held_parabolas(solver, state, island, interval):
        method = FLYING if solver.uniform else HELD_PARABOLAS
    elif not take_substeps(solver, state, island, interval) and are_balls(solver, state, island):
        method = HELD_PARABOLAS
    for i in bodies_of(solver.rows):
        solver.method[i] = SUBSTEPS if solver.only_substeps else method


@kernel(inline=True)
def follow_held_parabolas(solver: Solver, state: State, island: int, interval: float) -> bool:
    if solver.only_substeps or not are_flying_balls(solver, state, island):
        return False
    start = state.time
    for i in bodies_of(solver.rows):
        fly(state, i, interval)
    tick(state, interval)
    if call(solver.play_parabolas, state, interval):
        forget(solver.direct.cache, solver.rows)
        return True
    set_time(state, start)
    for i in bodies_of(solver.rows):
        copy_body(state, solver.trial.start, i)
    return False


@kernel(inline=True)
def take_substeps(solver: Solver, state: State, island: int, interval: float) -> bool:
    """Gives whether anything in the island rests on anything."""
    sub = solver.stepper
    node = solver.graph.nodes[island]
    sub.edited = state.time <= solver.ledger.edited_at
    sub.asleep = not solver.approximation.is_retry and stays_asleep(sub, state)
    if not sub.asleep:
        sub.was_taken_back = solver.approximation.is_retry
        for i in bodies_of(solver.rows):
            was_flying = solver.ledger.bodies[i, METHOD] != SUBSTEPS
            sub.was_taken_back |= node.first_manifold < 0 and was_flying
        hand_to_stepper(solver, state, island)
        call(solver.approximation.advance_by_substeps, state, interval)
    rests = sub.asleep and solver.direct.may_sleep and solver.graph.separable
    rests = rests and not may_be_handed_back(solver, state, island)
    for i in bodies_of(solver.rows):
        solver.slept[i] = node.first_manifold < 0
        solver.asleep[i] = rests
    if sub.asleep or sub.bears_load:
        return True
    return keep_until_parted(solver, state)


@kernel(inline=True)
def keep_until_parted(solver: Solver, state: State) -> bool:
    """An exact method would push flying bodies out of an overlap, and change their angular
    momentum by that. Gives whether there is one."""
    if not has_overlap(solver.stepper):
        return False
    for i in bodies_of(solver.rows):
        entry = solver.ledger.bodies[i]
        entry[RETRY_AT] = max(entry[RETRY_AT], state.time + state.dt / 2)
    return True


@kernel
def advance_others(solver: Solver, state: State, interval: float) -> float:
    """The hook `Approximation.advance_others`. Gives 0 if the direct solver gives up."""
    parts = solver.approximation
    start = solver.trial.start
    for i in selected_rows(state):
        if coasts(solver, i):
            copy_body(parts.end, state, i)
            copy_body(state, start, i)
            if state.moves[i]:
                put(
                    state.velocity,
                    i,
                    (row(parts.end.position, i) - row(start.position, i)) / interval,
                )
    set_time(state, start.time)
    state.fresh = False
    parts.is_coasting = True
    islands = gather_direct(solver, state, solver.graph.nodes[solver.in_group[0]].first_island)
    if islands:
        advance_directly(solver, state, interval, islands)
    else:
        call(solver.direct.integrate, state, interval)
    parts.is_coasting = False
    for i in selected_rows(state):
        if coasts(solver, i):
            copy_body(state, parts.end, i)
    state.fresh = False
    return 0.0 if islands and solver.direct.gave_up else 1.0


@kernel
def coast(solver: Solver, state: State) -> None:
    """A force hook, for `advance_others`. It also takes off the power, which the interval books."""
    parts = solver.approximation
    if not parts.is_coasting:
        return
    for i in selected_rows(state):
        if coasts(solver, i):
            put(state.acceleration, i, Vec(0.0, 0.0, 0.0))
            if len(state.torque):
                put(state.torque, i, Vec(0.0, 0.0, 0.0))
    state.dissipation = 0.0
    state.supply = 0.0


@kernel
def withhold_power(solver: Solver, state: State) -> None:
    """The same, for the power that `update_power` adds."""
    if solver.approximation.is_coasting:
        state.dissipation = state.other_dissipation
        state.supply = state.other_supply
