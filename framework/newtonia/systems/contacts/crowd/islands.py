"""An island is a group of bodies that can reach each other within a slice.

If any two in it rest on each other, or it holds a moving outline, it is packed: it goes to the
crowd's solver. The others are left to the queue of impacts, so a gas above a pile stays exact.
"""

from newtonia.core.jit import Ints, kernel
from newtonia.core.state import State
from newtonia.core.vectors import dot, row
from newtonia.systems.contacts.bodies import extent, is_outline, restitution
from newtonia.systems.contacts.flights.paths import far_apart, separation
from newtonia.systems.contacts.flights.queue import Queue
from newtonia.systems.contacts.tolerances import NEAR, RESTING_STEPS


@kernel(inline=True)
def root_of(parent: Ints, i: int) -> int:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


@kernel(inline=True)
def resting_rate(queue: Queue, state: State, a: int, b: int) -> float:
    """An approach slower than this is no impact: the load could make it in a step or two."""
    acceleration = queue.paths.acceleration
    load = max(extent(row(acceleration, a)), extent(row(acceleration, b)))
    return RESTING_STEPS * load * state.dt + queue.near.bodies.noise


@kernel
def find_islands(queue: Queue, state: State, span: float) -> None:
    near, bodies, island, packed = queue.near, queue.near.bodies, queue.island, queue.packed
    paths = queue.paths
    for i in range(len(state.position)):
        island[i], packed[i] = i, False
    for k in range(near.count):
        if bodies.mobile[near.pairs[k, 1]]:
            a, b = root_of(island, near.pairs[k, 0]), root_of(island, near.pairs[k, 1])
            island[max(a, b)] = min(a, b)
    for i in bodies.movers:
        island[i] = island[island[i]]

    for k in range(near.count):
        a, b = near.pairs[k, 0], near.pairs[k, 1]
        if packed[island[a]]:
            continue
        if (
            is_outline(bodies, a)
            or (bodies.mobile[b] and is_outline(bodies, b))
            or not state.moves[a]
        ):
            packed[island[a]] = True
            continue
        if far_apart(paths, a, b, 0.0):
            continue
        gap, normal, rate, tolerance = separation(paths, state, a, b, 0.0)
        if gap <= tolerance or (
            gap <= NEAR * min(bodies.size[a], bodies.size[b]) and restitution(bodies, a, b) < 1.0
        ):
            idle = (
                gap >= -tolerance
                and dot(normal, row(paths.acceleration, a) - row(paths.acceleration, b)) >= 0.0
            )
            packed[island[a]] = abs(rate) <= resting_rate(queue, state, a, b) and not idle
