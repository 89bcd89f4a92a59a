"""The numbers that a page gives out: a body's on a click, and the plots' as a CSV."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from newtonia.core.jit import Ints, Table
from newtonia.measure.table import SEPARATORS, csv_lines
from newtonia.view.number_format import Measures, Unit
from newtonia.view.output.page.packing import Item, whole
from newtonia.view.output.page.tolerances import FINE, MOST_DESCRIBED, MOST_READINGS
from newtonia.view.panels.inspector import inspector_rows
from newtonia.view.panels.samples import csv_headings
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.naming import name_of
from newtonia.view.view import View
from newtonia.view.widgets import Plot

DIGITS = 4  # of a crowd's typical number
CSV_DIGITS = 10


def readable_rows(frame: Frame, chosen: int | None, frames: int) -> tuple[Ints, Ints]:
    """Of a crowd, only the named bodies get the inspector's rows, and the rest their motion."""
    arrays = frame.arrays
    rows = frame.arrays.rows
    few = len(rows) <= MOST_DESCRIBED
    named = dict.fromkeys([*([] if chosen is None else [chosen]), *arrays.names])
    described = rows if few else np.array(list(named)[:MOST_DESCRIBED], np.int64)
    crowd = np.setdiff1d(rows, described)
    return described, crowd if len(crowd) * frames <= MOST_READINGS else crowd[:0]


def body_items(frame: Frame, described: Ints, crowd: Ints) -> Iterator[Item]:
    if len(described):
        texts = [description(frame, row) for row in described.tolist()]
        yield Item(("bodies",), [*targets(frame, described), texts])
    if len(crowd):
        yield crowd_item(frame, crowd)
    elif len(described) < len(frame.arrays.rows):
        yield Item(("unread",), [])


def place_items(frame: Frame, *groups: Ints) -> Iterator[Item]:
    """Where the same bodies are in a second view."""
    return (Item(("places",), [*targets(frame, rows)]) for rows in groups if len(rows))


def description(frame: Frame, row: int) -> list[Any]:
    """The body's name, and then the label and the text of each row of its inspector."""
    body = frame.arrays.entity(row)
    found: list[Any] = [name_of(body)]
    for label, cells, unit, heading in inspector_rows(body, frame.camera.three_d):
        if not heading:
            text = ", ".join(cell.text for cell in cells)
            found.append((label, ((f"({text}) " if len(cells) > 1 else f"{text} ") + unit).strip()))
    return found


def targets(frame: Frame, rows: Ints) -> list[Ints]:
    """The bodies' ids, and where a click finds them: rows of (x, y, radius)."""
    arrays = frame.arrays
    sizes = frame.sizes[rows]
    radii = np.where(arrays.shaped[rows], 0.7 * sizes * arrays.moves[rows], sizes)
    steps = FINE if len(rows) <= MOST_DESCRIBED else 1
    places = np.column_stack([frame.flat[rows, :2], radii]).clip(-1e5, 1e5)
    return [whole(arrays.ids[rows]), whole(places, steps, 3), whole(steps)]


def crowd_item(frame: Frame, rows: Ints) -> Item:
    arrays = frame.arrays
    measures = frame.measures
    axes = 3 if frame.camera.three_d else 2
    position = arrays.position[rows, :axes]
    velocity = arrays.velocity[rows, :axes]
    quantities = [
        counted("position", position, measures.length(typical(position))),
        counted("velocity", velocity, measures.speed(typical(velocity))),
    ]
    masses, which = np.unique(arrays.mass[rows], return_inverse=True)
    mass_texts = [measures.mass(mass) if mass else "" for mass in masses.tolist()]
    header = "crowd", *(scale for scale, _ in quantities)
    tables = [table for _, table in quantities]
    names = [[int(arrays.ids[row]), name] for row, name in arrays.names.items()]
    return Item(header, [*targets(frame, rows), *tables, whole(which), mass_texts, names])


def typical(vectors: Table) -> float:
    return float(np.quantile(np.abs(vectors).max(axis=1), 0.9, method="higher")) or 1.0


def counted(name: str, vectors: Table, unit: Unit) -> tuple[tuple[str, str, int], Ints]:
    """The name, the unit and a power of ten; and the vectors as whole multiples of that."""
    power = math.floor(math.log10(typical(vectors) / unit.size)) - DIGITS + 1
    return (name, unit.label, power), whole(vectors / unit.size, 10.0**-power, vectors.shape[1])


class PlotTable:
    """Each plot's curves at each frame. A plot that a rule adds later starts with empty cells."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.headings: dict[tuple[Plot, int], str] = {}
        self.rows: list[tuple[float, dict[tuple[Plot, int], float]]] = []

    def sample(self) -> None:
        plots = self.view.dashboard.plots
        time = self.view.world.time
        cells = {}
        for plot in plots.scripted():
            reading = plots.reading(plot, time)
            for heading, column in csv_headings(plot).items():
                self.headings[plot, column] = heading
                cells[plot, column] = reading[column]
        self.rows.append((time, cells))

    def contents(self) -> dict[str, Any] | None:
        """The line of headings for each decimal mark, and the rows with decimal points.

        The time is in the unit that the clock shows at the end.
        """
        if not self.headings:
            return None
        world = self.view.world
        unit = Measures(world.units).clock_unit(world.time, self.view.playback_speed)
        headings = [f"time ({unit.label})", *self.headings.values()]
        rows = (
            [time / unit.size, *(cells.get(key, math.nan) for key in self.headings)]
            for time, cells in self.rows
        )
        rounded = ([float(f"{value:.{CSV_DIGITS}g}") for value in row] for row in rows)
        lines = {decimal: csv_lines([headings], decimal) for decimal in SEPARATORS}
        return {"headings": lines, "rows": csv_lines(rounded, ".")}
