"""A bounding volume hierarchy over a body's pieces, as a binary heap of boxes in its x-y plane.

Node 1 is the root, node k has the children 2k and 2k + 1, and the second half are the pieces.
"""

import math
from typing import Any

import numpy as np

from newtonia.core.jit import Table, Vec, kernel
from newtonia.systems.collision.pieces import NODE, Pieces


def build_tree(low: Table, high: Table) -> Any:
    """From each piece's least and greatest (x, y)."""
    leaves = 1 << (len(low) - 1).bit_length()
    least = np.full((2 * leaves, 2), math.inf)
    most = np.full((2 * leaves, 2), -math.inf)
    least[leaves : leaves + len(low)] = low
    most[leaves : leaves + len(low)] = high
    for level in reversed(range(leaves.bit_length() - 1)):
        own = slice(1 << level, 2 << level)
        children = slice(2 << level, 4 << level)
        least[own] = least[children].reshape(-1, 2, 2).min(axis=1)
        most[own] = most[children].reshape(-1, 2, 2).max(axis=1)
    nodes = np.zeros(2 * leaves, NODE.dtype)
    (nodes["left"], nodes["bottom"]) = least.T
    (nodes["right"], nodes["top"]) = most.T
    return nodes


@kernel(inline=True)
def distance_to_node(pieces: Pieces, body: int, k: int, p: Vec) -> float:
    node = pieces.nodes[pieces.first_node[body] + k]
    x = max(0.0, max(node.left - p.x, p.x - node.right))
    y = max(0.0, max(node.bottom - p.y, p.y - node.top))
    return math.sqrt(x * x + y * y)


@kernel(inline=True)
def leaves_of(pieces: Pieces, body: int) -> int:
    return int(pieces.first_node[body + 1] - pieces.first_node[body]) // 2


@kernel(inline=True)
def after(k: int) -> int:
    """The next node that is not below node k; or 1 if there is none."""
    while k & 1:
        k >>= 1
    return k + 1


@kernel
def next_near(pieces: Pieces, body: int, last: int, p: Vec, radius: float) -> int:
    """The number of the body's first piece after `last` that is near p; or -1. Begin with -1."""
    leaves = leaves_of(pieces, body)
    if not leaves:  # it has only one
        return 0 if last < 0 else -1
    k = 1 if last < 0 else after(leaves + last)
    while last < 0 or k > 1:
        last = 0
        if not distance_to_node(pieces, body, k, p) <= radius:
            k = after(k)
        elif k >= leaves:
            return k - leaves
        else:
            k *= 2
    return -1
