"""`Samples`: what one plot has recorded, in a fixed amount of memory."""

import copy
import math
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Table
from newtonia.view.tolerances import MOST_PLOT_SAMPLES
from newtonia.view.widgets import Plot


def number_from(value: Any, title: str) -> float:
    if value is None:
        return math.nan
    try:
        if np.ndim(value) or isinstance(value, str):
            raise TypeError
        return float(value) if math.isfinite(value) else math.nan
    except TypeError:
        raise SceneError(
            f"The plot {title!r} needs a single number, not {value!r}. Pick one, as in `.y`."
        ) from None


def csv_headings(plot: Plot) -> dict[str, int]:
    """With each one's column among the samples."""
    found = {f"{plot.title}: horizontal axis": 1} if plot.against else {}
    names = (f"{name}: {plot.title}" if name else plot.title for name in plot.curves)
    return found | {name: 2 + index for index, name in enumerate(names)}


class Samples:
    """Rows of the time, x and each curve. A row whose x is NaN breaks the curves."""

    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.count = 0
        self.table: Table = np.empty((0, 2 + len(plot.curves)))
        self.interval = (plot.duration or 0.0) / (MOST_PLOT_SAMPLES // 3)  # the least between two

    @property
    def rows(self) -> Table:
        return self.table[: self.count]

    def until(self, time: float) -> "Samples":
        """Only to be read or copied, since it shares this one's table."""
        part = copy.copy(self)
        part.count = int(np.searchsorted(self.rows[:, 0], time, "right"))
        part.table = self.table[: part.count]
        return part

    def copy(self) -> "Samples":
        """With little room to spare. Copies of few sizes leave no gaps in the heap."""
        twin = copy.copy(self)
        room = min(1 << self.count.bit_length(), MOST_PLOT_SAMPLES)
        twin.table = np.resize(self.rows, (room, self.table.shape[1]))
        return twin

    def is_cut(self) -> bool:
        return bool(self.count) and math.isnan(self.table[self.count - 1, 1])

    def is_due(self, time: float) -> bool:
        if not self.count or (self.is_cut() and not self.plot.against):
            return True
        return bool(time - self.table[self.count - 1, 0] > self.interval)

    def cut(self, reading: list[float]) -> None:
        """End the curves at this reading, since the world is about to be changed by hand."""
        if self.count > 1 and math.isnan(self.rows[-2, 1]) and self.rows[-1, 0] == reading[0]:
            self.count -= 1  # a state between two changes, in which no time was spent
        elif not self.is_cut():
            self.append(reading)
            self.append([reading[0], *[math.nan] * (len(reading) - 1)])

    def append(self, reading: list[float]) -> None:
        if len(self.table) < MOST_PLOT_SAMPLES:
            self.table = np.resize(self.table, (MOST_PLOT_SAMPLES, len(reading)))
        if self.count == MOST_PLOT_SAMPLES:
            self.count //= 2
            if self.plot.duration or self.plot.against:
                self.table[: self.count] = self.table[self.count :]
            else:
                self.table[: self.count] = self.table[::2]
                self.interval = 0.9 * (reading[0] - self.table[0, 0]) / self.count
        self.table[self.count] = reading
        self.count += 1
