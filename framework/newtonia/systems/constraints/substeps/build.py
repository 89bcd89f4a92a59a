"""Wiring the sub-step solver together. Each part compiles when it is first needed."""

import numpy as np

from newtonia.core.jit import Hook, Vectors, bind_lazily
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.substeps import listing, rebounds, sweeps
from newtonia.systems.constraints.substeps.colouring import COLOURS, Colouring
from newtonia.systems.constraints.substeps.solver import Substeps


def build_colouring(count: int) -> Colouring:
    sizes, place = np.zeros((2, COLOURS + 1), np.int64)
    return Colouring(taken=np.zeros(count, np.int64), sizes=sizes, place=place)


def build_substeps(direct: Direct, pack_contacts: Hook, growth: Vectors, state: State) -> Substeps:
    count = len(state.ids)
    sub = Substeps(
        rows=direct.rows,
        problem=direct.problem,
        direct=direct,
        cache=direct.cache,
        growth=growth,
        yielding=build_colouring(count),
        rigid=build_colouring(count),
        angle=np.zeros(count),
        before=np.zeros((count, 3)),
        spin_before=np.zeros((count, 3)),
        pack_contacts=pack_contacts,
    )
    sub.list_contacts = bind_lazily(listing.list_contacts, sub, state)
    sub.sweep_rows = bind_lazily(sweeps.sweep_rows, sub, state)
    sub.solve_joints = bind_lazily(sweeps.solve_joints, sub, state)
    sub.rebound = bind_lazily(rebounds.rebound, sub, state)
    return sub
