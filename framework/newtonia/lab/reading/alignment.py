"""Refusing rows with a cell too many or too few, where nothing shows which numbers have moved."""

import re

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.lab.reading.cells import ALIGNED, Cells
from newtonia.lab.reading.headings import Headings
from newtonia.lab.reading.names import heading_of
from newtonia.lab.reading.numbers import is_number

SPACES = (" ", ALIGNED)
REMARK = re.compile(r"\s*(#|[^\W\d]{3})")  # how a row starts that is no measurement
REMEDY = "save the file with tabs or semicolons between cells."


def require_aligned(cells: Cells, headings: Headings) -> None:
    if not cells.separator:
        return
    end = max(k for k, text in enumerate(headings.texts) if text) + 1
    gaps = [k for k in range(end) if not headings.texts[k] and cells.separator in SPACES]
    for column in (*gaps, end):
        rows = measured_rows(cells, headings, column, cells.texts[:, column] != "")
        most = len(rows) > (len(cells.texts) - headings.first_row) / 2
        if rows and (most or cells.separator in (",", *SPACES)):
            cause = "Are its decimal marks commas too? " * (cells.separator == ",")
            raise SceneError(
                f"{cells.place(rows[0])} has a number with no heading over it. {cause}"
                f"Give each column a heading, or {REMEDY}"
            )
    if cells.separator == ALIGNED:
        if rows := measured_rows(cells, headings, 0, cells.texts[:, end - 1] == ""):
            raise SceneError(
                f"{cells.place(rows[0])} has fewer cells than there are headings, and spaces do "
                f"not show which is missing. Write NaN for it, or {REMEDY}"
            )
    elif cells.widest(headings.first_row) < end and may_be_split(headings.texts[:end], cells):
        raise SceneError(
            f"{cells.place(headings.row)} has more headings than any row has cells. Put quotes "
            f"round a name that holds {cells.separator!r}, or {REMEDY}"
        )


def measured_rows(cells: Cells, headings: Headings, column: int, among: np.ndarray) -> list[int]:
    """Those of these rows that have a number in this column."""
    return [
        row
        for row in np.flatnonzero(among).tolist()
        if row >= headings.first_row
        and is_number(cells.texts[row, column])
        and not REMARK.match(cells.texts[row, 0])
    ]


def may_be_split(texts: list[str], cells: Cells) -> bool:
    """Whether a heading may be only the start of a name, which the next one ends with a unit."""
    units = [bool(heading_of(text).unit or ")" in text) for text in texts]
    return cells.separator == " " or (cells.separator == "," and units != sorted(units)[::-1])
