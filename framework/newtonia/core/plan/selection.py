"""Advancing some of the bodies alone, so that an impact in one place costs nothing elsewhere."""

from newtonia.core.jit import Ints, Vectors, kernel
from newtonia.core.numerics.vectors import add_scaled, add_to, row
from newtonia.core.plan.state import State, selected_rows


@kernel
def select(state: State, rows: Ints) -> None:
    """From now on, `plan.advance` and `accelerate` deal with these rows only."""
    for k in range(len(rows)):
        state.selected[k] = rows[k]
    state.partial = True
    state.selected_count = len(rows)
    set_constrained(state, False)


@kernel
def select_all(state: State) -> None:
    for i in range(len(state.selected)):
        state.selected[i] = i
    for k in range(len(state.turning)):
        state.selected_turning[k] = state.turning[k]
    state.selected_count = len(state.selected)
    state.turning_count = len(state.turning)
    state.partial = state.constrained = state.fresh = False


@kernel
def set_constrained(state: State, constrained: bool) -> None:
    """Switch the constraint forces on or off. They give the integrator more bodies to turn."""
    state.constrained = constrained
    state.fresh = False
    if state.partial and len(state.spins):
        count = 0
        for i in selected_rows(state):
            if is_turning(state, i):
                state.selected_turning[count] = i
                count = count + 1
        state.turning_count = count


@kernel(inline=True)
def is_turning(state: State, i: int) -> bool:
    """Whether a selected body spins under a torque, so that the integrator turns it."""
    return bool(state.spins[i] and (state.torqued[i] or (state.constrained and state.twisted[i])))


@kernel(inline=True)
def add_to_selected(state: State, target: Vectors, factor: float, source: Vectors) -> None:
    """`target += factor * source`, in the selected rows."""
    if state.partial:
        for i in selected_rows(state):
            add_to(target, i, factor * row(source, i))
    else:
        add_scaled(target, factor, source)
