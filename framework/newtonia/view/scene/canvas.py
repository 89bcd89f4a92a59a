"""`Canvas`: the drawing commands that a user's system gets in its `draw(self, canvas)`."""

from typing import Any

import numpy as np

from newtonia.components.looks import Rgba
from newtonia.components.looks import color as any_color
from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Table
from newtonia.view.camera import NEAREST
from newtonia.view.paint.clipping import clip_lines
from newtonia.view.paint.shapes import Finish, Text
from newtonia.view.scene.arrows import draw_arrows
from newtonia.view.scene.arrows import label as label_arrow
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.ground import rectangles, visible_region
from newtonia.view.scene.images import image_of
from newtonia.view.theme import as_rgba
from newtonia.view.widgets import interval
from newtonia.view.widgets import region as any_region

ANGLES = np.linspace(0, 2 * np.pi, 181)
BARB_SHARE = 0.3  # of an arrow in a field
LONGEST_BARB = 9  # in pixels
WIDEST = 200  # pixels, for lines and letters


class Canvas:
    """Places are in the world's coordinates, (x, y) or (x, y, z). Widths are in pixels.

    A color is whatever `Color` takes, or None for the theme's ink.
    """

    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    @property
    def region(self) -> tuple[float, float, float, float]:
        """What is in view and between the walls: (left, right, bottom, top)."""
        room = np.repeat(self._frame.arrays.walls[:, :2], 2, axis=1)
        left, right, bottom, top = np.clip(visible_region(self._frame), *room).tolist()
        return left, right, bottom, top

    def circle(
        self,
        center: Any,
        radius: float,
        color: Any = None,
        opacity: float = 1.0,
        *,
        filled: bool = True,
        width: float = 2.0,
    ) -> None:
        frame = self._frame
        middle = np.array([checks.vector(center, "A circle's center")])
        radius = checks.not_negative(radius, "A circle's radius")
        camera = frame.camera
        if filled:
            seen = camera.look(middle)
            radii = np.full(1, radius * camera.scale) * camera.magnification(seen)
            frame.layer.balls(camera.flatten(seen), radii, self._ink(color, opacity), Finish.FLAT)
        else:
            rim = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
            self.line(middle + radius * rim, color, opacity, width=width)

    def line(
        self,
        points: Any,
        color: Any = None,
        opacity: float = 1.0,
        *,
        width: float = 2.0,
        dashed: bool = False,
    ) -> None:
        ink = self._frame.theme.stroke(self._ink(color, opacity))
        self._frame.layer.path(places(points, "A line"), ink, pixels(width, "width"), dashed)

    def polygon(self, points: Any, color: Any = None, opacity: float = 1.0) -> None:
        corners = places(points, "A polygon")
        ink = self._ink(color, opacity)
        if len(corners) > 2:
            edge = ink if ink[3] == 1 else None
            self._frame.layer.polygons(corners[None], ink, edge, convex=False)

    def arrow(
        self,
        start: Any,
        vector: Any,
        color: Any = None,
        opacity: float = 1.0,
        *,
        label: str = "",
        width: float = 3.0,
    ) -> None:
        frame = self._frame
        tail = np.array([checks.vector(start, "An arrow's start")])
        tip = tail + checks.vector(vector, "An arrow's vector")
        ink = frame.theme.stroke(self._ink(color, opacity))
        flat = frame.camera.project(tail), frame.camera.project(tip)
        tails, tips, _ = clip_lines(*flat, frame.layer.limits)
        if len(tails) and not self._is_behind(tail[0]):
            spans = (tips - tails)[:, :2]
            tails = tails[:, :2]
            draw_arrows(frame.sheet, tails, spans, ink, pixels(width, "width"))
            if label:
                label_arrow(frame, label, str(label), tails[0], spans[0], ink)

    def arrows(
        self,
        points: Any,
        vectors: Any,
        color: Any = None,
        opacity: float = 1.0,
        *,
        width: float = 1.5,
    ) -> None:
        """From each point, by its vector. One that is not finite is left out."""
        frame = self._frame
        camera = self._frame.camera
        tails = field_rows(points, "points")
        spans = field_rows(vectors, "vectors")
        if len(spans) not in (1, len(tails)):
            raise SceneError(
                f"Arrows need a vector for each point, not {len(spans)} for {len(tails)}."
            )
        spans = np.broadcast_to(spans, tails.shape)
        shown = np.isfinite(np.hstack([tails, spans])).all(axis=1) & spans.any(axis=1)
        tails = tails[shown]
        spans = spans[shown]
        lengths = np.linalg.norm(spans, axis=1, keepdims=True) * camera.scale
        back = spans * LONGEST_BARB / np.maximum(lengths, LONGEST_BARB / BARB_SHARE)
        tips = tails + spans
        aside = np.cross(back, camera.axes[2]) / 2
        starts = np.vstack([tails, tips - back + aside, tips - back - aside])
        ink = frame.theme.stroke(self._ink(color, opacity))
        frame.layer.lines(starts, np.tile(tips, (3, 1)), ink, pixels(width, "width"))

    def image(
        self,
        values: Any,
        region: Any,
        opacity: float = 1.0,
        *,
        limits: tuple[float, float] | None = None,
        label: str = "",
    ) -> None:
        """A heat map or a picture that fills (left, right, bottom, top).

        A table of numbers has its first row at the bottom, as from `np.meshgrid(xs, ys)`. Its
        colors span `limits`, or else its numbers, and a `label` gives it a color bar. A picture is
        a file's name, or a table of (r, g, b) or (r, g, b, opacity) with its first row at the top.
        """
        frame = self._frame
        edges = any_region(region, "An image's region")
        limits = None if limits is None else interval(limits, "An image's limits")
        bitmap, scale = image_of(values, limits, frame.theme)
        corners = rectangles(np.reshape(edges[:4], (1, 2, 2)).transpose(0, 2, 1))
        frame.layer.pictures(corners, bitmap, checks.fraction(opacity, "An image's opacity"))
        if scale and label:
            frame.color_scales.append(scale._replace(title=str(label)))

    def text(
        self, point: Any, text: object, color: Any = None, opacity: float = 1.0, *, size: float = 15
    ) -> None:
        frame = self._frame
        place = np.array(checks.vector(point, "A text's point"))
        x, y, _ = frame.camera.project(place).tolist()
        ink = frame.theme.stroke(self._ink(color, opacity))
        if not self._is_behind(place):
            size = max(1.0, pixels(size, "size"))
            frame.labels.add(Text(x, y, str(text), ink, size, "center", False))

    def _is_behind(self, point: Table) -> bool:
        camera = self._frame.camera
        return camera.three_d and bool(camera.look(point)[2] >= NEAREST)

    def _ink(self, color: Any, opacity: float) -> Rgba:
        parts = self._frame.theme.ink if color is None else any_color(color, "A shape's color")
        return as_rgba((*parts[:3], parts[3] * checks.fraction(opacity, "A shape's opacity")))


