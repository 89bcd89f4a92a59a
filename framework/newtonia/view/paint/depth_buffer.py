"""The depth buffer of the painter that needs no display: which pixels of a shape can be seen."""

import numpy as np
from PIL import Image, ImageDraw

from newtonia.core.jit import Floats, Table
from newtonia.view.paint.depth import nearness_at
from newtonia.view.paint.shapes import Lines

Box = tuple[int, int, int, int]

STRIDE = 1.0  # sheet pixels between the places at which a line is tested


class DepthBuffer:
    def __init__(self, size: tuple[int, int], scale: float) -> None:
        self.scale = scale
        self.nearest = np.zeros(size[::-1], np.float32)

    def box_around(self, points: Table, margin: float) -> Box | None:
        """In the image's pixels; or None if it is out of view."""
        ends = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin + 1]) * self.scale
        left, top, right, bottom = (
            np.clip(ends, 0, self.nearest.shape[::-1]).astype(int).ravel().tolist()
        )
        return (left, top, right, bottom) if left < right and top < bottom else None

    def grid(self, box: Box) -> tuple[Table, Table]:
        x = np.arange(box[0], box[2])
        y = np.arange(box[1], box[3])
        return (x[None] + 0.5) / self.scale, (y[:, None] + 0.5) / self.scale

    def test(self, box: Box, nearness: Table, covered: Table, hides: bool) -> Image.Image:
        """A mask of what is in front."""
        nearest = self.nearest[box[1] : box[3], box[0] : box[2]]
        nearness = nearness.astype(np.float32)
        seen = nearness >= nearest
        if hides:
            np.copyto(nearest, nearness, where=seen & covered.astype(bool))
        return Image.fromarray(seen)

    def of_polygon(self, box: Box, corners: Table, depth: Floats, hides: bool) -> Image.Image:
        x, y = self.grid(box)
        cover = Image.new("L", (box[2] - box[0], box[3] - box[1]))
        ImageDraw.Draw(cover).polygon((corners * self.scale - box[:2]).ravel().tolist(), 1)
        own = nearness_at(depth, corners)  # seen edge on, its plane is far off at its border
        nearness = np.clip(depth[0] * x + (depth[1] * y + depth[2]), own.min(), own.max())
        return self.test(box, nearness, np.asarray(cover), hides)

    def of_ball(
        self, box: Box, center: Floats, radius: float, depth: Floats, hides: bool
    ) -> Image.Image:
        x, y = self.grid(box)
        square = radius**2 - (x - center[0]) ** 2 - (y - center[1]) ** 2
        return self.test(
            box, depth[2] + depth[3] * np.sqrt(np.maximum(square, 0)), square > 0, hides
        )

    def visible(self, lines: Lines, depths: Table) -> Lines:
        """The stretches of these lines that nothing hides."""
        span = lines.ends - lines.starts
        counts = np.maximum(1, np.ceil(np.hypot(*span.T) / STRIDE)).astype(int)
        own = np.repeat(np.arange(len(counts)), counts)
        step = np.arange(len(own)) - (counts.cumsum() - counts)[own]
        points = lines.starts[own] + span[own] * ((step + 0.5) / counts[own])[:, None]
        nearness = nearness_at(depths[own], points)
        seen = np.zeros(len(own), bool)
        for shift in ((-1, 0), (1, 0), (0, -1), (0, 1)):  # an edge shows if either side of it does
            x, y = (
                np.clip(points * self.scale + shift, 0, np.subtract(self.nearest.shape[::-1], 1))
                .astype(int)
                .T
            )
            seen |= nearness >= self.nearest[y, x]
        first = np.flatnonzero(seen & ((step == 0) | ~np.roll(seen, 1)))
        last = np.flatnonzero(seen & ((step == counts[own] - 1) | ~np.roll(seen, -1)))
        rows = own[first]
        stride = (span / counts[:, None])[own[first]]
        starts = points[first] - stride / 2
        ends = points[last] + stride / 2
        return Lines(starts, ends, lines.widths[rows], lines.colors[rows])
