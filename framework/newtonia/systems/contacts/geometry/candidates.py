"""Which pairs might touch during the next slice of a step.

Each body gets a leeway: a distance that it should not move beyond. Bodies whose leeways meet are
candidates. If one does stray further, the slice is done again with more leeway for all.
"""

import math

from newtonia.core.jit import Floats, Hook, Ints, Record, Vec, Vectors, call, kernel, reserve
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.numerics.vectors import dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, clearance, extent, room_of
from newtonia.systems.contacts.tolerances import LEAST_LEEWAY, PACE, SPEED_NOISE


class Candidates(Record):
    bodies: Bodies
    leeway: Floats
    size: float  # a typical body's; infinite if slices need not be short
    stretch: float  # how many such sizes a body may move in one slice
    pair_up: Hook = Record.blank()  # adds the pairs of bodies, if they collide

    pairs: Pairs = Record.blank()  # the first of each is mobile; the second may be a wall
    count: int = 0
    pace: float = 0.0  # the speed that every leeway allows for

    # What the slices so far have shown. `begin` forgets it.
    least_pace: float = 0.0
    longest: float = 0.0
    cut_short: bool = False

    # The bodies that collide:
    shapes: Ints = Record.blank()
    obstacles: Ints = Record.blank()  # the shapes that never move
    points: Ints = Record.blank()  # they meet obstacles, but nothing that moves


@kernel(inline=True)
def begin(near: Candidates) -> None:
    near.least_pace, near.longest = 0.0, math.inf


@kernel(inline=True)
def add_pair(near: Candidates, a: int, b: int) -> None:
    k = near.count
    reserve(near, "pairs", k + 1)
    near.pairs[k, 0], near.pairs[k, 1], near.count = a, b, k + 1


@kernel
def add_walls(near: Candidates, i: int, here: Vec) -> None:
    bodies = near.bodies
    for wall in range(-len(bodies.wall_offset), 0):
        height = dot(row(bodies.wall_normal, wall), here) - bodies.wall_offset[wall]
        if height <= bodies.bound[i] + near.leeway[i]:
            add_pair(near, i, wall)


@kernel
def gather(near: Candidates, state: State, left: float) -> float:
    """List the candidates for as much of the time left as is cheap, and say how long that is.

    The state's accelerations must be fresh.
    """
    bodies, leeway = near.bodies, near.leeway
    x, v, a = state.position, state.velocity, state.acceleration
    fastest, squares = 0.0, 0.0
    for i in bodies.movers:
        gain = extent(row(a, i))
        spin = extent(row(state.angular_velocity, i)) if len(state.spins) else 0.0
        fastest = max(fastest, extent(row(v, i)) + spin * bodies.bound[i] + gain * state.dt)
        leeway[i] = norm(row(v, i)) + gain * left
        squares += leeway[i] * leeway[i]
    bodies.noise = SPEED_NOISE * fastest
    near.pace = max(near.least_pace, PACE * math.sqrt(squares / len(bodies.movers)))

    longest = min(near.longest, near.stretch * near.size / near.pace if near.pace else math.inf)
    near.cut_short = longest < left
    span = left / math.ceil(left / longest) if near.cut_short else left
    near.count = 0
    room, pace, size, bound = room_of(bodies), near.pace, bodies.size, bodies.bound
    for i in bodies.movers:
        leeway[i] = span * max(pace, 1.25 * leeway[i]) + LEAST_LEEWAY * size[i]
        if clearance(room, row(x, i)) <= bound[i] + leeway[i]:
            add_walls(near, i, row(x, i))
    call(near.pair_up, state, span)
    return span


@kernel(inline=True)
def strays(near: Candidates, i: int, distance: float, span: float) -> bool:
    """Whether this distance is beyond a body's leeway. If so, the next `gather` allows for it."""
    if distance <= near.leeway[i]:
        return False
    near.least_pace = max(near.least_pace, 2.0 * near.pace, 1.5 * distance / span)
    return True


@kernel
def any_strayed(near: Candidates, state: State, start: Vectors, span: float) -> bool:
    strayed = False
    for i in near.bodies.movers:
        # Adding a tiny move to a large coordinate may round it up to twice its length.
        distance = norm(row(state.position, i) - row(start, i)) - 1e-15 * extent(row(start, i))
        strayed |= distance < math.inf and strays(near, i, distance, span)
    return strayed
