"""The interval for which the applied forces are held, and the correction at its end.

With F₀ held for the time H, and F₁ found where the bodies then really are, a closing kick

    v += ½ H (F₁ − F₀) / m

makes this velocity Verlet. The size of that kick is the measure of the error, and so a force is
found only as often as its changes ask. A constant one is never cut, and changes no bit.
"""

import math

from newtonia.core.jit import Vec, call, kernel, reserve
from newtonia.core.numerics.vectors import add_to, copy_into, extent, norm, put, row
from newtonia.core.plan.checkpoint import copy_motion, remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import is_spinning, update_angular_velocity
from newtonia.core.plan.state import State, accelerate, selected_rows, update_power
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.tolerances import EVENT_TIME, INSTANT
from newtonia.systems.integrator.lookout import clear_time, is_watching
from newtonia.systems.islands.budget import typical_size
from newtonia.systems.islands.groups import make_current
from newtonia.systems.islands.momentum import keep_momentum
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import (
    AT_REST,
    FEW_STRUCK,
    FEWEST_INTERVALS,
    FORCE_CHANGE,
    INTERVAL_WORK,
    MOST_STRUCK,
    REJECTED_INTERVAL,
)
from newtonia.systems.substeps.manifolds import open_pairs
from newtonia.systems.substeps.stepper import STILL_FOR
from newtonia.systems.substeps.tolerances import care_for


@kernel
def open_interval(solver: Solver, state: State) -> None:
    parts = solver.approximation
    if not state.fresh:
        accelerate(state)
    remember_selected(solver.trial.start, state)
    if solver.uniform:
        return
    reserve(solver.trial.start, "memory", len(state.memory))
    copy_into(solver.trial.start.memory, state.memory)
    parts.dissipation = state.dissipation
    parts.supply = state.supply
    for i in selected_rows(state):
        put(parts.acceleration, i, row(state.acceleration, i))
        if is_spinning(state, i):
            put(parts.torque, i, row(state.torque, i))


@kernel
def close_interval(solver: Solver, state: State, interval: float) -> float:
    """The hook `Approximation.close_interval`. Gives 1; or 0 if it has taken the interval back."""
    parts = solver.approximation
    if passes_a_switch(solver, state, interval):
        take_interval_back(solver, state)
        return 0.0
    accelerate(state)
    error = measure_error(solver, state, interval)
    parts.spent += state.selected_count + 256.0
    shortest = state.dt * (EVENT_TIME if parts.spent < INTERVAL_WORK else 1.0 / FEWEST_INTERVALS)
    parts.longest = max(parts.longest, shortest)
    if error > 1.0:
        parts.longest = max(shortest, interval * max(1 / 8, 0.8 / math.sqrt(error)))
    elif error < 1 / 8 and 2.0 * interval > parts.longest:
        parts.longest = 2.0 * parts.longest if 2.0 * parts.longest < state.dt else math.inf
    if error > REJECTED_INTERVAL and interval > 1.001 * shortest:
        take_interval_back(solver, state)
        return 0.0
    solver.stepper.met_work_bound |= error > REJECTED_INTERVAL**4
    book_power(solver, state, interval)
    if give_closing_kicks(solver, state, interval):
        correct_islands(solver, state, interval)
        keep_momentum(solver, state, interval)
        state.fresh = not state.uses_velocity
    update_power(state)
    return 1.0


@kernel(inline=True)
def take_interval_back(solver: Solver, state: State) -> None:
    rewind_selected(solver.trial.start, state)
    copy_into(state.memory, solver.trial.start.memory[: len(state.memory)])


@kernel(inline=True)
def passes_a_switch(solver: Solver, state: State, interval: float) -> bool:
    """Of a user's force, so that a brief push may lie inside. If so, it shortens the next."""
    parts = solver.approximation
    if not is_watching(parts.lookout) or interval <= 1.001 * state.glance:
        return False
    copy_motion(parts.lookout.start, solver.trial.start)
    reserve(parts.lookout.start, "quantities", len(state.quantities))
    copy_into(parts.lookout.start.quantities, solver.trial.start.quantities)
    clear = clear_time(parts.lookout, state, interval)
    if clear < interval:
        parts.longest = max(state.glance, min(clear, interval / 2))
    return clear < interval


@kernel(inline=True)
def change_of_load(solver: Solver, state: State, i: int) -> tuple[Vec, Vec]:
    """In the acceleration, and in the torque. None for a body that sleeps, or is integrated."""
    parts = solver.approximation
    zero = Vec(0.0, 0.0, 0.0)
    if not parts.is_held[i] or solver.stepper.memory[i, STILL_FOR] == math.inf:
        return zero, zero
    change = row(state.acceleration, i) - row(parts.acceleration, i)
    return change, row(state.torque, i) - row(parts.torque, i) if is_spinning(state, i) else zero


