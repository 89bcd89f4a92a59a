"""`Merge`'s data in kernels: the balls, the pairs that touch, and pausing the step for them."""

import math

import numpy as np

from newtonia.core.base.tolerances import ROUNDING_FLOOR
from newtonia.core.jit import Floats, Hook, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours import Neighbours, Pairs
from newtonia.core.numerics.vectors import add_to, dot, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember
from newtonia.core.plan.state import State, report_impact, tick
from newtonia.systems.merge.tolerances import TOUCHING


class Balls(Record):
    advance: Hook  # the rest of the step
    rows: Ints
    radius: Floats  # by row
    before: Checkpoint  # the start of the piece of the current step
    paused: Checkpoint  # the instant at which Python is to merge them

    near: Neighbours = Record.blank()
    centres: Vectors  # of a sphere around each ball's path
    reach: Floats

    touches: Pairs = Record.blank()  # the row of the ball that wins, then of the one that is lost
    delays: Floats = Record.blank()  # from now until each touch
    count: int = 0
    lost_after: Floats  # by row, the least delay after which it is lost

    @staticmethod
    def sized_for(state: State, advance: Hook, rows: Ints, radius: Floats) -> "Balls":
        return Balls(
            advance=advance,
            rows=rows,
            radius=radius,
            before=Checkpoint.sized_for(state),
            paused=Checkpoint.sized_for(state),
            centres=np.empty((len(rows), 3)),
            reach=np.empty(len(rows)),
            lost_after=np.empty(len(radius)),
        )


@kernel(inline=True)
def near_pair(balls: Balls, k: int) -> tuple[int, int]:
    return balls.rows[balls.near.pairs[k, 0]], balls.rows[balls.near.pairs[k, 1]]


@kernel(inline=True)
def margin(balls: Balls, state: State, i: int) -> float:
    """This ball's share of the gap that counts as no gap."""
    return float(TOUCHING * balls.radius[i] + ROUNDING_FLOOR * norm(row(state.position, i)))


@kernel(inline=True)
def rank(state: State, i: int) -> tuple[bool, float, int]:
    """The greatest survives: a fixed ball, else the heavier, else the older."""
    return not state.moves[i], state.mass[i], -i


@kernel
def note_touch(balls: Balls, state: State, i: int, j: int, delay: float) -> None:
    if state.moves[i] or state.moves[j]:
        k = balls.count
        reserve(balls, "touches", k + 1)
        reserve(balls, "delays", k + 1)
        balls.touches[k, 0], balls.touches[k, 1] = (
            (i, j) if rank(state, i) > rank(state, j) else (j, i)
        )
        balls.delays[k] = delay
        balls.count = k + 1


@kernel
def drop_overtaken(balls: Balls) -> None:
    """Forget each touch with a ball that an earlier touch will have taken away."""
    touches = balls.touches
    delays = balls.delays
    lost_after = balls.lost_after
    kept = 0
    for i in balls.rows:
        lost_after[i] = math.inf
    for k in range(balls.count):
        lost_after[touches[k, 1]] = min(lost_after[touches[k, 1]], delays[k])
    for k in range(balls.count):
        a = touches[k, 0]
        b = touches[k, 1]
        if delays[k] <= min(lost_after[a], lost_after[b]):
            touches[kept, 0] = a
            touches[kept, 1] = b
            delays[kept] = delays[k]
            kept += 1
    balls.count = kept


@kernel
def pause(balls: Balls, state: State, left: float) -> None:
    """Ask Python to come back to this instant, merge the balls and finish the step.

    `record` and `until` look at a step's end before that. For them, the rest is extrapolated.
    """
    drop_overtaken(balls)
    for k in range(balls.count):
        report(balls, state, balls.touches[k, 0], balls.touches[k, 1], balls.delays[k])
    remember(balls.paused, state)
    state.wants_python = True
    if left > 0.0:
        extrapolate(balls, state, left)


@kernel(inline=True)
def reduced_mass(state: State, a: int, b: int) -> float:
    return float(1.0 / (state.inverse_mass[a] + state.inverse_mass[b]))


@kernel
def report(balls: Balls, state: State, a: int, b: int, delay: float) -> None:
    x = state.position
    v = state.velocity
    radius = balls.radius
    centre = row(x, b) + delay * row(v, b)
    apart = row(x, a) + delay * row(v, a) - centre
    normal = apart / norm(apart) if norm(apart) > 0.0 else Vec(1.0, 0.0, 0.0)
    point = centre + apart * (radius[b] / (radius[a] + radius[b]))
    speed = abs(dot(row(v, a) - row(v, b), normal))
    impulse = reduced_mass(state, a, b) * speed
    report_impact(state, state.time + delay, a, b, point, normal, impulse, speed)


@kernel
def extrapolate(balls: Balls, state: State, h: float) -> None:
    """Let touching balls move as one, and every body fly on along a parabola."""
    x = state.position
    v = state.velocity
    acceleration = state.acceleration
    for k in range(balls.count):
        a = balls.touches[k, 0]
        b = balls.touches[k, 1]
        slip = row(v, a) - row(v, b)
        mass = reduced_mass(state, a, b)
        state.dissipated += 0.5 * mass * dot(slip, slip)
        for rates in (v, acceleration):
            common = row(rates, b) + (row(rates, a) - row(rates, b)) * mass * state.inverse_mass[b]
            put(rates, b, common)
            if state.moves[a]:
                put(rates, a, common)
    for i in range(len(x)):
        add_to(x, i, h * (row(v, i) + h / 2 * row(acceleration, i)))
        add_to(v, i, h * row(acceleration, i))
    tick(state, h)
    state.fresh = False
