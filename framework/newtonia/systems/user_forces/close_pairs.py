"""`bodies.pairs(cutoff)`: the pairs of a force's bodies that are closer than the cut-off."""

import math
from typing import Any

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Floats, Hook, Ints, Record, Vectors, call, kernel, reserve
from newtonia.core.numerics.images import nearest_image, shortest_length
from newtonia.core.numerics.neighbours_kept import KeptNeighbours, find_kept_pairs
from newtonia.core.numerics.vectors import norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.tolerances import SKIN


class ClosePairs(Record):
    near: KeptNeighbours
    longest: float  # cut-off
    centres: Vectors
    state: State
    bodies: int = 0
    search: Hook = Record.blank()  # so that Numba need not compile it into each user's method
    radius: Floats = Record.blank()
    skin: Floats = Record.blank()
    first: Ints = Record.blank()
    second: Ints = Record.blank()
    offset: Vectors = Record.blank()
    distance: Floats = Record.blank()


def build_close_pairs(plan: Plan, bodies: int) -> ClosePairs:
    cell = plan.state.cell
    pairs = ClosePairs(
        near=KeptNeighbours(cell=cell),
        longest=shortest_length(cell) / 2,
        centres=np.zeros((bodies, 3)),
        state=plan.state,
    )
    pairs.search = plan.bind(list_close_pairs, pairs)
    return pairs


def require_within_half(cutoff: float, longest: float, label: str) -> None:
    if longest < cutoff < math.inf:
        raise SceneError(
            f"{label} is {cutoff:g}, which is over half the periodic box, so a body would meet two "
            f"images of another. Make it {longest:g} at most, or make the box larger."
        )


def close_pairs(search: ClosePairs, position: Vectors, cutoff: Any) -> tuple[Any, ...]:
    cutoff = checks.positive(cutoff, "The cut-off of `pairs`")
    require_within_half(cutoff, search.longest, "The cut-off of `pairs`")
    reserve(search, "centres", len(position))
    search.centres[: len(position)] = position
    search.bodies = len(position)
    count = int(call(search.search, search.state, cutoff))
    found = search.first, search.second, search.offset, search.distance
    return tuple(array[:count].copy() for array in found)


def close_pairs_compiled(bodies: Any, cutoff: float) -> tuple[Any, ...]:
    """The same for Numba. If it raises, the plain method runs, and says why."""
    search = bodies._close_pairs
    if not 0.0 < cutoff <= search.longest:
        raise ValueError
    search.bodies = len(bodies)
    for body in range(len(bodies)):
        for axis in range(3):
            search.centres[body, axis] = bodies.position[body, axis]
    count = int(call(search.search, search.state, float(cutoff)))
    i = search.first[:count].copy()
    j = search.second[:count].copy()
    return i, j, search.offset[:count].copy(), search.distance[:count].copy()


@kernel
def list_close_pairs(search: ClosePairs, state: State, cutoff: float) -> float:
    """Gives their number."""
    near = search.near
    bodies = search.bodies
    reserve(search, "radius", bodies)
    reserve(search, "skin", bodies)
    for i in range(bodies):
        search.radius[i] = cutoff / 2
        search.skin[i] = SKIN * cutoff / 2
    find_kept_pairs(near, search.centres, search.radius[:bodies], search.skin, 0)
    reserve(search, "first", near.count)
    reserve(search, "second", near.count)
    reserve(search, "offset", near.count)
    reserve(search, "distance", near.count)
    count = 0
    for i, j in near.pairs[: near.count]:
        offset = nearest_image(near.cell, row(search.centres, i) - row(search.centres, j))
        search.first[count] = i
        search.second[count] = j
        put(search.offset, count, offset)
        search.distance[count] = norm(offset)
        count += search.distance[count] < cutoff
    return float(count)
