"""Painting a frame's shapes with Pillow, with no display. Supersampling smooths the edges."""

import functools
import itertools
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from newtonia.core.jit import Floats, Ints
from newtonia.view.paint.depth import Pass, passes
from newtonia.view.paint.depth_buffer import DepthBuffer
from newtonia.view.paint.glyphs import place
from newtonia.view.paint.perspective import to_shares
from newtonia.view.paint.shapes import (
    Balls,
    Finish,
    Lines,
    Pictures,
    Polygons,
    Shape,
    Sheet,
    Text,
    rows_of,
)

LARGEST_SHADING = 256  # pixels across; a larger ball's shading is this one, stretched
# Pillow takes a call or two for each ball, so this many small ones in a row are stamped at once.
LEAST_STAMPED = 3000  # balls
LARGEST_STAMP = 32  # pixels across
CELL_BITS = 16  # enough to number the pixels of all stamps
STAMPED_AT_ONCE = 2000  # balls, whose pixels then fit in a few megabytes


def paint(sheet: Sheet, size: tuple[int, int], oversampling: int = 2) -> Image.Image:
    large = (size[0] * oversampling, size[1] * oversampling)
    painter = Painter(
        Image.new("RGB", large, inks([sheet.background])[0][:3]), large[0] / sheet.area.width
    )
    buffer = DepthBuffer(large if sheet.depths else (0, 0), painter.scale)
    for are_small, group in itertools.groupby(passes(sheet), painter.can_stamp):
        run = list(group)
        crowd = [one.shape for one in run if are_small and isinstance(one.shape, Balls)]
        if sum(len(balls.radii) for balls in crowd) >= LEAST_STAMPED:
            painter.stamp(crowd)
        else:
            for one in run:
                painter.paint_pass(one, buffer)
    return painter.image.reduce(oversampling)


def inks(colors: Any) -> list[tuple[int, ...]]:
    return list(map(tuple, np.rint(np.multiply(colors, 255)).astype(int).tolist()))


