"""The minimum degree ordering of the joints, which keeps the factors of their matrix sparse.

Two joints are neighbours if they share a body. Taking the one with the fewest neighbours each time
eats a chain or a tree from its tips, whatever the spawn order, and adds no entries.
"""

import functools
import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence

from newtonia.core.numerics.union_find import connected_components

NOTHING = -1  # in place of a body that a joint cannot move


def ends_by_body(bodies: Iterable[int]) -> dict[int, list[int]]:
    ends = defaultdict(list)
    for e, body in enumerate(bodies):
        if body != NOTHING:
            ends[body].append(e)
    return ends


@functools.lru_cache(maxsize=8)  # most spawns leave the joints as they were
def minimum_degree_order(joints: tuple[tuple[int, ...], ...]) -> list[int]:
    """`joints` has the body at each end of each."""
    neighbours: list[set[int]] = [set() for _ in joints]
    joint_of = [k for k, bodies in enumerate(joints) for _ in bodies]
    for ends in ends_by_body(body for bodies in joints for body in bodies).values():
        group = {joint_of[e] for e in ends}
        for k in group:
            neighbours[k] |= group - {k}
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
    return list(order)


def has_loop(links: Sequence[list[int]]) -> bool:
    """Whether the links close a ring of bodies, counting all that cannot move as one."""
    return len(links) > sum(len(tree) - 1 for tree in connected_components(links))
