"""The Barnes–Hut tree, at O(N log N): a distant cell of bodies pulls like one mass at its centre.

A cell is the smallest box around its bodies, and is halved across its longest side. So a far-flung
body costs one level, and bodies at one point cannot be halved for ever. Nearby bodies form a group
that walks the tree once, and shares the list of cells and bodies that pull on it.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Hook, Ints, IntTable, Record, Shape, Table, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.gravity.block_sum import ManyBodies, Sources, sum_block
from newtonia.systems.gravity.threads import share_out
from newtonia.systems.gravity.tolerances import (
    GROUP_SIZE,
    LANES,
    LEAF_SIZE,
    TYPICAL_LIST,
    WIDTH_PER_RADIUS,
)

START, STOP, AFTER = range(3)
MASS = 3
RADIUS = 4
Points = Annotated[NDArray[np.float64], Shape("float64", (None, 4))]  # x, y, z and MASS


class Tree(Record):
    """Each cell is followed by the cells inside it, so a walk either steps in or skips `AFTER`."""

    crowd: ManyBodies
    theta: float
    points: Points  # in the crowd's order
    spans: IntTable  # a cell holds the points from START to STOP
    low: Vectors
    high: Vectors
    weights: Table  # the centre of mass, the MASS, and the RADIUS about that centre
    waiting: IntTable
    groups: Ints
    group_count: int = 0


@kernel
def grow(tree: Tree, state: State) -> None:
    for k, i in enumerate(tree.crowd.bodies.rows):
        put(tree.points, k, row(state.position, i))
        tree.points[k, MASS] = state.mass[i]
        tree.crowd.order[k] = i
    spans = tree.spans
    waiting = tree.waiting
    waiting[0, START] = 0
    waiting[0, STOP] = len(tree.crowd.order)
    pending = 1
    cells = 0
    grouped = 0
    tree.group_count = 0
    while pending:
        pending -= 1
        start = waiting[pending, START]
        stop = waiting[pending, STOP]
        spans[cells, START] = start
        spans[cells, STOP] = stop
        axis = enclose(tree, cells)
        if stop - start <= GROUP_SIZE and start >= grouped:
            tree.groups[tree.group_count] = cells
            grouped = stop
            tree.group_count += 1
        if stop - start > LEAF_SIZE:
            middle = halve(tree, cells, axis)
            waiting[pending, START] = middle
            waiting[pending, STOP] = stop
            waiting[pending + 1, START] = start
            waiting[pending + 1, STOP] = middle
            pending += 2
        cells += 1
    for cell in range(cells - 1, -1, -1):
        weigh(tree, cell)


@kernel
def enclose(tree: Tree, cell: int) -> int:
    """Find a cell's box, and give the axis of its longest side."""
    points = tree.points
    start = tree.spans[cell, START]
    stop = tree.spans[cell, STOP]
    low = high = row(points, start)
    for k in range(start + 1, stop):
        here = row(points, k)
        low = Vec(min(low.x, here.x), min(low.y, here.y), min(low.z, here.z))
        high = Vec(max(high.x, here.x), max(high.y, here.y), max(high.z, here.z))
    put(tree.low, cell, low)
    put(tree.high, cell, high)
    side = high - low
    return 0 if side.x >= max(side.y, side.z) else 1 if side.y >= side.z else 2


@kernel
def halve(tree: Tree, cell: int, axis: int) -> int:
    """Move the points of the lower half to the front, and give where the others start."""
    points = tree.points
    order = tree.crowd.order
    start = int(tree.spans[cell, START])
    stop = int(tree.spans[cell, STOP])
    plane = tree.low[cell, axis] / 2 + tree.high[cell, axis] / 2
    middle = start
    for k in range(start, stop):
        below = bool(points[k, axis] < plane)  # to swap regardless is quicker than to branch
        for part in range(MASS + 1):
            points[k, part], points[middle, part] = points[middle, part], points[k, part]
        order[k], order[middle] = order[middle], order[k]
        middle += below
    return middle if start < middle < stop else (start + stop) // 2


