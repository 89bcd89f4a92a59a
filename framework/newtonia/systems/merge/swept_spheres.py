"""Finding which balls of a crowd touch by a swept-sphere test, where exact times cost too much.

Each ball's path in a step is taken as straight. Balls whose paths will meet merge at the step's
start, which leaves their centre of mass on its course and keeps them from any singular force.
Those that meet unexpectedly, as after a bounce, merge at its end.
"""

import math

from newtonia.core.jit import Vectors, call, kernel
from newtonia.core.numerics.neighbours import find_pairs
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.checkpoint import remember
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.merge.balls import Balls, margin, near_pair, note_touch, pause


@kernel
def advance(balls: Balls, state: State, h: float) -> None:
    if not state.fresh:
        accelerate(state)
    x = state.position
    v = state.velocity
    a = state.acceleration
    other_end = balls.before.position
    for i in balls.rows:
        put(other_end, i, row(x, i) + h * (row(v, i) + h / 2 * row(a, i)))
    cross_paths(balls, state, other_end, h)
    if balls.count:
        pause(balls, state, h)
        return
    remember(balls.before, state)
    call(balls.advance, state, h)
    cross_paths(balls, state, other_end, -h)
    if balls.count:
        pause(balls, state, 0.0)


@kernel
def cross_paths(balls: Balls, state: State, other_end: Vectors, h: float) -> None:
    """Note each touch on the straight paths between now and a time h away."""
    x = state.position
    radius = balls.radius
    for k, i in enumerate(balls.rows):
        half = (row(other_end, i) - row(x, i)) / 2
        put(balls.centres, k, row(x, i) + half)
        balls.reach[k] = radius[i] + norm(half) + margin(balls, state, i)
    find_pairs(balls.near, balls.centres, balls.reach)
    balls.count = 0
    for k in range(balls.near.count):
        i, j = near_pair(balls, k)
        start = row(x, j) - row(x, i)
        chord = row(other_end, j) - row(other_end, i) - start
        contact = radius[i] + radius[j] + margin(balls, state, i) + margin(balls, state, j)
        # |start + s chord| = contact, for a share s from 0 to 1
        excess = dot(start, start) - contact * contact
        nearing = -dot(start, chord)
        discriminant = nearing * nearing - dot(chord, chord) * excess
        if excess <= 0.0:
            note_touch(balls, state, i, j, 0.0)
        elif nearing > 0.0 and discriminant >= 0.0:
            share = excess / (nearing + math.sqrt(discriminant))
            if share <= 1.0:
                note_touch(balls, state, i, j, share * h)
