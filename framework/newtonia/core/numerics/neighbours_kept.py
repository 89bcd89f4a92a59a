"""A Verlet list: spheres are searched with a skin, so that one search serves many steps.

The list is only a cache. Each call picks out of it exactly the pairs that overlap now, sorted, so
the answer never depends on when the list was made, and no edit needs to drop it.
"""

from newtonia.core.jit import Floats, Ints, Record, Vectors, kernel, reserve
from newtonia.core.numerics.images import Cell, nearest_image
from newtonia.core.numerics.neighbours import Neighbours, Pairs, find_pairs
from newtonia.core.numerics.periodic_neighbours import Images, find_periodic_pairs
from newtonia.core.numerics.vectors import dot, put, row, unsigned

MOST_AGE = 50  # searches that a list may serve, since its skin may have become needlessly thick
# With more pairs for each sphere, and so many besides, a skin costs.
MOST_LISTED = 16
SPARE = 2000
SAFE = 1.0 - 1e-9  # of a skin is left after rounding


class KeptNeighbours(Record):
    pairs: Pairs = Record.blank()  # i < j, in order of i and then of j
    count: int = 0

    cell: Cell = Record.blank()
    images: Images = Record.blank()
    found: Neighbours = Record.blank()  # its pairs are the list
    uses_left: int = 0
    spheres: int = 0
    centre: Vectors = Record.blank()  # of each sphere, when it was listed
    radius: Floats = Record.blank()  # with its skin
    ends: Ints = Record.blank()


@kernel
def find_kept_pairs(
    near: KeptNeighbours, centres: Vectors, radii: Floats, skins: Floats, most: int
) -> bool:
    """Fill `near.pairs[:near.count]`; or give False if there are more than a `most` above zero."""
    if not (still_holds(near, centres, radii) or make_list(near, centres, radii, skins, most)):
        return False
    near.uses_left -= 1
    listed = near.found.pairs
    pairs = near.pairs
    count = unsigned(0)
    for k in range(unsigned(near.found.count)):
        i = unsigned(listed[k, 0])
        j = unsigned(listed[k, 1])
        apart = nearest_image(near.cell, row(centres, i) - row(centres, j))
        reach = radii[i] + radii[j]
        # Kept only if counted: there is no branch to guess.
        pairs[count, 0] = i
        pairs[count, 1] = j
        count += unsigned((dot(apart, apart) <= reach * reach) & (reach > 0.0))
    near.count = count
    return not 0 < most < near.count


@kernel(inline=True)
def still_holds(near: KeptNeighbours, centres: Vectors, radii: Floats) -> bool:
    """Whether each sphere is still inside the one that was listed for it."""
    holds = near.uses_left > 0 and near.spheres == len(radii)
    if holds:
        for i in range(unsigned(len(radii))):
            moved = nearest_image(near.cell, row(centres, i) - row(near.centre, i))
            skin = SAFE * near.radius[i] - radii[i]
            holds &= (dot(moved, moved) <= skin * skin) & (skin >= 0.0)
    return bool(holds)


@kernel(inline=True)
def make_list(
    near: KeptNeighbours, centres: Vectors, radii: Floats, skins: Floats, most: int
) -> bool:
    """With the skins, or if that lists too many, without them and for this once."""
    # In case the search fails.
    found = near.found
    near.uses_left = 0
    skinned = search(near, centres, radii, skins, MOST_LISTED * len(radii) + SPARE)
    if not skinned:
        found.most = most
        find_spheres(near, centres, radii)
        if 0 < most < found.count:
            return False
    finish_list(near, len(radii), MOST_AGE if skinned else 0)
    return True


@kernel(inline=True)
def finish_list(near: KeptNeighbours, spheres: int, uses: int) -> None:
    """Sort it. Then the pairs whose first is i end at `ends[i]`."""
    reserve(near, "pairs", near.found.count + 1)
    sort_by(near, near.found.pairs, near.pairs, 1, spheres)
    sort_by(near, near.pairs, near.found.pairs, 0, spheres)
    if near.cell.wraps:
        drop_repeats(near, spheres)
    near.uses_left = uses
    near.spheres = spheres


@kernel
def drop_repeats(near: KeptNeighbours, spheres: int) -> None:
    pairs = near.found.pairs
    count = start = 0
    for i in range(spheres):
        last = -1
        for k in range(start, near.ends[i]):
            if pairs[k, 1] != last:
                last = pairs[k, 1]
                pairs[count, 0] = i
                pairs[count, 1] = last
                count += 1
        start = near.ends[i]
        near.ends[i] = count
    near.found.count = count


@kernel
def find_spheres(near: KeptNeighbours, centres: Vectors, radii: Floats) -> None:
    if near.cell.wraps:
        find_periodic_pairs(near.found, near.images, near.cell, centres, radii)
    else:
        find_pairs(near.found, centres, radii)


@kernel(inline=True)
def search(near: KeptNeighbours, centres: Vectors, radii: Floats, skins: Floats, most: int) -> bool:
    reserve(near, "centre", len(radii))
    reserve(near, "radius", len(radii))
    for i in range(unsigned(len(radii))):
        put(near.centre, i, row(centres, i))
        near.radius[i] = radii[i] + skins[i]
    near.found.most = most
    find_spheres(near, centres, near.radius[: len(radii)])
    return near.found.count <= most


@kernel
def sort_by(near: KeptNeighbours, source: Pairs, target: Pairs, side: int, items: int) -> None:
    """One pass of a radix sort. Each group's start moves on as it is filled, to become its end."""
    reserve(near, "ends", items + 1)
    starts = near.ends
    column = unsigned(side)
    for i in range(unsigned(items + 1)):
        starts[i] = 0
    for k in range(unsigned(near.found.count)):
        starts[unsigned(source[k, column] + 1)] += 1
    for i in range(items):
        starts[unsigned(i + 1)] += starts[unsigned(i)]
    for k in range(unsigned(near.found.count)):
        item = unsigned(source[k, column])
        place = unsigned(starts[item])
        starts[item] += 1
        target[place, 0] = source[k, 0]
        target[place, 1] = source[k, 1]
