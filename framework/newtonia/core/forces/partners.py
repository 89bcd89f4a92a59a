"""The pairs that may be within a cut-off, kept until some body has moved through half a skin.

The list is sorted, and `sweep_pairs` tests every distance again. So neither the pairs found nor
their order depends on when it was made, and the force stays a pure function of the state.
"""

import numpy as np

from newtonia.core.forces.pairs import Partners
from newtonia.core.forces.tolerances import SKIN
from newtonia.core.jit import Floats, Hook, Ints, Record, Vectors, kernel, reserve
from newtonia.core.neighbours import Neighbours, find_pairs
from newtonia.core.plan import Plan
from newtonia.core.state import State
from newtonia.core.vectors import copy_into, dot, row


class Search(Record):
    partners: Partners
    near: Neighbours
    position: Vectors
    listed_at: Vectors
    reach: Floats
    slack: float  # how far a body may move before the list could miss a pair
    filled: Ints


def keep_partners(plan: Plan, partners: Partners, position: Vectors, cutoff: float) -> Hook:
    count = len(position)
    partners.start = np.zeros(count + 1, np.int64)
    search = Search(
        partners=partners,
        near=Neighbours(),
        position=position,
        listed_at=np.full((count, 3), np.inf),
        reach=np.full(count, cutoff * (1 + SKIN) / 2),
        slack=0.499 * SKIN * cutoff,
        filled=np.zeros(count, np.int64),
    )
    return plan.bind(update_partners, search)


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
    pairs, count, filled = search.near.pairs, search.near.count, search.filled
    reserve(search.partners, "partner", count)
    start, partner = search.partners.start, search.partners.partner
    for i in range(len(filled)):
        filled[i] = 0
    for k in range(count):
        filled[pairs[k, 0]] += 1
    for i in range(len(filled)):
        start[i + 1], filled[i] = start[i] + filled[i], start[i]
    for k in range(count):  # an insertion sort, since each body has few partners
        i, j = pairs[k, 0], pairs[k, 1]
        m = filled[i]
        while m > start[i] and partner[m - 1] > j:
            partner[m] = partner[m - 1]
            m -= 1
        partner[m] = j
        filled[i] += 1
