"""Keeping a 3D frame's order in depth, though the player draws its trails beneath everything.

The few pieces of trail that pass in front of another shape stay on the sheet, in their places from
far to near, and are painted a second time.
"""

from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Table
from newtonia.view.output.page.packing import Item
from newtonia.view.output.page.shapes import Switched
from newtonia.view.output.page.trails import is_trail
from newtonia.view.paint.shapes import Balls, Lines, Pictures, Polygons, Rect, rows_of

CELL = 3  # pixels
SMALLEST = 3.0  # pixels of radius or width; nobody sees which side of a smaller shape a trail is on
ALONG = np.linspace(0, 1, 9)[:, None, None]  # where a piece, of some 40 pixels at most, is tested


def without_free_pieces(shapes: list[Switched], area: Rect) -> list[Switched]:
    """Of the trails' pieces, keep those in front of a shape that is painted over the paths."""
    pieces = [k for k, one in enumerate(shapes) if is_trail(one.shape)]
    if not pieces:
        return shapes
    first = next(k for k, one in enumerate(shapes) if isinstance(one.shape, Item))
    cover = Cover(area)
    kept = shapes[:first]
    for one in shapes[first : pieces[-1] + 1]:
        if not is_trail(one.shape):
            cover.add(one.shape)
            kept.append(one)
        elif (crossing := cover.meets(one.shape)).any():
            depths = None if one.depths is None else one.depths[crossing]
            kept.append(one._replace(shape=rows_of(one.shape, crossing), depths=depths))
    return kept + shapes[pieces[-1] + 1 :]


class Cover:
    """The cells of the sheet that the shapes so far reach into."""

    def __init__(self, area: Rect) -> None:
        self.last = np.array([area.right, area.bottom], int) // CELL
        self.covered = np.zeros(self.last + 1, bool)

    def cells(self, points: Table) -> Any:
        return (points // CELL).clip(0, self.last).astype(int)

    def add(self, shape: Any) -> None:
        for (left, top), (right, bottom) in self.cells(boxes(shape)).tolist():
            self.covered[left : right + 1, top : bottom + 1] = True

    def meets(self, lines: Lines) -> Flags:
        cells = self.cells(lines.starts + ALONG * (lines.ends - lines.starts))
        return np.asarray(self.covered[cells[..., 0], cells[..., 1]].any(axis=0))


def boxes(shape: Any) -> Table:
    """(N, 2, 2): the top left and the bottom right corner of each."""
    match shape:
        case Balls():
            reach = (shape.radii[:, None, None] - CELL / 2) * np.array([[-1], [1]])
            return np.asarray(shape.centers[:, None] + reach)[shape.radii > SMALLEST]
        case Lines():
            reach = shape.widths[:, None, None] * np.array([[-0.5], [0.5]])
            ends = np.sort(np.stack([shape.starts, shape.ends], axis=1), axis=1)
            return np.asarray(ends + reach)[shape.widths > SMALLEST]
        case Polygons() | Pictures():
            return np.stack([shape.corners.min(axis=1), shape.corners.max(axis=1)], axis=1)
    return np.zeros((0, 2, 2))
