"""The margins of one call of a user's function: each value that a switch depends on, with the two
levels between which it lies. While every value stays between its levels, nothing switches."""

import bisect
import math
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, Table, kernel

VALUE, LOW, HIGH = range(3)  # the columns
ARRAYS = np.ndarray, np.floating
NUMBERS = int, float, np.number, np.ndarray


class Margins(threading.local):
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.numbers: list[tuple[float, float, float]] = []
        self.arrays: list[Table] = []
        self.differences: list[Floats] = []  # whose one level is zero. Most margins are these
        self.names: set[str] = set()  # that the code mentions
        self.kinds: set[type] = set()  # of all that it has looked up
        self.can_switch = False
        self.is_opaque = False  # it has called something that may switch unseen

    def table(self) -> Table:
        numbers = np.array(self.numbers).reshape(-1, 3)
        if self.differences:
            values = np.concatenate(self.differences, axis=None, dtype=float)
            self.arrays.append(np.empty((len(values), 3)))
            place_about_zero(values, self.arrays[-1])
        return np.concatenate([numbers, *self.arrays]) if self.arrays else numbers

    def add(self, values: Any, low: Any, high: Any) -> None:
        if isinstance(values, float):
            self.numbers.append((values, low, high))
            return
        table = np.empty((values.size, 3))
        table[:, VALUE] = values.ravel()
        table[:, LOW] = low.ravel()
        table[:, HIGH] = high.ravel()
        self.arrays.append(table)


MARGINS = Margins()


@kernel
def place_about_zero(values: Floats, table: Table) -> None:
    for k, value in enumerate(values):
        table[k, VALUE] = value
        table[k, LOW] = -math.inf if value < 0.0 else 0.0
        table[k, HIGH] = math.inf if value > 0.0 else 0.0


def varies(value: Any) -> bool:
    """Whole numbers change only when something else has switched."""
    if isinstance(value, float):
        return True
    return isinstance(value, ARRAYS) and value.dtype.kind == "f"


def is_number(value: Any) -> bool:
    return isinstance(value, NUMBERS)


def note_levels(values: Any, levels: Sequence[float]) -> None:
    """The levels rise from −∞ to +∞. A value that is right on one has that as both of its own."""
    if not varies(values):
        return
    MARGINS.can_switch = True
    if isinstance(values, float) and not math.isnan(values):
        low = levels[bisect.bisect_right(levels, values) - 1]
        MARGINS.add(values, low, levels[bisect.bisect_left(levels, values)])
        return
    values = np.atleast_1d(values)
    sorted_levels = np.asarray(levels)
    below = sorted_levels.take(sorted_levels.searchsorted(values, "right") - 1)
    MARGINS.add(values, below, sorted_levels.take(sorted_levels.searchsorted(values), mode="clip"))


def note_difference(a: Any, b: Any = 0.0) -> None:
    if not ((varies(a) and is_number(b)) or (varies(b) and is_number(a))):
        return
    MARGINS.can_switch = True
    value = a - b
    if isinstance(value, float):
        MARGINS.add(value, -math.inf if value < 0 else 0.0, math.inf if value > 0 else 0.0)
    else:
        MARGINS.differences.append(value)


def note_multiples(values: Any, period: Any, can_switch: bool = True) -> None:
    """There is a level at each multiple of the period."""
    if (varies(values) and is_number(period)) or (varies(period) and is_number(values)):
        MARGINS.can_switch |= can_switch
        turns = values / period
        MARGINS.add(turns, np.floor(turns), np.floor(turns) + 1.0)
