"""`read_data`: a file of measurements as a `Recording`."""

import os

from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import as_path
from newtonia.lab.tolerances import OPENING_LINES
from newtonia.measure.table import Recording


def read_data(
    path: str | os.PathLike[str], run: str | int | None = None, *, decimal: str | None = None
) -> Recording:
    """Read a table from Tracker, phyphox, Vernier, PASCO, a spreadsheet, or Newtonia's own CSV.

    A column is found by its name, without its unit and in any letter case, and the time always
    as "time". The numbers stay in the file's units, which are in `.units`. An empty cell is NaN.

    run: one of several runs, tracks, sheets or sensors, by name or by number from 1.
    decimal: "." or ",", for a file that leaves it open what a cell such as 1,234 means.
    """
    if decimal not in (None, ".", ","):
        raise SceneError(f'`decimal` must be "." or ",", not {decimal!r}.')
    from newtonia.lab.reading.files import tables_in
    from newtonia.lab.reading.measurements import Measurements
    from newtonia.lab.reading.rows import Body
    from newtonia.lab.reading.runs import chosen, runs_in
    from newtonia.lab.reading.stacks import stacked_tables

    file = as_path(path)
    tables = [table for cells in tables_in(file) for table in stacked_tables(cells)]
    if not (runs := [one for table in tables for one in runs_in(*table)]):
        raise SceneError(
            f"{file.name} has no row of headings with numbers below it, from line 1 to line "
            f"{OPENING_LINES}. Put names such as `t (s)` and `y (m)` over its columns."
        )
    body = Body(picked := chosen(runs, run, file.name), decimal)
    if not body.numeric or not len(rows := body.kept_rows()):
        raise SceneError(f"{picked.name or file.name} holds no numbers. Pick another run or file.")
    return Measurements([(one.heading, one.values[rows]) for one in body.numeric], body.worded)
