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
from newtonia.view.scene.ground import visible_region
from newtonia.view.theme import as_rgba

ANGLES = np.linspace(0, 2 * np.pi, 181)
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
        frame, middle = self._frame, np.array([checks.vector(center, "A circle's center")])
        radius, camera = checks.not_negative(radius, "A circle's radius"), frame.camera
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
        corners, ink = places(points, "A polygon"), self._ink(color, opacity)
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
        frame, tail = self._frame, np.array([checks.vector(start, "An arrow's start")])
        tip = tail + checks.vector(vector, "An arrow's vector")
        ink = frame.theme.stroke(self._ink(color, opacity))
        flat = frame.camera.project(tail), frame.camera.project(tip)
        tails, tips, _ = clip_lines(*flat, frame.layer.limits)
        if len(tails) and not self._is_behind(tail[0]):
            tails, spans = tails[:, :2], (tips - tails)[:, :2]
            draw_arrows(frame.sheet, tails, spans, ink, pixels(width, "width"))
            if label:
                label_arrow(frame, label, str(label), tails[0], spans[0], ink)

    def text(
        self, point: Any, text: object, color: Any = None, opacity: float = 1.0, *, size: float = 15
    ) -> None:
        frame, place = self._frame, np.array(checks.vector(point, "A text's point"))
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


def places(points: Any, shape: str) -> Table:
    if not np.iterable(points):
        raise SceneError(f"{shape} takes a list of points, not {points!r}.")
    table = points if isinstance(points, np.ndarray) else np.zeros(0)
    if table.shape[1:] in ((2,), (3,)) and table.dtype.kind in "fi" and np.isfinite(table).all():
        return np.pad(table.astype(float), ((0, 0), (0, 3 - np.size(table, 1))))
    label = f"{shape.lower()}'s point"
    return np.reshape([checks.vector(point, label) for point in points], (-1, 3))
