"""The margins of one call of a user's function: each value that a switch depends on, with the two
levels between which it lies. While every value stays between its levels, nothing switches."""

import bisect
import math
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from newtonia.core.jit import Table

VALUE, LOW, HIGH = range(3)  # the columns


class Margins(threading.local):
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.numbers: list[tuple[float, float, float]] = []
        self.arrays: list[Table] = []
        self.names: set[str] = set()  # that the code mentions
        self.kinds: set[type] = set()  # of all that it has looked up
        self.can_switch = False
        self.is_opaque = False  # it has called something that may switch unseen

    def table(self) -> Table:
        numbers = np.array(self.numbers).reshape(-1, 3)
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


def varies(value: Any) -> bool:
    """Whole numbers change only when something else has switched."""
    if isinstance(value, float):
        return True
    return isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.ndarray)


def note_levels(values: Any, levels: Sequence[float]) -> None:
    """The levels rise from −∞ to +∞. A value that is right on one has that as both of its own."""
    if not varies(values):
        return
    MARGINS.can_switch = True
    if isinstance(values, float) and not math.isnan(values):
        low = levels[bisect.bisect_right(levels, values) - 1]
        MARGINS.add(values, low, levels[bisect.bisect_left(levels, values)])
        return
    values, sorted_levels = np.atleast_1d(values), np.asarray(levels)
    below = sorted_levels.take(sorted_levels.searchsorted(values, "right") - 1)
    MARGINS.add(values, below, sorted_levels.take(sorted_levels.searchsorted(values), mode="clip"))


def note_difference(a: Any, b: Any = 0.0) -> None:
    if (varies(a) and is_number(b)) or (varies(b) and is_number(a)):
        note_levels(a - b, (-math.inf, 0.0, math.inf))


def note_multiples(values: Any, period: Any, can_switch: bool = True) -> None:
    """There is a level at each multiple of the period."""
    if (varies(values) and is_number(period)) or (varies(period) and is_number(values)):
        MARGINS.can_switch |= can_switch
        turns = values / period
        MARGINS.add(turns, np.floor(turns), np.floor(turns) + 1.0)
