"""The candidates among the bodies themselves, from the engine's broad phase."""

import math

from newtonia.core.jit import Floats, Ints, Record, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours import Neighbours, find_pairs
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.geometry.candidates import Candidates, add_pair
from newtonia.systems.contacts.tolerances import LEAST_STRETCH, MOST_PAIRS_PER_BODY


class Pairing(Record):
    near: Candidates
    centre: Vectors  # of each of `near.shapes`
    reach: Floats
    # A pivot lets its two bodies overlap. Row i's partners are partner[first[i]:first[i + 1]].
    first: Ints
    partner: Ints
    found: Neighbours = Record.blank()
    order: Ints = Record.blank()  # of the pairs found
    starts: Ints = Record.blank()  # where each shape's pairs begin in it


@kernel
def endless_reach(near: Candidates, state: State, i: int) -> float:
    """An obstacle with no depth goes on along its z, so it reaches whatever has left its plane."""
    x, q = state.position, state.orientation
    tilted, reach = q[i, 1] != 0.0 or q[i, 2] != 0.0, 0.0
    for j in near.bodies.movers:
        apart = row(x, j) - row(x, i)
        reach = max(reach, norm(apart) if tilted else abs(apart.z))
    return reach


@kernel(inline=True)
def are_pivoted(pairing: Pairing, a: int, b: int) -> bool:
    found = False
    for k in range(pairing.first[a], pairing.first[a + 1]):
        found |= pairing.partner[k] == b
    return found


@kernel
def sort_by_first_body(pairing: Pairing) -> None:
    """A counting sort. Every later pass over the pairs then reads memory from start to end."""
    found, count = pairing.found, len(pairing.reach)
    reserve(pairing, "order", found.count)
    reserve(pairing, "starts", count + 1)
    order, starts, pairs = pairing.order, pairing.starts, found.pairs
    for i in range(count + 1):
        starts[i] = 0
    for k in range(found.count):
        starts[pairs[k, 0] + 1] += 1
    for i in range(count):
        starts[i + 1] += starts[i]
    for k in range(found.count):
        order[starts[pairs[k, 0]]] = k
        starts[pairs[k, 0]] += 1


@kernel
def pair_up(pairing: Pairing, state: State, span: float) -> None:
    near, found, x = pairing.near, pairing.found, state.position
    bodies, shapes = near.bodies, near.shapes
    flat = True
    for i in bodies.movers:
        flat &= x[i, 2] == 0.0
    for i in near.obstacles:
        near.leeway[i] = 0.0
        if bodies.half_depth[i] == math.inf:
            q = state.orientation
            if not flat or x[i, 2] != 0.0 or q[i, 1] != 0.0 or q[i, 2] != 0.0:
                near.leeway[i] = endless_reach(near, state, i)
    for k in range(len(shapes)):
        put(pairing.centre, k, row(x, shapes[k]))
        pairing.reach[k] = bodies.bound[shapes[k]] + near.leeway[shapes[k]]

    find_pairs(found, pairing.centre, pairing.reach)
    sort_by_first_body(pairing)
    for k in pairing.order[: found.count]:
        a, b = shapes[found.pairs[k, 0]], shapes[found.pairs[k, 1]]
        if not bodies.mobile[a]:
            a, b = b, a
        if bodies.mobile[a] and not (len(pairing.partner) and are_pivoted(pairing, a, b)):
            add_pair(near, a, b)
    for b in near.obstacles:
        for a in near.points:
            apart, reach = row(x, a) - row(x, b), near.leeway[a] + near.leeway[b] + bodies.bound[b]
            if dot(apart, apart) <= reach * reach:
                add_pair(near, a, b)

    if near.cut_short and found.count < len(shapes):
        near.stretch = min(2.0 * near.stretch, 1e30)
    elif span > 0.0 and found.count > MOST_PAIRS_PER_BODY * len(shapes):
        near.stretch = max(LEAST_STRETCH, near.stretch / 2.0)
