"""An island is a group of bodies that can reach each other within a slice.

If any two in it rest on each other, or it holds a moving outline, it is packed: it goes to the
crowd's solver. The others are left to the queue of impacts, so a gas above a pile stays exact.
"""

from newtonia.core.jit import Ints, kernel
from newtonia.core.numerics.vectors import dot, row
from newtonia.core.plan.state import State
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


@kernel(inline=True)
def packs(queue: Queue, state: State, a: int, b: int) -> bool:
    """Whether this pair is beyond the queue of impacts."""
    bodies, paths = queue.near.bodies, queue.paths
    if is_outline(bodies, a) or (is_outline(bodies, b) and bodies.mobile[b]) or not state.moves[a]:
        return True
    if far_apart(paths, a, b, 0.0):
        return False
    gap, normal, rate, tolerance = separation(paths, state, a, b, 0.0)
    close = gap <= NEAR * min(bodies.size[a], bodies.size[b]) and restitution(bodies, a, b) < 1.0
    if not (gap <= tolerance or close):
        return False
    parting = dot(normal, row(paths.acceleration, a) - row(paths.acceleration, b)) >= 0.0
    return abs(rate) <= resting_rate(queue, state, a, b) and not (parting and gap >= -tolerance)


@kernel
def join_islands(queue: Queue) -> None:
    """Name each body's island by its first row. A packed body packs its island."""
    near, island, packed = queue.near, queue.island, queue.packed
    for k in range(near.count):
        if near.bodies.mobile[near.pairs[k, 1]]:
            a, b = root_of(island, near.pairs[k, 0]), root_of(island, near.pairs[k, 1])
            island[max(a, b)] = min(a, b)
    for i in near.bodies.movers:
        island[i] = island[island[i]]
        packed[island[i]] |= packed[i]


@kernel
def find_islands(queue: Queue, state: State, jammed: float) -> None:
    """Until something is packed, as in a gas, each body can pass for an island of its own.

    Call this again, with `jammed` set, after the queue has packed a body.
    """
    near, island, packed, joined = queue.near, queue.island, queue.packed, False
    if jammed:
        join_islands(queue)
        return
    for i in range(len(state.position)):
        island[i], packed[i] = i, False
    for k in range(near.count):
        a, b = near.pairs[k, 0], near.pairs[k, 1]
        if not packed[island[a]] and packs(queue, state, a, b):
            if not joined:
                join_islands(queue)
            packed[island[a]] = joined = True
