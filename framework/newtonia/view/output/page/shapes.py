"""A sheet's shapes as the items of a stored frame. player/paint.js paints them."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.jit import Ints, Table
from newtonia.view.camera import EYE_DISTANCE
from newtonia.view.output.page.packing import Item, rgba, whole
from newtonia.view.output.page.pictures import Album
from newtonia.view.output.page.tolerances import (
    COARSE,
    FINE,
    LARGEST_FINE_BATCH,
    PART_STEPS,
    SLOPE_STEPS,
)
from newtonia.view.paint.depth import nearness_at
from newtonia.view.paint.lettering import one_line
from newtonia.view.paint.shapes import Balls, Lines, Pictures, Polygons, Text


class Switch(NamedTuple):
    """The page's switch that shows a shape, and whether the scene itself asks for that."""

    name: str
    asked: bool


ALWAYS = Switch("", True)


class Switched(NamedTuple):
    shape: Any
    switch: Switch
    depths: Table | None  # as in paint/depth.py
    hides: bool


class Palette:
    """Numbers each color, since a crowd has only a few."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}

    def of(self, colors: Any) -> Ints:
        codes = rgba(colors)
        if (codes == codes[0]).all():
            return np.full_like(codes, self.number(int(codes[0, 0])))
        distinct, which = np.unique(codes, return_inverse=True)
        return np.array([self.number(code) for code in distinct.tolist()])[which.reshape(-1, 1)]

    def number(self, code: int) -> int:
        return self.numbers.setdefault(code, len(self.numbers))

    def as_css(self) -> list[str]:
        return [f"#{code:08x}" for code in self.numbers]


def items_of(shapes: list[Switched], palette: Palette, album: Album) -> Iterator[Item]:
    """A header is the kind, the switch, and then the kind's own settings."""

    def switched(item: Item, switch: Switch) -> Item:
        return Item((item.header[0], *switch, *item.header[1:]), item.fields)

    for (kind, switch), group in itertools.groupby(shapes, lambda s: (type(s.shape), s.switch)):
        alike = list(group)
        if kind is Text:
            yield switched(texts_item([one.shape for one in alike], palette), switch)
            continue
        for shape, _, depths, hides in alike:
            if depths is not None:
                yield switched(depths_item(shape, depths, hides), switch)
            yield switched(item_of(shape, palette, album), switch)


def depths_item(shape: Any, depths: Table, hides: bool) -> Item:
    """For the item after it: each row's plane, as two slopes and the depth of one of its points."""
    points = (
        shape.corners[:, 0]
        if isinstance(shape, Polygons | Pictures)
        else shape.ends
        if isinstance(shape, Lines)
        else shape.centers
    )
    slopes = EYE_DISTANCE * depths[:, :2]
    ahead = EYE_DISTANCE * (nearness_at(depths, points) - 1)
    return Item(("depths", SLOPE_STEPS, hides), [whole(slopes, SLOPE_STEPS, 2), whole(ahead, FINE)])


def item_of(shape: Any, palette: Palette, album: Album) -> Item:
    match shape:
        case Balls():
            steps = steps_for(len(shape.centers))
            fields = (
                whole(shape.centers, steps, 2),
                whole(shape.radii, FINE),
                palette.of(shape.colors),
            )
            return Item(("balls", steps, int(shape.finish)), list(fields))
        case Lines():
            steps = steps_for(len(shape.starts))
            starts = whole(shape.starts, steps, 2)
            ends = whole(shape.ends, steps, 2)
            # Each piece of a path starts at the last one's end; of a scattered one, near its own.
            chained = bool(2 * (starts[1:] == ends[:-1]).all(axis=1).sum() >= len(starts))
            starts -= np.vstack([[0, 0], ends[:-1]]) if chained else ends
            looks = whole(shape.widths, 4 * FINE), palette.of(shape.colors)
            return Item(("lines", steps, chained), [ends, starts, *looks])
        case Polygons():
            count, corners = shape.corners.shape[:2]
            steps = steps_for(count * corners)
            colors = (shape.colors, shape.edge_colors)
            header = "polygons", steps, corners, float(shape.edge_width)
            return Item(header, [whole(shape.corners, steps, 2), *map(palette.of, colors)])
        case Pictures(places, parts, bitmap, opacity):
            number = whole(album.number(bitmap.pixels))
            tables = [whole(places, FINE, 2), whole(parts, PART_STEPS, 4), number]
            return Item(("pictures", FINE, PART_STEPS, bitmap.smooth), [*tables, [opacity]])
        case Item():
            return shape
    raise TypeError(f"A page cannot store a {type(shape).__name__}.")


def steps_for(points: int) -> int:
    return FINE if points <= LARGEST_FINE_BATCH else COARSE


def texts_item(texts: list[Text], palette: Palette) -> Item:
    places = whole([(text.x, text.y) for text in texts], FINE, 2)
    styles = [f"{text.size:g} {text.align} {text.bold:d} {text.spread:g}" for text in texts]
    colors = palette.of([text.color for text in texts])
    return Item(("texts", FINE), [places, [one_line(text.text) for text in texts], styles, colors])
