"""A sheet as one row of numbers and a list of what they are. page/sheet.js hands it to the painter.

A stored frame is packed to be small, and this one to be quick: no array is touched but to copy it.
"""

import itertools
from typing import Any

import numpy as np

from newtonia.view.output.page.shapes import depths_item
from newtonia.view.paint.depth import passes
from newtonia.view.paint.lettering import one_line
from newtonia.view.paint.shapes import Balls, Lines, Pictures, Polygons, Sheet, Text


class Frames:
    def __init__(self) -> None:
        self.serial_numbers = itertools.count()
        self.held: dict[int, tuple[int, Any]] = {}  # the pictures that the page has, by their ids

    def encode(self, sheet: Sheet) -> tuple[list[Any], bytes, list[bytes]]:
        """The items, their numbers, and the pixels of the pictures that the last frame lacked."""
        items: list[Any] = []
        arrays: list[Any] = [sheet.background]
        pixels: list[bytes] = []
        held = self.held
        self.held = {}
        for is_text, group in itertools.groupby(passes(sheet), lambda one: type(one[0]) is Text):
            if is_text:
                texts: list[Any] = [one[0] for one in group]
                items.append(("texts", [(one_line(t.text), t.align, bool(t.bold)) for t in texts]))
                arrays.append([(t.x, t.y, t.size, t.spread, *t.color) for t in texts])
                continue
            for shape, depths, hides in group:
                if depths is not None:
                    header, fields = depths_item(shape, depths, hides)
                    items.append((header[0], len(depths), *header[1:]))
                    arrays += fields
                if type(shape) is Pictures:
                    items.append(self.pictures_item(shape, held, pixels))
                    arrays += shape.corners, shape.parts
                else:
                    item, fields = item_of(shape)
                    items.append(item)
                    arrays += fields
        numbers = np.concatenate(arrays, axis=None, dtype=np.float32)
        return items, numbers.tobytes(), pixels

    def pictures_item(self, shape: Pictures, held: dict[int, Any], sent: list[bytes]) -> Any:
        pixels = shape.bitmap.pixels
        known = self.held.get(id(pixels)) or held.get(id(pixels))
        number, _ = self.held[id(pixels)] = known or (next(self.serial_numbers), pixels)
        if not known:
            sent.append(pixels.tobytes())
        looks = shape.bitmap.smooth, float(shape.opacity)
        return "pictures", len(shape.corners), number, pixels.shape[1], not known, *looks


def item_of(shape: Any) -> tuple[Any, Any]:
    """The kind, the number of rows and the settings; and the arrays."""
    if type(shape) is Lines:
        return ("lines", len(shape.starts)), shape
    if type(shape) is Balls:
        return ("balls", len(shape.centers), int(shape.finish)), shape[:3]
    assert type(shape) is Polygons
    return ("polygons", *shape.corners.shape[:2], float(shape.edge_width)), shape[:3]
