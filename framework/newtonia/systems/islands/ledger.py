"""What the solver remembers of each body from step to step. An island goes by its bodies' worst."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, Shape, Vectors, kernel
from newtonia.core.plan.state import State

# The columns. Snapshots store them, so they keep their places.
ID = 0
METHOD = 1  # how it ended the last step
DEBT = 2  # the share of a whole budget that it has spent and not yet earned back
RETRY_AT = 3  # the time until which it is approximated
BACK_OFF = 4  # how many times the first wait its last one was
STIFFENING = 5
INNER_STEP = 6
ASLEEP_SINCE = 7  # zero if it is awake
COLUMNS = 8

# The columns of a second table, after the id: the share of a body's load that the constraints
# cancelled in its last sub-steps, and the size of that reaction.
CANCELLED, REACTION = 1, 2

# The methods:
FLYING, RESTING, MEAN_PARABOLAS, SUBSTEPS = range(4)

Entries = Annotated[NDArray[np.float64], Shape("float64", (None, COLUMNS))]


class Ledger(Record):
    bodies: Entries
    reactions: Vectors
    approximated_until: float = 0.0  # the end of the last step that approximated anything
    edits: int = 0  # the state's count, when the solver last saw it
    edited_at: float = 0.0


@kernel(inline=True)
def is_asleep(ledger: Ledger, state: State, i: int) -> bool:
    """By the times, so that it stays true when a caller goes back within a step."""
    return bool(ledger.edited_at < ledger.bodies[i, ASLEEP_SINCE] <= state.time)
