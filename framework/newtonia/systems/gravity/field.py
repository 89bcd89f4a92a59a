"""A uniform field: a = g, and U = −Σ m g·x over the moving bodies."""

from newtonia.core.jit import Record, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, dot, row
from newtonia.core.plan.state import State, selected_rows


class Field(Record):
    g: Vectors


@kernel
def add_weight(field: Field, state: State) -> None:
    g = row(field.g, 0)
    acceleration = state.acceleration
    for i in selected_rows(state):  # `accelerate` then clears the rows that do not move
        add_to(acceleration, i, g)


@kernel
def potential_energy(field: Field, state: State) -> float:
    g = row(field.g, 0)
    total = 0.0
    for i in range(len(state.mass)):
        if state.moves[i]:
            total -= state.mass[i] * dot(g, row(state.position, i))
    return total
