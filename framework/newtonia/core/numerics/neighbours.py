"""Broad-phase search: which of many spheres overlap, by a hierarchical spatial hash grid.

    near = Neighbours()                          # in Python, once; it grows as it needs

    find_pairs(near, centres, radii)             # in a kernel, or in Python
    for k in range(near.count):
        i, j = near.pairs[k, 0], near.pairs[k, 1]    # i < j index `centres`

A pair is listed once if its distance is at most the sum of its radii, so for a cut-off give each
item half of it. Two items of zero radius never pair. The order depends on the arguments alone.

Spheres are sorted into levels whose radii differ by no more than two. Each level has a grid of
cells as wide as its largest sphere, and a sphere looks in the cells around it on its own level and
on each coarser one. Cells are hashed into one table, so empty space costs nothing.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Floats, Ints, Record, Shape, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.vectors import dot, put, row

Pairs = Annotated[NDArray[np.int64], Shape("int64", (None, 2))]

LEVELS = 64  # the last holds whatever is 2⁶³ times smaller than the largest sphere, and points
FARTHEST_CELL = 2.0**40  # cells beyond are merged, which keeps their numbers exact
CELL_SLACK = 1.001  # so that rounding cannot put two touching spheres two cells apart
USUAL_RUN = 3  # shorter runs are padded to this, so that the processor can guess where a loop ends
MOST_PAIRS = 50_000_000  # 800 MB; more mean that everything overlaps, which is a slip
TOO_MANY_PAIRS = (
    "More than 50 million pairs of bodies are within reach of each other. "
    "Spread the bodies out, or make their radii or the cut-off smaller."
)


class Neighbours(Record):
    pairs: Pairs = Record.blank()
    count: int = 0
    most: int = 0  # if not zero, the search ends soon after it has found more pairs than this

    width: Floats = Record.blank()  # of each level's cells, or zero if it holds no sphere
    size: int = 0  # of the table, a power of two
    first: Ints = Record.blank()  # where each bucket starts in the sorted arrays
    level: Ints = Record.blank()
    bucket: Ints = Record.blank()
    # Sorted by bucket:
    item: Ints = Record.blank()
    item_level: Ints = Record.blank()
    centre: Vectors = Record.blank()
    radius: Floats = Record.blank()


@kernel
def find_pairs(near: Neighbours, centres: Vectors, radii: Floats) -> None:
    """Fill `near.pairs[:near.count]`. There is one item for each radius."""
    count = len(radii)
    flat = True
    near.count = 0
    for i in range(count):
        flat &= centres[i, 2] == centres[0, 2]
    sort_into_buckets(near, centres, radii)
    for level in range(LEVELS):
        if near.width[level] > 0.0:
            search_level(near, count, level, 0 if flat else 1)


@kernel(inline=True)
def strides(size: int) -> tuple[int, int]:
    """How many buckets lie between neighbouring cells along y and z. Along x it is one.

    These shares of the table keep the 27 cells around any cell apart, and spread a block evenly.
    """
    return int(size * 0.381966) | 1, int(size * 0.137508) | 1


@kernel(inline=True)
def cell(coordinate: float) -> int:
    return math.floor(coordinate if abs(coordinate) < FARTHEST_CELL else FARTHEST_CELL)


@kernel(inline=True)
def bucket_of(near: Neighbours, centre: Vec, level: int) -> int:
    along_y, along_z = strides(near.size)
    place = centre * (1.0 / near.width[level])
    mask = near.size - 1
    across = (cell(place.y) & mask) * along_y + (cell(place.z) & mask) * along_z
    return (cell(place.x) + across + 7919 * level) & mask


@kernel
def sort_into_buckets(near: Neighbours, centres: Vectors, radii: Floats) -> None:
    count = len(radii)
    size = 128
    largest = 0.0
    while size < 2 * count:
        size *= 2
    near.size = size
    if len(near.item) < count or len(near.width) == 0:
        make_room(near, count)
    width = near.width
    first = near.first
    level = near.level
    bucket = near.bucket
    for k in range(LEVELS):
        width[k] = 0.0
    for k in range(size + 2):
        first[k] = 0
    for i in range(count):
        largest = max(largest, radii[i])
    for i in range(count):
        k = 0
        least = largest / 2
        while radii[i] <= least and k < LEVELS - 1:
            k += 1
            least = least / 2
        level[i] = k
        width[k] = max(width[k], 2 * CELL_SLACK * radii[i])
    for i in range(count):
        bucket[i] = bucket_of(near, row(centres, i), level[i])
        first[bucket[i] + 2] += 1
    for k in range(size):
        first[k + 2] += first[k + 1]
    item = near.item
    item_level = near.item_level
    centre = near.centre
    radius = near.radius
    for i in range(count):
        k = first[bucket[i] + 1]
        first[bucket[i] + 1] += 1
        item[k] = i
        item_level[k] = level[i]
        radius[k] = radii[i]
        put(centre, k, row(centres, i))
    for k in range(1, 4):  # a run of buckets may go past the table's end, and on from its start
        first[size + k] = first[k] + count


@kernel(inline=True)
def make_room(near: Neighbours, count: int) -> None:
    reserve(near, "width", LEVELS)
    reserve(near, "item", count)
    room = len(near.item)
    reserve(near, "first", 4 * room + 132)
    reserve(near, "level", room)
    reserve(near, "bucket", room)
    reserve(near, "item_level", room)
    reserve(near, "centre", room)
    reserve(near, "radius", room)


@kernel
def search_level(near: Neighbours, count: int, level: int, layers: int) -> None:
    """Pair the spheres of one level with each other, and with all smaller ones."""
    along_y, along_z = strides(near.size)
    first = near.first
    item_level = near.item_level
    centre = near.centre
    radius = near.radius
    item = near.item
    pairs = near.pairs
    found = near.count
    for k in range(count):
        if 0 < near.most < found:
            break
        if item_level[k] < level:
            continue
        own = item[k]
        here = row(centre, k)
        alike = item_level[k] == level
        home = bucket_of(near, here, level)
        for dz in range(0 if alike else -layers, layers + 1):
            # Within a level each sphere looks only ahead, so that it meets each other one once.
            for dy in range(0 if alike and dz == 0 else -1, 2):
                run = (home - 1 + dy * along_y + dz * along_z) & (near.size - 1)
                start = first[run]
                stop = first[run + 3]
                if alike and dy == 0 and dz == 0:
                    start = k + 1
                    stop = first[home + 2]
                length = max(stop - start, USUAL_RUN)
                if found + length > len(pairs):
                    pairs = more_pairs(near, found, length)
                for lap in range(start, start + length):
                    # Every pair is written, and only a true one kept: there is no branch to guess.
                    m: Any = np.uint64(min(lap if lap < count else lap - count, count - 1))
                    last = np.uint64(found)
                    apart = row(centre, m) - here
                    reach = radius[m] + radius[k]
                    pairs[last, 0] = min(own, item[m])
                    pairs[last, 1] = max(own, item[m])
                    touch = (dot(apart, apart) <= reach * reach) & (reach > 0.0)
                    found += int(touch & (item_level[m] == level) & (lap < stop))
    near.count = found


@kernel
def more_pairs(near: Neighbours, found: int, more: int) -> Pairs:
    if found > MOST_PAIRS:
        raise Fault(TOO_MANY_PAIRS)
    reserve(near, "pairs", found + more)
    return near.pairs
