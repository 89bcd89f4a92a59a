"""Connected components of a graph, by union–find with path halving. Each is named by its least."""

from collections.abc import Sequence

import numpy as np

from newtonia.core.jit import Ints, IntTable, kernel
from newtonia.core.numerics.vectors import unsigned


@kernel(inline=True)
def root_of(parent: Ints, i: int) -> int:
    here = unsigned(i)
    above = unsigned(parent[unsigned(i)])
    while parent[above] != parent[here]:
        parent[here] = parent[above]
        here = unsigned(parent[above])
        above = unsigned(parent[here])
    return int(parent[here])


@kernel(inline=True)
def unite(parent: Ints, a: int, b: int) -> None:
    a = root_of(parent, a)
    b = root_of(parent, b)
    parent[max(a, b)] = min(a, b)


@kernel
def unite_pairs(parent: Ints, pairs: IntTable) -> None:
    for k in range(len(pairs)):
        unite(parent, pairs[k, 0], pairs[k, 1])


def connected_components(pairs: Sequence[Sequence[int]]) -> list[list[int]]:
    """Of the nodes that these pairs name."""
    if not pairs:
        return []
    nodes, places = np.unique(pairs, return_inverse=True)
    parent = np.arange(len(nodes))
    found = dict[int, list[int]]()
    unite_pairs(parent, places.reshape(-1, 2))
    for k, node in enumerate(nodes.tolist()):
        parent[k] = parent[parent[k]]  # a parent comes before its child, so that is now a root
        found.setdefault(parent[k], []).append(node)
    return list(found.values())
