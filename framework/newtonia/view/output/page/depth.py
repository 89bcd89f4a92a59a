"""Keeping a 3D frame's order in depth, though the player draws its trails beneath everything.

The few pieces of trail that cross another shape on the screen stay on the sheet, in their places
from far to near, and are painted a second time.
"""

from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Table
from newtonia.view.paint.shapes import Balls, Lines, Polygons, Rect

CELL = 8  # pixels
SMALLEST = 3.0  # pixels of radius or width; nobody sees which side of a smaller shape a trail is on


class Cover:
    """Which cells of the sheet these shapes reach into, as a summed-area table."""

    def __init__(self, area: Rect, shapes: list[Any]) -> None:
        self.last = np.array([area.right, area.bottom], int) // CELL
        corners = np.zeros(self.last + 2)
        left, top, right, bottom = self.cells(np.vstack([np.zeros((0, 4)), *map(boxes, shapes)]))
        for x, y, sign in (
            (left, top, 1),
            (right, top, -1),
            (left, bottom, -1),
            (right, bottom, 1),
        ):
            np.add.at(corners, (x, y), sign)
        covered = corners.cumsum(axis=0).cumsum(axis=1) > 0
        self.sums = np.pad(covered.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))

    def cells(self, boxes: Table) -> Any:
        """Each box's first column and row, and those just past it."""
        return (
            (boxes // CELL).clip(0, np.tile(self.last, 2)).astype(int) + np.array([0, 0, 1, 1])
        ).T

    def meets(self, lines: Lines) -> Flags:
        left, top, right, bottom = self.cells(line_boxes(lines))
        sums = self.sums
        return np.asarray(
            sums[right, bottom] - sums[left, bottom] > sums[right, top] - sums[left, top]
        )


def boxes(shape: Any) -> Table:
    """Rows of (left, top, right, bottom)."""
    match shape:
        case Balls():
            reach = shape.radii[:, None]
            return np.hstack([shape.centers - reach, shape.centers + reach])[shape.radii > SMALLEST]
        case Lines():
            return line_boxes(shape)[shape.widths > SMALLEST]
        case Polygons():
            return np.hstack([shape.corners.min(axis=1), shape.corners.max(axis=1)])
    return np.zeros((0, 4))


def line_boxes(lines: Lines) -> Table:
    ends, reach = (lines.starts, lines.ends), lines.widths[:, None] / 2
    return np.hstack([np.minimum(*ends) - reach, np.maximum(*ends) + reach])


def rows_of(shape: Any, which: Any) -> Any:
    return type(shape)(*(part[which] if isinstance(part, np.ndarray) else part for part in shape))
