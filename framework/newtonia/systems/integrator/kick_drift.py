"""Kick and drift: the two updates from which symplectic integrators are made.

A kick changes the momenta and leaves the places; a drift does the opposite.
"""

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import IMPLICIT_TOLERANCE, MOST_IMPLICIT_PASSES
from newtonia.core.jit import Floats, Hook, Ints, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import add_scaled, add_to, copy_into, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import turn_by_midpoint_rule, update_angular_velocity
from newtonia.core.plan.selection import add_to_selected
from newtonia.core.plan.state import (
    State,
    accelerate,
    selected_rows,
    tick,
    turning_rows,
    update_power,
)
from newtonia.systems.integrator.steady_forces import SteadyForces, set_apart


class Moves(Record):
    """The parts that only some scenes need, and so only they compile."""

    twist: Hook
    swing: Hook
    aim: Hook = Record.blank()
    wrap: Hook = Record.blank()
    steady: SteadyForces = Record.blank()
    implicit_kick: Hook = Record.blank()
    before_kick: Checkpoint = Record.blank()
    guess: Vectors = Record.blank()
    spin_guess: Vectors = Record.blank()
    quantity_guess: Floats = Record.blank()


def build_moves(plan: Plan, implicit: bool) -> Moves:
    state = plan.state
    moves = Moves(twist=Hook(), swing=Hook())
    if len(state.turning) or state.twisted.any():
        moves.twist = plan.bind(twist, state)
        moves.swing = plan.bind(swing, state)
    moves.aim = plan.aim_drift(moves.swing)
    if not plan.constraints:
        moves.wrap = plan.wrap
    # A Python force only shows that it reads the velocity once it has run.
    if implicit and (state.uses_velocity or any(force.push.calls_python for force in plan.forces)):
        moves.implicit_kick = plan.bind(implicit_kick, moves)
        moves.steady = plan.shared(set_apart)
        moves.before_kick = Checkpoint.sized_for(state)
        moves.guess = np.empty_like(state.velocity)
        moves.spin_guess = np.empty_like(state.angular_momentum)
        moves.quantity_guess = np.empty_like(state.quantities)
    return moves


@kernel(inline=True)
def kick(moves: Moves, state: State, h: float, closing: bool = False) -> None:
    """v += a h. A closing kick mirrors an opening one, so it takes the power at its end."""
    add_to_selected(state, state.velocity, h, state.acceleration)
    call(moves.twist, state, h)
    add_scaled(state.quantities, h, state.quantity_rates)
    if closing:
        update_power(state)
    state.dissipated += h * state.dissipation
    state.supplied += h * state.supply


@kernel(inline=True)
def drift(moves: Moves, state: State, h: float) -> None:
    """x += v h"""
    call(moves.aim, state, h)
    add_to_selected(state, state.position, h, state.velocity)
    call(moves.swing, state, h)
    call(moves.wrap, state)
    tick(state, h)
    state.fresh = False


@kernel
def twist(_: Record, state: State, h: float) -> None:
    """L += τ h"""
    for i in turning_rows(state):
        add_to(state.angular_momentum, i, h * row(state.torque, i))
        update_angular_velocity(state, i)


@kernel
def swing(_: Record, state: State, h: float) -> None:
    for i in turning_rows(state):
        turn_by_midpoint_rule(state, i, h)


@kernel
def implicit_kick(moves: Moves, state: State, h: float) -> None:
    """Solve v' = v + a(v') h by repetition. An explicit kick would lose an order under drag."""
    remember_selected(moves.before_kick, state)
    rows = selected_rows(state)
    turning = turning_rows(state)
    first_change = 0.0
    for attempt in range(MOST_IMPLICIT_PASSES):
        for i in rows:
            put(moves.guess, i, row(state.velocity, i))
        for i in turning:
            put(moves.spin_guess, i, row(state.angular_momentum, i))
        copy_into(moves.quantity_guess, state.quantities)
        rewind_selected(moves.before_kick, state)
        kick(moves, state, h)
        change, size, state.culprit = largest_change(rows, moves.guess, state.velocity)
        spin_change, spin_size, _ = largest_change(
            turning, moves.spin_guess, state.angular_momentum
        )
        changing = (
            change > IMPLICIT_TOLERANCE * size or spin_change > IMPLICIT_TOLERANCE * spin_size
        )
        for k, value in enumerate(state.quantities):
            changing |= abs(value - moves.quantity_guess[k]) > IMPLICIT_TOLERANCE * abs(value)
        moves.steady.are_held = True
        accelerate(state)  # for the next pass, or else for the next step
        if not changing:
            return
        if attempt < 2:
            first_change = max(first_change, change, IMPLICIT_TOLERANCE * size)
        elif change > 1000 * first_change:
            raise Fault(
                "Integrator: the force on {a} changes too fast with its velocity for this step. "
                "Use a shorter dt, or a method with error control."
            )


@kernel
def largest_change(rows: Ints, old: Vectors, new: Vectors) -> tuple[float, float, int]:
    """The largest change of any row, the largest row, and which row changed most."""
    change = 0.0
    size = 0.0
    where = 0
    for i in rows:
        size = max(size, norm(row(new, i)))
        if norm(row(new, i) - row(old, i)) > change:
            change = norm(row(new, i) - row(old, i))
            where = i
    return change, size, where
