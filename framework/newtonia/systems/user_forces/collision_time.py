"""Estimating how long a collision under a `PairForce` lasts, so that the step can resolve it.

Two bodies that close at speed v are turned back where the force has done the work ½ μ v², with μ
their reduced mass. There it has some stiffness k, and the collision lasts about π √(μ / k).
"""

import math
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, Ints, call
from newtonia.systems.user_forces.bodies import Selection, some_of
from newtonia.systems.user_forces.time_scale import slack_for
from newtonia.systems.user_forces.tolerances import COLLISION_SLACK, CROSSING_SLACK

SHARES_OF_REACH = 0.98 ** np.arange(1, 700)  # down to a millionth
SAMPLED_PAIRS = 6


def report_collision_time(force: Any, selection: Selection, reach: float) -> None:
    plan = selection.plan

    def measure() -> float:
        call(selection.refresh, plan.state)
        velocity = plan.state.velocity[selection.rows]
        speeds = np.linalg.norm(velocity - velocity.mean(axis=0), axis=1)
        closing = math.sqrt(2 * float(np.mean(speeds**2)))
        with np.errstate(all="ignore"):
            # No step may carry a body right through another's range.
            crossing = float(CROSSING_SLACK * reach / speeds.max())
            collision = COLLISION_SLACK * collision_time(force, selection, reach, closing)
        return min(crossing, slack_for(plan) * collision)

    plan.add_time_scale(type(force).__name__, measure, selection.rows)


def collision_time(force: Any, selection: Selection, reach: float, closing: float) -> float:
    """The least √(μ / k) among some pairs, the two lightest bodies included."""
    state = selection.plan.state
    rows = selection.rows
    bodies = selection.bodies
    by_mass = np.argsort(-state.inverse_mass[rows], kind="stable")
    picks = np.unique(np.linspace(0, len(rows) - 2, SAMPLED_PAIRS).astype(int))
    first = by_mass[picks]
    second = by_mass[picks + 1]
    r = min(reach, math.hypot(*np.ptp(bodies.position, axis=0))) * SHARES_OF_REACH
    try:
        push = forces_at(force, selection, first, second, r)
    except Exception:  # the run will report it, unless it belongs to these made-up distances
        return math.inf
    pull_apart = (
        push * (state.inverse_mass[rows[first]] + state.inverse_mass[rows[second]])[:, None]
    )
    steps = -np.diff(r)
    work = np.cumsum((pull_apart[:, 1:] + pull_apart[:, :-1]) / 2 * steps, axis=1)
    turned = work > closing**2 / 2
    reached = (np.cumsum(turned, axis=1) - turned == 0) & turned.any(axis=1, keepdims=True)
    stiffness = np.abs(np.diff(pull_apart, axis=1)) / steps
    most = np.max(stiffness, where=reached & np.isfinite(stiffness), initial=0.0)
    return float(1 / np.sqrt(most))


def forces_at(force: Any, selection: Selection, first: Ints, second: Ints, r: Floats) -> Floats:
    """One row for each pair, and one column for each distance."""
    a, b = (some_of(selection.bodies, np.repeat(side, len(r))) for side in (first, second))
    found = np.empty(len(first) * len(r))
    found[:] = force.force(a, b, np.tile(r, len(first)))
    return found.reshape(len(first), len(r))
