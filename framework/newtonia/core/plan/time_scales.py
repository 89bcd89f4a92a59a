"""What a system says of how quickly it changes the motion."""

import enum
from collections.abc import Callable
from typing import NamedTuple

from newtonia.core.jit import Floats, Ints


class Change(enum.IntEnum):
    SWING = 0  # an oscillation or an orbit, which pictures should show
    SPIN = 1  # or any other quick motion that they need not
    DECAY = 2  # which is soon over


class TimeScale(NamedTuple):
    name: str
    measure: Callable[[], float | Floats]  # one time, or one for each of the rows
    rows: Ints | slice
    change: Change
    stiff: bool
    can_lengthen: bool
