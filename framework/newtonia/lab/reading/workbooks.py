"""A sheet's cells, which have types: a number stays one, and a duration becomes seconds."""

import datetime
import math
from typing import Any

import numpy as np

from newtonia.lab.reading.cells import Cells, half_width

DAY_ZERO = datetime.datetime(1899, 12, 31)
LAST_DURATION = datetime.datetime(1900, 2, 28)  # after it, Excel counts a leap day that never was


def typed_cells(rows: list[list[Any]], source: str, name: str) -> Cells:
    texts = np.array([[*map(as_text, row), "", ""] for row in rows], object)
    numbers = np.array([[*map(as_number, row), math.nan, math.nan] for row in rows])
    return Cells(source, name, texts, numbers, np.arange(len(rows)) + 1)


def as_number(value: Any) -> float:
    if type(value) in (float, int):
        return float(value)
    duration = duration_in(value)
    return math.nan if duration is None else duration.total_seconds()


def as_text(value: Any) -> str:
    """For headings and messages, and to give a duration its unit."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if (duration := duration_in(value)) is not None:
        return f"{duration.total_seconds():g} s"
    return half_width(" ".join(str(value).split()))


def duration_in(value: Any) -> datetime.timedelta | None:
    """From 24 h on, a cell that is formatted as a time of day comes as a date."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(DAY_ZERO, value)
    elif type(value) is datetime.date:
        value = datetime.datetime.combine(value, datetime.time())
    if isinstance(value, datetime.datetime) and value < LAST_DURATION:
        return value - DAY_ZERO
    return value if isinstance(value, datetime.timedelta) else None
