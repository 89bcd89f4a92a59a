"""Warning of what a Wisdom–Holman step cannot follow: a sharp turn, or a close encounter.

A body that passes a mass m at distance d and speed v gains about G m / d v, within τ = d / v.
Steps of length h get that wrong by a share of about (h / τ)², and wholly once h passes τ.
"""

import math

import numpy as np

from newtonia.core.base.errors import warn
from newtonia.core.jit import Ints, Record, kernel
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import dot, norm, row, unsigned
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator.wisdom_holman.jacobi import Jacobi
from newtonia.systems.integrator.wisdom_holman.kepler import MOTION, MU, NEARNESS, lane_of, vector
from newtonia.systems.integrator.wisdom_holman.tolerances import (
    LARGEST_ENCOUNTER_ERROR,
    LARGEST_TURN,
)

TURN = "wisdom-holman step"
ENCOUNTER = "wisdom-holman encounter"


class Watch(Record):
    planets: Ints = Record.blank()  # the heaviest masses but the central one
    softening_squared: float = 0.0
    for_turns: bool
    for_encounters: bool
    turner: int  # the row that turned too sharply, or -1
    turn_rate: float = 0.0
    passer: int  # the row that passed a planet too closely, or -1
    passed: int = 0


@kernel(inline=True, fastmath={"contract"})
def turn_rate_squared(jacobi: Jacobi, b: int, k: int) -> float:
    """The greater of v² / r² and μ / r³, which on a circle are both ω²."""
    orbits = jacobi.orbits
    v = vector(orbits, b, MOTION, k)
    nearness = orbits[b, NEARNESS, k]
    return float(max(dot(v, v), orbits[b, MU, k] * nearness) * nearness * nearness)


@kernel(inline=True, fastmath={"contract"})
def look_for_turns(watch: Watch, jacobi: Jacobi, state: State, h: float) -> None:
    sharp = 0
    for b in range(unsigned(len(jacobi.orbits))):
        for k in range(WIDTH):
            sharp += turn_rate_squared(jacobi, b, k) * (h * h) > LARGEST_TURN**2
    if sharp:
        for n in range(len(jacobi.rows)):
            b, k = lane_of(n)
            rate = math.sqrt(turn_rate_squared(jacobi, b, k))
            if rate > watch.turn_rate:
                watch.turner = jacobi.rows[n]
                watch.turn_rate = rate
            state.wants_python = True


@kernel(inline=True, fastmath={"contract"})
def is_missed(watch: Watch, state: State, i: int, j: int, h: float, strength: float) -> bool:
    """Whether the step errs on i's way past j. `strength` is (G m / the error allowed)²."""
    x = row(state.position, i) - row(state.position, j)
    v = row(state.velocity, i) - row(state.velocity, j)
    v2 = dot(v, v)
    now = dot(x, x) + watch.softening_squared
    closest = x + v * min(max(-dot(x, v) / (v2 or 1.0), -h / 2), h / 2)
    d2 = dot(closest, closest) + watch.softening_squared
    matters = (strength > d2 * v2) | (strength * h * h > now * now)  # the pass, or this very kick
    return bool(matters & (strength * (h * h) * (h * h) * v2 > d2 * d2 * d2))


@kernel(inline=True, fastmath={"contract"})
def look_for_encounters(watch: Watch, jacobi: Jacobi, state: State, h: float) -> None:
    x = state.position
    centre = unsigned(jacobi.centre)
    count = unsigned(len(state.position))
    for planet in watch.planets:
        j = unsigned(planet)
        distance = norm(row(x, j) - row(x, centre))
        mass = state.mass[j]
        strength = jacobi.G * mass * (mass / state.mass[centre]) * distance
        strength *= LARGEST_ENCOUNTER_ERROR**-2
        missed = 0
        for i in range(count):
            missed += is_missed(watch, state, i, j, h, strength) & (i != centre)
        if missed:
            for i in range(count):
                if (
                    i != centre
                    and is_missed(watch, state, i, j, h, strength)
                    and is_body(state, i, j)
                ):
                    watch.passer = i
                    watch.passed = j
                    state.wants_python = True


@kernel(inline=True)
def is_body(state: State, i: int, j: int) -> bool:
    """Whether the row moves, or else pulls on a planet that does."""
    return bool(state.moves[i] or (state.mass[i] > 0.0 and state.moves[j]))


@kernel(fastmath={"contract"})
def look(watch: Watch, jacobi: Jacobi, state: State, h: float) -> None:
    """Call this in the middle of a step of length h."""
    if watch.for_turns:
        look_for_turns(watch, jacobi, state, h)
    if watch.for_encounters:
        look_for_encounters(watch, jacobi, state, h)


def build_watch(plan: Plan, centre: int) -> Watch:
    """Each warning is given once."""
    warned = plan.warned
    watch = Watch(
        for_turns=TURN not in warned,
        for_encounters=ENCOUNTER not in warned,
        turner=-1,
        passer=-1,
    )

    def give_warnings() -> None:
        when = f"At time {plan.state.time:.6g}"
        if watch.for_turns and watch.turner >= 0:
            watch.for_turns = False
            warned.append(TURN)
            safe = np.format_float_positional(
                LARGEST_TURN / 3 / watch.turn_rate, 1, fractional=False, trim="-"
            )
            warn(
                f'{when}, the step is too long for "wisdom-holman": {plan.entity(watch.turner)} '
                f"needs over ten steps to a turn round {plan.entity(centre)}, at its present rate. "
                f"Try dt={safe}, or less if it comes closer; or use Integrator()."
            )
        if watch.for_encounters and watch.passer >= 0:
            watch.for_encounters = False
            warned.append(ENCOUNTER)
            warn(
                f"{when}, {plan.entity(watch.passer)} had a close encounter with "
                f'{plan.entity(watch.passed)}, which the step of "wisdom-holman" cannot follow, so '
                "its orbit is now wrong. Use a shorter dt, or Integrator() for error control."
            )

    plan.after_step.append(give_warnings)
    return watch