class Painter:
    def __init__(self, image: Image.Image, scale: float) -> None:
        self.image = image
        self.scale = scale
        self.draw = ImageDraw.Draw(image, "RGBA")

    def paint_pass(self, one: Pass, buffer: DepthBuffer) -> None:
        shape, depths, hides = one
        if depths is None:
            self.paint(shape)
        elif isinstance(shape, Lines):
            self.lines(buffer.visible(shape, depths))
        elif isinstance(shape, Balls | Polygons | Pictures):
            for row, depth in enumerate(depths):
                self.paint_in_depth(rows_of(shape, slice(row, row + 1)), depth, hides, buffer)

    def paint(self, shape: Shape) -> None:
        match shape:
            case Balls():
                self.balls(shape)
            case Lines():
                self.lines(shape)
            case Polygons():
                self.polygons(shape)
            case Pictures():
                self.pictures(shape)
            case Text():
                self.text(shape)

    def paint_in_depth(
        self, one: Balls | Polygons | Pictures, depth: Floats, hides: bool, buffer: DepthBuffer
    ) -> None:
        """Paint it on a copy of its surroundings, and put back the pixels where it is in front."""
        if isinstance(one, Balls):
            if not (box := buffer.box_around(one.centers, one.radii[0] + 1)):
                return
            seen = buffer.of_ball(box, one.centers[0], one.radii[0], depth, hides)
            one = one._replace(centers=one.centers - np.divide(box[:2], self.scale))
        else:
            rim = one.edge_width if isinstance(one, Polygons) else 0.0
            if not (box := buffer.box_around(one.corners[0], rim + 1)):
                return
            seen = buffer.of_polygon(box, one.corners[0], depth, hides)
            one = one._replace(corners=one.corners - np.divide(box[:2], self.scale))
        copy = Painter(self.image.crop(box), self.scale)
        copy.paint(one)
        self.image.paste(copy.image, box[:2], seen)

    def squares(self, balls: Balls) -> tuple[Ints, Ints]:
        """The top left pixel and the side of the square around each."""
        sizes = np.maximum(2, np.rint(2 * self.scale * balls.radii)).astype(np.int64)
        return np.rint(self.scale * balls.centers - sizes[:, None] / 2).astype(np.int64), sizes

    def can_stamp(self, one: Pass) -> bool:
        balls = one.shape
        if not isinstance(balls, Balls) or one.depths is not None or balls.finish == Finish.GLOW:
            return False
        is_small = 2 * self.scale * balls.radii.max() <= LARGEST_STAMP
        return bool(is_small and balls.colors[:, 3].min() == 1)

    def stamp(self, crowd: list[Balls]) -> None:
        """As `balls` paints them, but on one layer, with a margin that holds any stamp."""
        corners, sizes = map(np.concatenate, zip(*map(self.squares, crowd), strict=True))
        lit = np.concatenate([np.full(len(b.radii), b.finish == Finish.LIT) for b in crowd])
        colors = np.rint(255 * np.concatenate([b.colors for b in crowd])).astype(np.uint8)
        corners = corners.clip(-LARGEST_STAMP, self.image.size)
        origin = corners.min(axis=0)
        width, height = (corners.max(axis=0) - origin + LARGEST_STAMP).tolist()
        marks = uppermost((corners - origin) @ (1, width), sizes, width, height)
        covered = np.flatnonzero(marks != 0)
        ball, cell = np.divmod(marks[covered], 1 << CELL_BITS)
        layer = np.zeros(width * height, np.uint32)
        layer[covered] = colors.view(np.uint32)[ball - 1, 0]
        self.paste(layer, origin, width)
        if lit.any():
            layer[covered] = stamp_shadings()[cell] * lit[ball - 1]
            self.paste(layer, origin, width)

    def paste(self, pixels: Any, corner: Ints, width: int) -> None:
        layer = Image.fromarray(pixels.view(np.uint8).reshape(-1, width, 4))
        self.image.paste(layer, tuple(corner.tolist()), layer)

    def balls(self, balls: Balls) -> None:
        corners, sizes = self.squares(balls)
        for (x, y), size, ink in zip(
            corners.tolist(), sizes.tolist(), inks(balls.colors), strict=True
        ):
            if balls.finish == Finish.GLOW:
                self.draw.bitmap((x, y), glow(size), ink)
                continue
            self.draw.ellipse((x, y, x + size - 1, y + size - 1), ink)
            if balls.finish == Finish.LIT:
                self.light(x, y, size, ink[3])

    def light(self, x: int, y: int, size: int, opacity: int) -> None:
        layer = shading(min(size, LARGEST_SHADING), opacity)
        if size > LARGEST_SHADING:
            left = max(x, 0)
            top = max(y, 0)
            right = min(x + size, self.image.width)
            bottom = min(y + size, self.image.height)
            if left >= right or top >= bottom:
                return
            share = LARGEST_SHADING / size
            a, b, c, d = (share * edge for edge in (left - x, top - y, right - x, bottom - y))
            box = (a, b, min(c, LARGEST_SHADING), min(d, LARGEST_SHADING))
            shape = (right - left, bottom - top)
            layer = shading(LARGEST_SHADING, opacity, False).resize(
                shape, Image.Resampling.BILINEAR, box
            )
            disc = Image.new("L", shape)
            outline = (x - left, y - top, x - left + size - 1, y - top + size - 1)
            ImageDraw.Draw(disc).ellipse(outline, 255)
            layer = Image.composite(layer, Image.new("RGBA", shape), disc)
            x = left
            y = top
        self.image.paste(layer, (x, y), layer)

    def lines(self, lines: Lines) -> None:
        pieces = (np.hstack([lines.starts, lines.ends]) * self.scale).tolist()
        widths = np.maximum(1, np.rint(lines.widths * self.scale)).astype(int).tolist()
        for piece, width, ink in zip(pieces, widths, inks(lines.colors), strict=True):
            self.stroke(piece, width, ink)

    def stroke(self, piece: list[float], width: int, ink: tuple[int, ...]) -> None:
        self.draw.line(piece, ink, width)
        if width > 3 and ink[3] == 255:
            reach = (width - 1) / 2
            for x, y in (piece[:2], piece[2:]):
                left = int(x) - int(reach)
                top = int(y) - int(reach)
                self.draw.ellipse((left, top, left + width - 1, top + width - 1), ink)

    def polygons(self, polygons: Polygons) -> None:
        outlines = (polygons.corners * self.scale).reshape(len(polygons.corners), -1).tolist()
        width = max(1, round(polygons.edge_width * self.scale))
        colors = zip(inks(polygons.colors), inks(polygons.edge_colors), strict=True)
        for outline, (fill, edge) in zip(outlines, colors, strict=True):
            self.draw.polygon(outline, fill)
            if polygons.edge_width:
                self.draw.line(outline + outline[:2], edge, width)

    def pictures(self, pictures: Pictures) -> None:
        bitmap = pictures.bitmap
        quads = pictures.corners * self.scale
        source = Image.fromarray(bitmap.pixels).convert("RGBa")
        if bitmap.smooth:  # the transform reads only four pixels for each that it writes
            sides = np.linalg.norm(quads[:, [1, 3]] - quads[:, :1], axis=2)
            shown = (pictures.parts[:, 2:] - pictures.parts[:, :2]) * source.size
            if (shrinking := (sides / shown).max()) < 0.5:
                size = np.ceil(np.multiply(source.size, shrinking)).astype(int)
                source = source.resize(tuple(size.tolist()), Image.Resampling.BILINEAR)
        method = Image.Resampling.BILINEAR if bitmap.smooth else Image.Resampling.NEAREST
        for corners, part in zip(quads, pictures.parts, strict=True):
            self.picture(source, corners, part, method, pictures.opacity)

    def picture(
        self, source: Image.Image, corners: Any, part: Any, method: Any, opacity: float
    ) -> None:
        start = np.clip(np.floor(corners.min(axis=0)), 0, self.image.size).astype(int)
        end = np.clip(np.ceil(corners.max(axis=0)), 0, self.image.size).astype(int)
        if not all(size := tuple((end - start).tolist())):
            return
        left, top, right, bottom = part * np.tile(source.size, 2)
        to_source = np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])
        matrix = (to_source @ to_shares(corners - start)).ravel()
        coefficients = (matrix[:8] / (matrix[8] or 1e-30)).tolist()
        layer = source.transform(size, Image.Transform.PERSPECTIVE, coefficients, method)
        layer = layer.convert("RGBA")
        inside = Image.new("L", size)
        ImageDraw.Draw(inside).polygon((corners - start).ravel().tolist(), round(255 * opacity))
        mask = ImageChops.multiply(inside, layer.getchannel("A"))
        self.image.paste(layer, tuple(start.tolist()), mask)

    def text(self, text: Text) -> None:
        mask, x, y = place(text, self.scale)
        self.draw.bitmap((x, y), faded(mask, text.color[3]), inks([text.color])[0])


