"""What the solver remembers of each body from step to step. An island goes by its bodies' worst."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, Shape, kernel
from newtonia.core.plan.state import State
from newtonia.systems.substeps.stepper import Memory

# The columns. Snapshots store them, so they keep their places.
ID = 0
METHOD = 1  # how it ended the last step
DEBT = 2  # the share of a whole budget that it has spent and not yet earned back
RETRY_AT = 3  # the time until which it is approximated
BACK_OFF = 4  # how many times the first wait its last one was
INTERVAL = 5  # the longest for which its forces may be held, or zero
INNER_STEP = 6
ASLEEP_SINCE = 7  # zero if it is awake
COLUMNS = 8

# The methods:
FLYING, RESTING, HELD_PARABOLAS, SUBSTEPS = range(4)

Entries = Annotated[NDArray[np.float64], Shape("float64", (None, COLUMNS))]


class Ledger(Record):
    bodies: Entries
    # As the slice began, in case it is taken back:
    before: Entries
    memory_before: Memory  # the stepper's
    approximated_until: float = 0.0  # the end of the last step that approximated anything
    in_play: float = 0.0  # the energy that the account's error is held against
    audited_at: float = 0.0
    audit_is_due: bool = False
    edits: int = 0  # the state's count, when the solver last saw it
    edited_at: float = 0.0


@kernel(inline=True)
def is_asleep(ledger: Ledger, state: State, i: int) -> bool:
    """By the times, so that it stays true when a caller goes back within a step."""
    return bool(ledger.edited_at < ledger.bodies[i, ASLEEP_SINCE] <= state.time)


@kernel(inline=True)
def was_flying(ledger: Ledger, i: int) -> bool:
    method = ledger.bodies[i, METHOD]
    return bool(method in (FLYING, HELD_PARABOLAS))
