"""I⁻¹ for each body. A thin rod has no moment about its length, and never turns about it."""

from collections.abc import Collection

import numpy as np

from newtonia.components.matter import Inertia
from newtonia.core.jit import Flags, Ints, Matrices, Record, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, stale_rows
from newtonia.core.plan.state_arrays import TENSOR_ENTRIES
from newtonia.systems.rotation.tolerances import ZERO_MOMENT


def add_inverses(plan: Plan) -> None:
    state = plan.state
    column = plan.store.column(Inertia)

    def invert_tilted(changed: Collection[int]) -> None:
        if tilted := [i for i in changed if state.spins[i] and any(column[i, 3:].tolist())]:
            state.inverse_inertia[tilted] = invert(column[tilted][:, TENSOR_ENTRIES])

    plan.upkeep.derive(plan.bind(invert_diagonals, state), Inertia)
    plan.upkeep.follow_wholly([Inertia], invert_tilted)
    rows: Ints = np.flatnonzero(state.spins & is_tilted(state.inertia))
    if len(rows):
        state.inverse_inertia[rows] = invert(state.inertia[rows])


@kernel
def invert_diagonals(_: Record, state: State) -> None:
    for i in stale_rows(state):
        tensor = state.inertia[i]
        if state.spins[i] and (tensor[0, 1] or tensor[0, 2] or tensor[1, 2]):
            continue
        for j in range(3):
            for k in range(3):
                has_moment = state.spins[i] and tensor[j, k] > 0.0
                state.inverse_inertia[i, j, k] = (
                    1.0 / tensor[j, k] if has_moment and j == k else 0.0
                )


def is_tilted(inertia: Matrices) -> Flags:
    return np.asarray(inertia[:, [0, 0, 1], [1, 2, 2]].any(axis=1))


def invert(inertia: Matrices) -> Matrices:
    off_diagonal = inertia * (1 - np.eye(3))
    diagonal = inertia - off_diagonal
    inverse = np.divide(1.0, diagonal, out=np.zeros_like(inertia), where=diagonal > 0)
    if (tilted := is_tilted(inertia)).any():
        moments, axes = np.linalg.eigh(inertia[tilted])
        real = moments > ZERO_MOMENT * moments[:, -1:]
        inverse_moments = np.divide(1.0, moments, out=np.zeros_like(moments), where=real)
        found = np.einsum("nik,nk,njk->nij", axes, inverse_moments, axes)
        # An axis that is principal already stays exactly so, which keeps a flat scene flat.
        mixed = np.count_nonzero(off_diagonal[tilted], axis=2) > 0
        inverse[tilted] = np.where(mixed[:, :, None] & mixed[:, None, :], found, inverse[tilted])
    return inverse