def pixels(value: Any, name: str) -> float:
    if (result := checks.positive(value, f"A shape's {name}")) > WIDEST:
        raise SceneError(f"A shape's {name} is in pixels, and at most {WIDEST}, not {value}.")
    return result


def field_rows(given: Any, name: str) -> Table:
    """(N, 3), from a list or a grid of (x, y) or (x, y, z)."""
    try:
        table = np.asarray(given, float)
    except (TypeError, ValueError):
        table = np.zeros(())
    if not table.size:
        return np.zeros((0, 3))
    if table.shape[-1:] not in ((2,), (3,)):
        raise SceneError(
            f"The {name} of arrows must be rows of (x, y) or (x, y, z). "
            "From two grids, make them with np.dstack([x, y])."
        )
    return np.pad(table.reshape(-1, table.shape[-1]), ((0, 0), (0, 3 - table.shape[-1])))


def places(points: Any, shape: str) -> Table:
    if not np.iterable(points):
        raise SceneError(f"{shape} takes a list of points, not {points!r}.")
    table = points if isinstance(points, np.ndarray) else np.zeros(0)
    if table.shape[1:] in ((2,), (3,)) and table.dtype.kind in "fi" and np.isfinite(table).all():
        return np.pad(table.astype(float), ((0, 0), (0, 3 - np.size(table, 1))))
    label = f"{shape.lower()}'s point"
    return np.reshape([checks.vector(point, label) for point in points], (-1, 3))
