"""`Sheet`: one frame as a display list, whose shapes are painted in order.

Lengths are in the sheet's pixels, from the top left corner. Colors are (r, g, b, opacity), from 0
to 1. Shapes come in batches, with a row for each.
"""

import enum
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import attrs
import numpy as np

from newtonia.components.looks import Rgba
from newtonia.core.jit import Floats, Table

Align = Literal["left", "center", "right"]

DASH = 7.0


class Finish(enum.IntEnum):
    FLAT = 0
    LIT = 1  # as a sphere, from the upper left
    GLOW = 2  # fading to nothing at the rim


class Balls(NamedTuple):
    centers: Table
    radii: Floats
    colors: Table
    finish: Finish


class Lines(NamedTuple):
    """Straight pieces with round ends."""

    starts: Table
    ends: Table
    widths: Floats
    colors: Table


class Polygons(NamedTuple):
    corners: Table  # (N, K, 2)
    colors: Table
    edge_colors: Table
    edge_width: float
    convex: bool


@attrs.frozen(eq=False)
class Bitmap:
    pixels: Any  # (height, width, 4) bytes of red, green, blue and opacity, from the top row down
    smooth: bool  # or else each pixel shows as a cell


class Pictures(NamedTuple):
    """One bitmap in several places, in perspective where the corners make no parallelogram."""

    corners: Table  # (N, 4, 2), from the picture's top left to its top right and on
    parts: Table  # (N, 4): left, top, right and bottom of what is shown, as shares of the bitmap
    bitmap: Bitmap
    opacity: float


class Text(NamedTuple):
    """One line, whose capitals are centred on y."""

    x: float
    y: float
    text: str
    color: Rgba
    size: float
    align: Align
    bold: bool
    spread: float = 0.0  # thickens the letters, to make a halo behind the same text


Shape = Balls | Lines | Polygons | Pictures | Text
Batch = TypeVar("Batch", bound=Balls | Lines | Polygons | Pictures)


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, margin: float) -> "Rect":
        return Rect(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin
        )

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Rect") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def each(value: Any, *shape: int) -> Floats:
    """One value for all rows, or one for each, as an array with a row for each."""
    if isinstance(value, np.ndarray) and value.shape == shape:
        return value
    filled = np.empty(shape)
    filled[...] = value
    return filled


def rows_of(batch: Batch, rows: Any) -> Batch:
    fields: list[Any] = [field[rows] if isinstance(field, np.ndarray) else field for field in batch]
    return type(batch)(*fields)


def rect_corners(parts: Table) -> Table:
    """(N, 4, 2): the corners of rows of (left, top, right, bottom), from the top left."""
    return parts[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


QUARTER = np.linspace(0, math.pi / 2, 4)
ARC_ANGLES = np.concatenate([QUARTER + k * math.pi / 2 for k in range(4)])
ARCS = np.column_stack([np.cos(ARC_ANGLES), np.sin(ARC_ANGLES)])
ARC_CORNERS = np.repeat([[2, 3], [0, 3], [0, 1], [2, 1]], len(QUARTER), axis=0)


def rounded_outlines(rects: Sequence[Rect], radius: float = 8.0) -> Table:
    """(N, K, 2): each rectangle with round corners."""
    inner = np.array(rects) + radius * np.array([1, 1, -1, -1])
    outlines: Table = inner[:, ARC_CORNERS] + radius * ARCS
    return outlines


class Sheet:
    def __init__(self, width: float, height: float, background: Rgba) -> None:
        self.area = Rect(0, 0, width, height)
        self.background = background
        self.shapes: list[Shape] = []
        self.depths: dict[int, Table] = {}  # by place in `shapes`, where known. See depth.py

    def balls(self, centers: Any, radii: Any, colors: Any, finish: Finish = Finish.FLAT) -> None:
        if count := len(centers):
            centers = np.asarray(centers, float)
            self.shapes.append(Balls(centers, each(radii, count), each(colors, count, 4), finish))

    def lines(self, starts: Any, ends: Any, colors: Any, widths: Any = 1.0) -> None:
        if count := len(starts):
            starts = np.asarray(starts, float)
            ends = np.asarray(ends, float)
            self.shapes.append(Lines(starts, ends, each(widths, count), each(colors, count, 4)))

    def path(self, points: Any, color: Rgba, width: float = 1.0) -> None:
        self.lines(points[:-1], points[1:], color, width)

    def polygons(
        self,
        corners: Any,
        colors: Any,
        edge_colors: Any = None,
        edge_width: float = 1.0,
        convex: bool = True,
    ) -> None:
        if count := len(corners):
            fills = each(colors, count, 4)
            edges = fills if edge_colors is None else each(edge_colors, count, 4)
            width = 0.0 if edge_colors is None else edge_width
            self.shapes.append(Polygons(np.asarray(corners, float), fills, edges, width, convex))

    def bars(self, rects: Any, colors: Any) -> None:
        """Upright rectangles, from rows of (left, top, right, bottom)."""
        self.polygons(rect_corners(np.reshape(rects, (-1, 4))), colors)

    def panel(self, rect: Rect, color: Rgba, edge_color: Rgba, radius: float = 8.0) -> None:
        self.polygons(rounded_outlines([rect], radius), color, edge_color)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        color: Rgba,
        size: float = 15,
        align: Align = "left",
        bold: bool = False,
    ) -> None:
        if text:
            self.shapes.append(Text(x, y, text, color, size, align, bold))


def dashes(starts: Table, ends: Table) -> tuple[Table, Table]:
    """Cut the pieces of a path into dashes, which run on from one piece to the next."""
    lengths = np.hypot(*(ends - starts)[:, :2].T)
    reached = np.concatenate([[0.0], np.cumsum(lengths)])
    cuts = np.union1d(reached, np.arange(0, reached[-1], DASH))
    middles = (cuts[:-1] + cuts[1:]) / 2
    inked = np.flatnonzero(middles // DASH % 2 == 0)
    piece = np.searchsorted(reached, cuts[inked], side="right") - 1
    along = (ends - starts)[piece] / lengths[piece, None]
    first, last = (
        starts[piece] + along * (cuts[inked + k] - reached[piece])[:, None] for k in (0, 1)
    )
    return first, last