@kernel
def measure_error(solver: Solver, state: State, interval: float) -> float:
    """As a multiple of what is allowed. It goes as the square of the interval."""
    start = solver.trial.start
    typical = typical_speed(solver, state, interval)
    worst = 0.0
    changed = 0.0
    struck = -FEW_STRUCK
    for i in selected_rows(state):
        change, twist = change_of_load(solver, state, i)
        if extent(change) + extent(twist) == 0.0:
            continue
        before = row(start.velocity, i)
        after = row(state.velocity, i)
        at_rest = AT_REST * (solver.rows.reach[i] or state.length or 1.0) / state.dt
        speed = max(
            max(typical, at_rest),
            norm(before),
            norm(after),
            interval * norm(row(state.acceleration, i)),
        )
        worst = max(worst, interval * norm(change) / speed if speed else 0.0)
        if extent(twist):
            worst = max(worst, error_of_spin(solver, state, i, interval * norm(twist), typical))
        changed += 1.0
        struck += norm(after - before) > speed / 2 + interval * norm(row(state.acceleration, i))
    error = worst / (FORCE_CHANGE * care_for(changed)) if solver.direct.controlled else 0.0
    if state.uses_velocity and struck > 0.0:  # such a force jumps at each impact
        error = max(error, (struck / changed / MOST_STRUCK) ** 2)
    return error


@kernel(inline=True)
def typical_speed(solver: Solver, state: State, interval: float) -> float:
    """The root mean square, by mass, with what the forces could add."""
    total = 0.0
    mass = 0.0
    for i in selected_rows(state):
        if solver.approximation.is_held[i]:
            speed = norm(row(state.velocity, i)) + interval * norm(row(state.acceleration, i))
            total += state.mass[i] * speed * speed
            mass += state.mass[i]
    return math.sqrt(total / mass) if mass else 0.0


@kernel(inline=True)
def error_of_spin(solver: Solver, state: State, i: int, change: float, speed: float) -> float:
    moment = (state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2]) / 2
    before = norm(row(solver.trial.start.angular_momentum, i))
    after = norm(row(state.angular_momentum, i))
    scale = max(before, after, speed * math.sqrt(state.mass[i] * moment))
    scale = max(scale, AT_REST * moment / state.dt)
    scale = max(scale, (state.time - solver.trial.start.time) * norm(row(state.torque, i)))
    return change / scale if scale else 0.0


@kernel(inline=True)
def book_power(solver: Solver, state: State, interval: float) -> None:
    """By the trapezoid rule. The end's velocity is stood in for by one that makes the mean true, so
    that a constant force does exactly F · Δx."""
    parts = solver.approximation
    start = solver.trial.start
    for i in selected_rows(state):
        put(parts.end.velocity, i, row(state.velocity, i))
        if state.moves[i] and interval > INSTANT * state.dt:
            mean = (row(state.position, i) - row(start.position, i)) / interval
            put(state.velocity, i, 2.0 * mean - row(start.velocity, i))
    update_power(state)
    for i in selected_rows(state):
        put(state.velocity, i, row(parts.end.velocity, i))
    state.dissipated += interval * (parts.dissipation + state.dissipation) / 2
    state.supplied += interval * (parts.supply + state.supply) / 2


@kernel(inline=True)
def give_closing_kicks(solver: Solver, state: State, interval: float) -> bool:
    """Gives whether any force has changed."""
    found = False
    for i in selected_rows(state):
        change, twist = change_of_load(solver, state, i)
        if extent(change) + extent(twist) > 0.0 and not solver.approximation.is_loose[i]:
            found = True
            solver.graph.nodes[solver.graph.island[i]].was_kicked = True
            add_to(state.velocity, i, change * (interval / 2))
            if is_spinning(state, i):
                add_to(state.angular_momentum, i, twist * (interval / 2))
                update_angular_velocity(state, i)
    return found


@kernel(inline=True)
def correct_islands(solver: Solver, state: State, interval: float) -> None:
    nodes = solver.graph.nodes
    island = nodes[solver.in_group[0]].first_island
    while island >= 0:
        if nodes[island].was_kicked and nodes[island].first_manifold >= 0:
            make_current(solver, state, island)
            hand_to_stepper(solver, state, island)
            call(solver.approximation.correct_island, state, interval)
        nodes[island].was_kicked = False
        island = nodes[island].next_island


@kernel
def hand_to_stepper(solver: Solver, state: State, island: int) -> None:
    """The current island. Its pairs are opened once in a slice."""
    sub = solver.stepper
    node = solver.graph.nodes[island]
    sub.size = size_for_stepper(solver, state)
    if node.first_manifold < 0:
        open_pairs(sub, state)
        node.first_manifold = sub.first_pair
        node.stop_manifold = sub.stop_pair
    sub.first_pair = node.first_manifold
    sub.stop_pair = node.stop_manifold


@kernel(inline=True)
def size_for_stepper(solver: Solver, state: State) -> float:
    """Points have none, and go by how far they move in a few intervals."""
    size = typical_size(solver)
    time = 4.0 * min(state.dt, solver.approximation.longest)
    way = 0.0
    for i in bodies_of(solver.rows):
        if solver.has_contacts and solver.graph.near.colliders.size[i]:
            return size
        speed = extent(row(state.velocity, i)) + time * extent(row(state.acceleration, i))
        way = max(way, time * speed)
    size = min(size, way or math.inf)
    return size if size < math.inf else state.length or 1.0