@kernel
def weigh(tree: Tree, cell: int) -> None:
    """Find a cell's mass, centre and radius from its points, or from its two halves."""
    spans = tree.spans
    weights = tree.weights
    points = tree.points
    start = spans[cell, START]
    stop = spans[cell, STOP]
    low = tree.low
    high = tree.high
    corner = row(low, cell)
    moment = Vec(0.0, 0.0, 0.0)
    mass = 0.0
    if stop - start <= LEAF_SIZE:
        spans[cell, AFTER] = cell + 1
        for k in range(start, stop):
            moment += points[k, MASS] * (row(points, k) - corner)
            mass += points[k, MASS]
    else:
        second = spans[cell + 1, AFTER]
        spans[cell, AFTER] = spans[second, AFTER]
        for half in (cell + 1, second):
            moment += weights[half, MASS] * (row(weights, half) - corner)
            mass += weights[half, MASS]
    centre = corner + moment / mass if mass > 0.0 else corner
    near = centre - corner
    far = row(high, cell) - centre
    radius = norm(Vec(max(near.x, far.x), max(near.y, far.y), max(near.z, far.z)))
    put(weights, cell, centre)
    weights[cell, MASS] = mass
    weights[cell, RADIUS] = radius


@kernel(inline=True)
def list_source(sources: Sources, count: int, place: Vec, mass: float) -> int:
    put(sources.position, count, place)
    sources.mass[count] = mass
    return count + 1


@kernel
def list_sources(tree: Tree, group: int, sources: Sources) -> int:
    """List the group's own points, and then whatever else pulls on it. Give their number."""
    spans = tree.spans
    weights = tree.weights
    points = tree.points
    low = row(tree.low, group)
    high = row(tree.high, group)
    count = 0
    for k in range(spans[group, START], spans[group, STOP]):
        count = list_source(sources, count, row(points, k), points[k, MASS])
    cell = 0
    opening = (tree.theta / WIDTH_PER_RADIUS) ** 2
    while cell < spans[0, AFTER]:
        centre = row(weights, cell)
        after = spans[cell, AFTER]
        under = low - centre
        over = centre - high
        gap = Vec(max(under.x, over.x, 0.0), max(under.y, over.y, 0.0), max(under.z, over.z, 0.0))
        if cell <= group < after:
            cell = after if cell == group else cell + 1
        elif weights[cell, RADIUS] ** 2 <= opening * dot(gap, gap):
            count = list_source(sources, count, centre, weights[cell, MASS])
            cell = after
        else:
            if after == cell + 1:
                for k in range(spans[cell, START], spans[cell, STOP]):
                    count = list_source(sources, count, row(points, k), points[k, MASS])
            cell += 1
    return count


@kernel(nogil=True)
def sum_groups(tree: Tree, sources: Sources, state: State, start: int, stop: int) -> None:
    for group in tree.groups[start:stop]:
        count = list_sources(tree, group, sources)
        first = tree.spans[group, START]
        last = tree.spans[group, STOP]
        for k in range(first, last, LANES):
            sum_block(sources, state, k, min(LANES, last - k), count, k - first)


def build(plan: Plan, crowd: ManyBodies, theta: float) -> Hook:
    state = plan.state
    count = len(crowd.order)
    tree = Tree(
        crowd=crowd,
        theta=theta,
        points=np.empty((count, 4)),
        spans=np.empty((2 * count, 3), np.int64),
        low=np.empty((2 * count, 3)),
        high=np.empty((2 * count, 3)),
        weights=np.empty((2 * count, 5)),
        waiting=np.empty((count + 1, 2), np.int64),
        groups=np.empty(count, np.int64),
    )
    listed = min(crowd.bodies.mass_count, math.ceil(TYPICAL_LIST / max(theta, 1e-3) ** 3))
    rows = np.arange(count)
    no_residuals = np.zeros((count, 3))

    def sum_piece(start: int, stop: int) -> None:
        sources = Sources.of(crowd, rows, np.empty((count, 3)), no_residuals, np.empty(count))
        sum_groups(tree, sources, state, start, stop)

    def work() -> None:
        grow(tree, state)
        share_out(sum_piece, tree.group_count, count * listed)

    return Hook.python(work, state)