def uppermost(starts: Ints, sizes: Ints, width: int, height: int) -> Ints:
    """For each pixel, the last ball there, counted from 1, and in the low bits its stamp's cell."""
    marks = np.zeros(width * height, np.int64)
    for size in np.unique(sizes).tolist():
        disc = Image.new("1", (size, size))
        ImageDraw.Draw(disc).ellipse((0, 0, size - 1, size - 1), 1)
        y, x = np.nonzero(np.asarray(disc))
        cells = np.ravel_multi_index((size - 1, y, x), (LARGEST_STAMP,) * 3)
        alike = np.flatnonzero(sizes == size)[:, None]
        for balls in np.array_split(alike, 1 + len(alike) // STAMPED_AT_ONCE):
            pixels = starts[balls] + (y * width + x)
            own = (balls + 1 << CELL_BITS) + cells
            np.maximum.at(marks, pixels.ravel(), own.ravel())
    return marks


@functools.cache
def stamp_shadings() -> Any:
    """By size, y and x, with a pixel's four bytes as one number."""
    cells = np.zeros((LARGEST_STAMP,) * 3 + (4,), np.uint8)
    for size in range(1, LARGEST_STAMP + 1):
        cells[size - 1, :size, :size] = np.asarray(shading(size, 255))
    return cells.view(np.uint32).ravel()


def faded(mask: Image.Image, opacity: float) -> Image.Image:
    return mask if opacity == 1 else mask.point(lambda level: level * opacity)


def across_disc(size: int) -> tuple[Any, Any]:
    """x and y of each pixel, in radii from the centre."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    return steps[None, :], steps[:, None]


@functools.lru_cache(maxsize=256)
def shading(size: int, opacity: int, cut: bool = True) -> Image.Image:
    """Black and white, partly clear, that make any disc a lit sphere. As in ball.glsl."""
    x, y = across_disc(size)
    z = np.sqrt(np.maximum(0, 1 - x * x - y * y))
    shadow = 0.5 * (1 - np.clip(0.25 - 0.36 * x - 0.46 * y + 0.72 * z, 0, 1))
    shine = 0.55 * np.clip(1 - ((x + 0.33) ** 2 + (y + 0.4) ** 2) / 0.42, 0, 1) ** 3
    cover = 1 - (1 - shadow) * (1 - shine)
    white = 255 * shine / np.maximum(cover, 1e-6)
    inside = (x * x + y * y <= 1) | (not cut)
    layers = np.dstack([white, white, white, cover * opacity * inside])
    return Image.fromarray(np.rint(layers).astype(np.uint8))


@functools.lru_cache(maxsize=16)
def glow(size: int) -> Image.Image:
    x, y = across_disc(size)
    return Image.fromarray((255 * np.clip(1 - np.hypot(x, y), 0, 1) ** 2).astype(np.uint8))
