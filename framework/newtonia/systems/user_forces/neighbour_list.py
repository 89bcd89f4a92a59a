"""Each body's partners in a `PairForce`: all the others, or those on a Verlet list.

The list is sorted, and `sweep_pairs` tests every distance again. So neither the pairs found nor
their order depends on when it was made, and the force stays a pure function of the state.
"""

import numpy as np

from newtonia.core.jit import Flags, Floats, Hook, Record, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours_kept import KeptNeighbours, finish_list, search, still_holds
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.pairs import Partners
from newtonia.systems.user_forces.tolerances import SKIN


class Search(Record):
    partners: Partners
    position: Vectors
    radius: Floats  # half the cut-off
    skin: Floats
    near: KeptNeighbours = Record.blank()


def every_partner(active: Flags) -> Partners:
    """All pairs of which at least one body is active."""
    count = len(active)
    few = np.flatnonzero(active)
    return Partners(
        partner=np.concatenate([np.arange(count), few]),
        start=np.where(active, np.arange(count) + 1, count + np.cumsum(active)),
        stop=np.where(active, count, count + len(few)),
    )


def near_partners(plan: Plan, position: Vectors, cutoff: float) -> tuple[Partners, Hook]:
    """The list, and the hook that keeps it up to date."""
    radius = np.full(len(position), cutoff / 2)
    start, stop = np.zeros((2, len(position)), np.int64)
    partners = Partners(start=start, stop=stop, partner=np.zeros(0, np.int64))
    data = Search(partners=partners, position=position, radius=radius, skin=SKIN * radius)
    data.near.cell = plan.state.cell
    return partners, plan.bind(update_partners, data)


@kernel
def update_partners(data: Search, state: State) -> None:
    near = data.near
    partners = data.partners
    if still_holds(near, data.position, data.radius):
        return
    near.uses_left = 0  # in case the search fails
    search(near, data.position, data.radius, data.skin, 0)
    finish_list(near, len(data.radius), 1)
    reserve(partners, "partner", near.found.count)
    for k in range(near.found.count):
        partners.partner[k] = near.found.pairs[k, 1]
    for i in range(len(data.radius)):
        partners.start[i] = near.ends[i - 1] if i else 0
        partners.stop[i] = near.ends[i]
