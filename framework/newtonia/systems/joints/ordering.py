"""The order in which to solve the constraints, so that the factor of A stays sparse.

Two constraints are neighbours if they share a body. Taking the one with the fewest neighbours
each time eats a chain or a tree from its tips, whatever the spawn order, and adds no entries.
"""

import functools
import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Ints
from newtonia.systems.joints.sparse import Indices

NOTHING = -1  # in place of a body that nothing can move


class Pattern(NamedTuple):
    order: Ints
    start: Indices
    column: Indices
    pairs: Indices  # in threes: two ends on one body, and the entry of A that they add to


@functools.lru_cache(maxsize=8)  # most spawns leave the joints as they were
def find_pattern(bodies: tuple[int, ...]) -> Pattern:
    """`bodies` has the body at each end: two for each constraint."""
    order, later = eliminate(find_neighbours(bodies))
    place = {k: i for i, k in enumerate(order)}
    rows: list[list[int]] = [[] for _ in order]
    for j, k in enumerate(order):
        for other in (k, *later[k]):
            rows[place[other]].append(j)
    slots = {key: s for s, key in enumerate((i, j) for i, row in enumerate(rows) for j in row)}
    pairs = [
        (p, q, slots[p // 2, q // 2])
        for ends in ends_by_body(bodies[2 * k + side] for k in order for side in (0, 1))
        for p in ends
        for q in ends
        if p // 2 >= q // 2
    ]
    return Pattern(
        order=np.array(order),
        start=np.cumsum([0, *map(len, rows)], dtype=np.uint32),
        column=np.array([j for _, j in slots], np.uint32),
        pairs=np.array(pairs, np.uint32).ravel(),
    )


def ends_by_body(bodies: Iterable[int]) -> list[list[int]]:
    ends = defaultdict(list)
    for e, body in enumerate(bodies):
        if body != NOTHING:
            ends[body].append(e)
    return list(ends.values())


def find_neighbours(bodies: tuple[int, ...]) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in bodies[::2]]
    for ends in ends_by_body(bodies):
        group = {e // 2 for e in ends}
        for k in group:
            neighbours[k] |= group - {k}
    return neighbours


def eliminate(neighbours: list[set[int]]) -> tuple[list[int], list[set[int]]]:
    """The order of minimum degree, and the neighbours that each still had when its turn came."""
    waiting = [(len(near), k) for k, near in enumerate(neighbours)]
    heapq.heapify(waiting)
    order: dict[int, None] = {}
    while waiting:
        degree, k = heapq.heappop(waiting)
        if k not in order and degree == len(neighbours[k]):
            order[k] = None
            for other in neighbours[k]:
                neighbours[other] |= neighbours[k]
                neighbours[other] -= {k, other}
                heapq.heappush(waiting, (len(neighbours[other]), other))
    return list(order), neighbours


def has_loop(links: Iterable[list[int]]) -> bool:
    """Whether the links close a ring of bodies, counting all that cannot move as one."""
    leader: dict[int, int] = {}

    def find(body: int) -> int:
        while (above := leader.get(body, body)) != body:
            leader[body] = leader.get(above, above)
            body = leader[body]
        return body

    for a, b in links:
        if find(a) == find(b):
            return True
        leader[find(a)] = find(b)
    return False
