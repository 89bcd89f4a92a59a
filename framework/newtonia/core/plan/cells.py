"""Numbers of components that kernels change: they work on a copy, and publish it to the column."""

from newtonia.core.jit import Ints, Record, Table, kernel
from newtonia.core.plan.state import State


class Cells(Record):
    column: Table
    rows: Ints
    field: int
    first: int  # where they begin in `State.quantities`, or in `State.memory`
    integrated: bool


@kernel
def publish(cells: Cells, state: State) -> None:
    values = state.quantities if cells.integrated else state.memory
    for k, i in enumerate(cells.rows):
        cells.column[i, cells.field] = values[cells.first + k]
