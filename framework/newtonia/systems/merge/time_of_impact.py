"""Finding the instant at which two balls touch by conservative advancement, in a small scene.

The step goes in pieces. Each is kept so short that no two centres can meet in it, and is undone
and halved if a ball's path may have cut through another. So the pieces close in on a touch.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, call, check_interrupt, kernel
from newtonia.core.numerics.neighbours import find_pairs
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.checkpoint import remember, rewind
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.merge.balls import Balls, margin, near_pair, note_touch, pause
from newtonia.systems.merge.tolerances import (
    CLOSED_SHARE,
    FURTHEST_APPROACH,
    MOST_PIECES,
    SHORTEST_PIECE,
)


@kernel
def advance(balls: Balls, state: State, duration: float) -> None:
    left = duration
    h = duration
    balls.count = 0
    for piece in range(MOST_PIECES):
        if not state.fresh:
            accelerate(state)
        if balls.count == 0:
            h = safe_time(balls, state, min(h, left))
        if balls.count:
            pause(balls, state, left)
            return
        remember(balls.before, state)
        call(balls.advance, state, h)
        if paths_were_clear(balls, state, h) or h <= SHORTEST_PIECE * state.dt:
            left = left - h
            h = 4 * h
            if left == 0.0 and balls.count == 0:
                return
        else:
            rewind(balls.before, state)
            h = h / 2
            balls.count = 0
        if piece > 8:
            check_interrupt()
    raise Fault("Merge cannot tell whether {a} touches {b} in so long a step. Use a shorter dt.")


@kernel
def safe_time(balls: Balls, state: State, h: float) -> float:
    """How much of h may pass before some gap has nearly closed. Note the balls that touch now."""
    x = state.position
    v = state.velocity
    a = state.acceleration
    radius = balls.radius
    for k, i in enumerate(balls.rows):
        travel = h * (norm(row(v, i)) + h / 2 * norm(row(a, i)))
        put(balls.centres, k, row(x, i))
        balls.reach[k] = radius[i] + margin(balls, state, i) + travel / FURTHEST_APPROACH
    find_pairs(balls.near, balls.centres, balls.reach)
    for k in range(balls.near.count):
        i, j = near_pair(balls, k)
        apart = row(x, j) - row(x, i)
        distance = norm(apart)
        gap = distance - radius[i] - radius[j]
        if gap <= margin(balls, state, i) + margin(balls, state, j):
            note_touch(balls, state, i, j, 0.0)
            continue
        # The time t in which speed t + ½ pull t² covers the limit.
        limit = min(CLOSED_SHARE * gap, FURTHEST_APPROACH * distance)
        speed = dot(row(v, i) - row(v, j), apart) / distance
        pull = max(dot(row(a, i) - row(a, j), apart) / distance, 0.0)
        closing = speed + math.sqrt(speed * speed + 2 * pull * limit)
        if closing * h > 2 * limit:
            h = 2 * limit / closing
            state.culprit = i
            state.other = j
    return h


@kernel(inline=True)
def bulge(chord: Vec, first: Vec, last: Vec, h: float) -> float:
    """How far a path with these first and last velocities can stray from its chord, even if it
    bounces on the way. At a share s of the way it strays by 4 s (1 − s) of this at most."""
    return (norm(h * first - chord) + norm(h * last - chord)) / 4


@kernel
def paths_were_clear(balls: Balls, state: State, h: float) -> bool:
    """Whether no two balls can have overlapped in the last piece. Note those that touch now."""
    x = state.position
    v = state.velocity
    x0 = balls.before.position
    v0 = balls.before.velocity
    for k, i in enumerate(balls.rows):
        chord = row(x, i) - row(x0, i)
        put(balls.centres, k, row(x0, i) + chord / 2)
        deviation = bulge(chord, row(v0, i), row(v, i), h) + margin(balls, state, i)
        balls.reach[k] = balls.radius[i] + norm(chord) / 2 + deviation
    find_pairs(balls.near, balls.centres, balls.reach)
    for k in range(balls.near.count):
        i, j = near_pair(balls, k)
        if not (state.moves[i] or state.moves[j]):
            continue
        start = row(x0, j) - row(x0, i)
        end = row(x, j) - row(x, i)
        deviation = bulge(end - start, row(v0, j) - row(v0, i), row(v, j) - row(v, i), h)
        contact = balls.radius[i] + balls.radius[j]
        slack = margin(balls, state, i) + margin(balls, state, j)
        if least_distance(start, end, deviation) < contact - slack:
            state.culprit = i
            state.other = j
            return False
        if norm(end) <= contact + slack:
            note_touch(balls, state, i, j, 0.0)
    return True


@kernel
def least_distance(start: Vec, end: Vec, deviation: float) -> float:
    """A lower bound on a path's distance from the origin."""
    chord = end - start
    if -dot(chord, end) >= 4 * deviation * norm(end):  # it nears faster than it can stray
        return norm(end)
    if dot(chord, start) >= 4 * deviation * norm(start):
        return norm(start)
    share = min(max(-dot(chord, start) / dot(chord, chord), 0.0), 1.0) if norm(chord) else 0.0
    return norm(start + share * chord) - deviation
