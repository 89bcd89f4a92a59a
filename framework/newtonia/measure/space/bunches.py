"""Bodies that lie near each other, in bunches. A query passes over a whole bunch by its sphere.

They are sorted into the cells of a grid, by counting, whenever the world has changed.
"""

import math

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.vectors import norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, half_depth_of

SPARE = 1 + 1e-9  # so that rounding leaves no body outside its bunch's sphere


class Bunches(Record):
    colliders: Colliders
    placed: Flags = Record.blank()
    count: int = 0
    first: Ints = Record.blank()  # where each one's bodies begin in `members`
    members: Ints = Record.blank()
    bunch: Ints = Record.blank()  # of each row
    centre: Vectors = Record.blank()
    radius: Floats = Record.blank()


@kernel(inline=True)
def bound_of(colliders: Colliders, i: int) -> float:
    return math.inf if half_depth_of(colliders, i) == math.inf else float(colliders.bound[i])


@kernel(inline=True)
def members_of(bunches: Bunches, k: int) -> Ints:
    return bunches.members[bunches.first[k] : bunches.first[k + 1]]


@kernel
def gather_bunches(bunches: Bunches, state: State) -> None:
    reserve(bunches, "bunch", len(bunches.placed))
    reserve(bunches, "members", len(bunches.placed))
    assign_cells(bunches, state)
    sort_by_bunch(bunches)
    reserve(bunches, "centre", bunches.count)
    reserve(bunches, "radius", bunches.count)
    for k in range(bunches.count):
        enclose(bunches, state, k)


@kernel(inline=True)
def assign_cells(bunches: Bunches, state: State) -> None:
    """With about 2 √N cells, a query spends as long on the spheres as on the bodies in them."""
    low = Vec(math.inf, math.inf, math.inf)
    high = -low
    for i, is_placed in enumerate(bunches.placed):
        if is_placed:
            here = row(state.position, i)
            low = Vec(min(low.x, here.x), min(low.y, here.y), min(low.z, here.z))
            high = Vec(max(high.x, here.x), max(high.y, here.y), max(high.z, here.z))
    span = high - low
    axes = max(1, int(span.x > 0.0) + int(span.y > 0.0) + int(span.z > 0.0))
    side = max(1, int((2.0 * math.sqrt(len(bunches.placed))) ** (1.0 / axes)))
    bunches.count = side**axes
    for i, is_placed in enumerate(bunches.placed):
        if is_placed:
            way = row(state.position, i) - low
            cell = next_digit(0, way.x, span.x, side)
            cell = next_digit(cell, way.y, span.y, side)
            bunches.bunch[i] = next_digit(cell, way.z, span.z, side)


@kernel(inline=True)
def next_digit(cell: int, way: float, span: float, side: int) -> int:
    if not span > 0.0:
        return cell
    return cell * side + max(0, min(side - 1, int(side * (way / span))))


@kernel(inline=True)
def sort_by_bunch(bunches: Bunches) -> None:
    reserve(bunches, "first", bunches.count + 2)
    first = bunches.first
    for k in range(bunches.count + 2):
        first[k] = 0
    for i, is_placed in enumerate(bunches.placed):
        if is_placed:
            first[bunches.bunch[i] + 2] += 1
    for k in range(bunches.count):
        first[k + 2] += first[k + 1]
    for i, is_placed in enumerate(bunches.placed):
        if is_placed:
            bunches.members[first[bunches.bunch[i] + 1]] = i
            first[bunches.bunch[i] + 1] += 1


@kernel(inline=True)
def enclose(bunches: Bunches, state: State, k: int) -> None:
    members = members_of(bunches, k)
    centre = Vec(0.0, 0.0, 0.0)
    for i in members:
        centre += row(state.position, i)
    centre /= max(1, len(members))
    radius = 0.0
    for i in members:
        away = norm(row(state.position, i) - centre)
        radius = max(radius, away + bound_of(bunches.colliders, i))
    put(bunches.centre, k, centre)
    bunches.radius[k] = SPARE * radius
