"""A Verlet list: the pairs within a cut-off plus a skin, kept until a body moves half the skin.

The list is sorted, and `sweep_pairs` tests every distance again. So neither the pairs found nor
their order depends on when it was made, and the force stays a pure function of the state.
"""

import numpy as np

from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours import Neighbours, find_pairs
from newtonia.core.numerics.vectors import copy_into, dot, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.pairs import Partners
from newtonia.systems.user_forces.tolerances import SKIN


class Search(Record):
    partners: Partners
    by_second: Partners
    near: Neighbours
    position: Vectors
    listed_at: Vectors
    reach: Floats
    slack: float  # how far a body may move before the list could miss a pair


def every_partner(active: Flags) -> Partners:
    """All pairs of which at least one body is active."""
    count, few = len(active), np.flatnonzero(active)
    return Partners(
        partner=np.concatenate([np.arange(count), few]),
        start=np.where(active, np.arange(count) + 1, count + np.cumsum(active)),
        stop=np.where(active, count, count + len(few)),
    )


def no_partners(count: int) -> Partners:
    start, stop = np.zeros((2, count), np.int64)
    return Partners(start=start, stop=stop, partner=np.zeros(0, np.int64))


def near_partners(plan: Plan, position: Vectors, cutoff: float) -> tuple[Partners, Hook]:
    """The list, and the hook that keeps it up to date."""
    count = len(position)
    search = Search(
        partners=no_partners(count),
        by_second=no_partners(count),
        near=Neighbours(),
        position=position,
        listed_at=np.full((count, 3), np.inf),
        reach=np.full(count, cutoff * (1 + SKIN) / 2),
        slack=0.499 * SKIN * cutoff,
    )
    return search.partners, plan.bind(update_partners, search)


@kernel
def update_partners(search: Search, state: State) -> None:
    position, listed_at, valid = search.position, search.listed_at, True
    for i in range(len(position)):
        moved = row(position, i) - row(listed_at, i)
        valid &= dot(moved, moved) <= search.slack * search.slack
    if not valid:
        find_pairs(search.near, position, search.reach)
        sort_pairs(search)
        copy_into(listed_at, position)


@kernel
def sort_pairs(search: Search) -> None:
    """Group the pairs by j. Going through those groups then gives each i its partners in order."""
    pairs, count = search.near.pairs, search.near.count
    by_i, by_j = search.partners, search.by_second
    make_groups(by_i, pairs[:count, 0])
    make_groups(by_j, pairs[:count, 1])
    for k in range(count):
        append(by_j, pairs[k, 1], pairs[k, 0])
    for j in range(len(by_j.start)):
        for m in range(by_j.start[j], by_j.stop[j]):
            append(by_i, by_j.partner[m], j)


@kernel
def make_groups(groups: Partners, owners: Ints) -> None:
    """Empty groups, each with room for as many items as its owner is named."""
    reserve(groups, "partner", len(owners))
    start, stop, taken = groups.start, groups.stop, 0
    for i in range(len(stop)):
        stop[i] = 0
    for i in owners:
        stop[i] += 1
    for i in range(len(stop)):
        start[i], stop[i], taken = taken, taken, taken + stop[i]


@kernel(inline=True)
def append(groups: Partners, owner: int, item: int) -> None:
    groups.partner[groups.stop[owner]] = item
    groups.stop[owner] += 1
