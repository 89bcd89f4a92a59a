"""`Camera`: projecting world coordinates to pixels, and back."""

import copy
import math

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.view.paint.shapes import Rect
from newtonia.view.reference_frame import AT_REST
from newtonia.view.tolerances import FARTHEST_PIXEL, SCALES

EYE_DISTANCE = 1700.0  # pixels from the eye to the point looked at, in 3D
NEAREST = 0.9 * EYE_DISTANCE  # what comes further towards the eye than this is cut off


class Camera:
    """Puts `center` in the middle of the `stage`, at `scale` pixels to the unit of length.

    The centre is subtracted first, in float64, so the picture is steady far from the origin.
    """

    def __init__(self) -> None:
        self.center: Floats = np.zeros(3)
        self.scale = 1.0
        self.stage = Rect(0, 0, 1, 1)
        self.three_d = False
        self.upward = 1  # the world's axis that points up the screen in 3D
        self.yaw = self.pitch = 0.0
        self.reference = AT_REST  # the frame that carries it

    @property
    def axes(self) -> Table:
        """The screen's right, up and outward directions, as rows, in the world."""
        return self.own_axes @ self.reference.axes.T if self.reference.ids else self.own_axes

    @property
    def own_axes(self) -> Table:
        """The same in its reference frame."""
        if not self.three_d:
            return np.eye(3)
        right, up, out = np.eye(3) if self.upward == 1 else ((1, 0, 0), (0, 0, 1), (0, -1, 0))
        cy, sy, cp, sp = (f(a) for a in (self.yaw, self.pitch) for f in (math.cos, math.sin))
        turn = np.array([[cy, 0, -sy], [-sp * sy, cp, -sp * cy], [cp * sy, sp, cp * cy]])
        return np.array(turn @ np.array([right, up, out]), float)

    def in_own_frame(self) -> "Camera":
        """The same view, for points that are given in its reference frame."""
        twin = copy.copy(self)
        twin.center = self.reference.from_world(self.center)
        twin.reference = AT_REST
        return twin

    def look(self, points: Table) -> Table:
        """Points in pixels right of, above and in front of the centre, before perspective."""
        seen = (points - self.center) * self.scale
        return seen @ self.axes.T if self.three_d or self.reference.ids else seen

    def magnification(self, seen: Table) -> Floats | float:
        if not self.three_d:
            return 1.0
        return EYE_DISTANCE / (EYE_DISTANCE - np.minimum(seen[..., 2], NEAREST))

    def flatten(self, seen: Table) -> Table:
        """The sheet's x and y, and the nearness, for what `look` gave."""
        x, y = self.stage.middle
        times = self.magnification(seen)
        flat = np.empty_like(seen)
        flat[..., 0] = x + seen[..., 0] * times
        flat[..., 1] = y - seen[..., 1] * times
        flat[..., 2] = seen[..., 2]
        return flat

    def project(self, points: Table) -> Table:
        return self.flatten(self.look(points))

    def point_at(self, x: float, y: float, level_with: Floats | None = None) -> Floats:
        """The world's point under a pixel, as far from the eye as the centre or another point."""
        seen = np.zeros(3) if level_with is None else self.look(level_with)
        middle_x, middle_y = self.stage.middle
        times = self.magnification(seen)
        seen[:2] = (x - middle_x) / times, (middle_y - y) / times
        point: Floats = self.center + seen @ self.axes / self.scale
        return point

    def zoom(self, factor: float, about: tuple[float, float]) -> None:
        """The point under the pixel `about` stays there."""
        pinned = self.point_at(*about)
        finest = FARTHEST_PIXEL / max(float(np.abs(pinned).max()), 1 / SCALES[1])
        self.scale = max(SCALES[0], min(self.scale * factor, finest))
        self.center = self.center + (pinned - self.point_at(*about))

    def pan(self, right: float, down: float) -> None:
        self.center = self.center - np.array([right, -down, 0]) @ self.axes / self.scale

    def turn(self, right: float, down: float) -> None:
        self.yaw -= right / 200
        self.pitch = min(math.pi / 2, max(-math.pi / 2, self.pitch + down / 200))
