"""The inspector: the readings of the selected body or link, as a table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from newtonia.core.ecs.entity import Entity
from newtonia.core.world.access import world_of
from newtonia.view.number_format import Measures, Unit, figure
from newtonia.view.panels.readings import AXIAL, Reading, readings_of, value_of
from newtonia.view.panels.side_panel import Cell, Row
from newtonia.view.widgets import Plot


class Number(NamedTuple):
    """One number of the table: a reading, or one part of a vector."""

    entity: Entity
    reading: Reading
    axis: int | None
    unit: Unit

    @property
    def name(self) -> str:
        return self.reading.name + ("" if self.axis is None else f" {'xyz'[self.axis]}")

    def value(self) -> float | None:
        found = value_of(self.entity, self.reading)
        if found is None or isinstance(found, str):
            return None
        return float(found if self.axis is None else found[self.axis]) / self.unit.size

    @property
    def title(self) -> str:
        return self.name.capitalize() + (f" ({self.unit.label})" if self.unit.label else "")

    def plot(self, label: str) -> Plot:
        return Plot(self.title, {label: self.value}, None, None, None, None, False)


def inspector_rows(
    entity: Entity, three_d: bool, cell: Callable[[str, Number], Cell] = lambda text, _: Cell(text)
) -> list[Row]:
    """`cell` makes the cell for a number, from its text."""
    measures = Measures(world_of(entity).units)
    axes = [0, 1, 2] if three_d else [0, 1]
    vectors = list[Row]()
    others = list[Row]()
    for reading in readings_of(entity):
        if (value := value_of(entity, reading)) is None:
            if reading.name == "direction" and not three_d:  # so that the rows hold still
                number = Number(entity, reading, None, measures.of("angle"))
                others.append(Row(reading.name, (cell("–", number),), "°"))
        elif isinstance(value, str):
            others.append(Row(reading.name, (Cell(value),)))
        elif value.shape in ((), (3,)):
            unit = measures.of(reading.dimension, float(np.abs(value).max()))
            flat = reading.dimension in AXIAL and not three_d
            parts: list[int | None] = (
                [2] if flat and value.ndim else [*axes] if value.ndim else [None]
            )
            cells = tuple(
                cell(figure(float(value if k is None else value[k]) / unit.size), number)
                for k in parts
                for number in [Number(entity, reading, k, unit)]
            )
            label = unit.after(cells[0].text).removeprefix(cells[0].text).strip()
            (vectors if len(cells) > 1 else others).append(Row(reading.name, cells, label))
    heading = [Row("", tuple(Cell("xyz"[k]) for k in axes), heading=True)] * bool(vectors)
    return heading + vectors + others
