"""What each body covers on the sheet, for picking it and for keeping labels off it."""

import numpy as np

from newtonia.components.shapes import Box
from newtonia.core.jit import Table
from newtonia.view.paint.shapes import Rect
from newtonia.view.scene.bodies import SQUARE
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.tolerances import FEW

SMALL_BODY = 90  # pixels; a label may lie inside a larger one


def keep_labels_clear(frame: Frame) -> None:
    """Of the bodies, where there are few."""
    arrays = frame.arrays
    for row in arrays.rows.tolist() if len(arrays.rows) <= FEW else ():
        x, y, _ = frame.flat[row]
        outline = outline_on_sheet(frame, row)
        if outline is None:
            frame.labels.bodies.append(Rect(x, y, x, y).grown(0.9 * frame.sizes[row]))
        elif arrays.moves[row] and frame.sizes[row] < SMALL_BODY:
            frame.labels.bodies.append(Rect(*outline.min(axis=0), *outline.max(axis=0)))
        else:
            closed = arrays.filled[row] or arrays.has(Box)[row]
            frame.labels.outlines.append(np.vstack([outline, outline[: int(closed)]]))


def corners_of(arrays: WorldArrays, row: int, boxes: bool = True) -> Table | None:
    """In the world. None for a shape that is known only by its reach."""
    corners = arrays.outlines.get(row)
    if corners is None and arrays.has(Box)[row] and boxes:
        corners = SQUARE * np.nan_to_num(arrays.values(Box)[row])
    return None if corners is None else arrays.placed_points(np.array([row]), corners[None])[0]


def outline_on_sheet(frame: Frame, row: int) -> Table | None:
    corners = corners_of(frame.arrays, row, boxes=not frame.camera.three_d)
    return None if corners is None else frame.camera.project(corners)[:, :2]
