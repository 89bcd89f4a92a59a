"""Moving the camera: it frames the scene or follows a body, until the user pans or zooms."""

import copy
import itertools
import math

import numpy as np

from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table
from newtonia.view.camera import Camera
from newtonia.view.framing import bounds, opening_box, present_box
from newtonia.view.paint.shapes import Rect
from newtonia.view.reference_frame import ReferenceFrame
from newtonia.view.scene.world_arrays import WorldArrays

MARGIN = 24  # pixels between the framed box and the edge of the stage
FLOOR_ROOM = 12.0  # pixels more under a floor, for the scale bar
HEADROOM = 0.2  # of the box's size, added on a side where the scene has outgrown it
EASING_SECONDS = 0.12
LEAST_STAGE = 380  # pixels; a panel that would leave less lies over the scene instead
FOLLOWING_ROOM = 80  # pixels kept between a panel and the followed body


class CameraControl:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.region: tuple[float, ...] | None = None
        self.box: Table | None = None  # that is kept in view, in the camera's reference frame
        self.followed: Entity | None = None
        self.anchor: Floats | None = None  # where the followed body was in the last frame
        self.centring = self.fitting = True  # the viewer has not panned; has not zoomed
        self.home_scale = 1.0
        self.home_axes = camera.own_axes
        self.footroom = 0.0  # pixels kept free under the scene, for the arrows of weight
        self.still = False  # while a body is dragged, the scene must not slide under the pointer

    def go_home(self) -> None:
        self.box = None
        self.centring = True
        self.fitting = True

    def follow(self, body: Entity | None) -> None:
        """Letting go leaves the camera where it is."""
        if body is not None:
            self.centring = True
        elif self.followed is not None:
            self.centring = self.fitting = False
        self.followed = body
        self.anchor = None

    def zoom(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """About a pixel; but a followed body stays where it is."""
        camera = self.camera
        pinned = self.anchor
        if pinned is not None:
            x, y, _ = camera.project(pinned)
            about = camera.stage.middle if self.centring else (x, y)
        self.centring &= about is None or pinned is not None
        self.fitting = False
        camera.zoom(factor, about or camera.stage.middle)

    def pan(self, right: float, down: float) -> None:
        self.centring = self.fitting = False
        self.camera.pan(right, down)

    def hold(self) -> None:
        """The picture stays as it is, unless it rides on a body."""
        if self.followed is None:
            self.centring = self.fitting = False

    def set_stage(self, stage: Rect, panel: Rect | None, seconds: float) -> None:
        """A followed body, or a scene that frames itself, steps aside for a panel at the left."""
        camera = self.camera
        left = self.camera.stage.left
        following = self.followed is not None
        if self.centring and (self.fitting or following) and not self.still:
            camera.stage = stage
            wanted = panel.right if panel and self.would_hide(panel) else 0.0
            left = wanted + (left - wanted) * math.exp(-seconds / EASING_SECONDS)
            left = wanted if abs(left - wanted) < 0.5 else left
        elif left and not panel:  # the picture stays where the user has put it
            camera.pan(left / 2, 0)
            left = 0.0
        least = MARGIN if following else LEAST_STAGE
        camera.stage = stage._replace(left=min(left, max(0.0, stage.right - least)))

    def would_hide(self, panel: Rect) -> bool:
        stage = self.camera.stage
        if self.followed is not None:
            return stage.middle[0] < panel.right + FOLLOWING_ROOM
        if self.box is None or stage.right - panel.right < LEAST_STAGE:
            return False
        width, height = np.ptp(self.box, axis=0)[:2]
        narrow = width * (stage.height - 2 * MARGIN) < height * (stage.width - 2 * panel.right)
        return not narrow

    def face(self, arrays: WorldArrays, three_d: bool) -> None:
        """Choose 2D or 3D. Orbits and tables are seen from above, and all else from the side."""
        camera = self.camera
        field = np.abs(arrays.field)
        camera.three_d = three_d
        camera.upward = 2 if field[2] > field[1] or (arrays.G and not field.any()) else 1
        camera.yaw, camera.pitch = (0.0, 0.9) if arrays.G else (0.45, 0.35)
        if is_table(arrays, camera.upward):
            camera.yaw = 0.15
            camera.pitch = 0.85
        if len(camera.reference.ids) == 2:
            camera.yaw = 0.0  # so that the two are level
        self.home_axes = camera.own_axes

    def ride(self, reference: ReferenceFrame, arrays: WorldArrays) -> None:
        """Move with the reference frame. A new one is framed afresh."""
        camera = self.camera
        before = self.camera.reference
        camera.reference = reference
        if reference.ids != before.ids:
            self.face(arrays, camera.three_d)
            self.go_home()
            return
        camera.center = reference.to_world(before.from_world(camera.center))
        if self.anchor is not None:
            self.anchor = reference.to_world(before.from_world(self.anchor))

    def update(self, arrays: WorldArrays, seconds: float) -> None:
        """Move as far as `seconds` of easing take it. With infinity, it arrives."""
        camera = self.camera
        row = arrays.row_of(self.followed)
        if self.followed is not None and row is None:
            self.follow(None)
        seen = seen_from(camera.reference, arrays)
        if self.box is None:
            self.box = self.first_box(arrays)
        elif self.region is None and self.fitting and row is None and not self.still:
            self.make_room(seen, self.box)
        self.home_scale = self.fitting_scale(seen, self.box)
        target = camera.reference.to_world(self.home_center(seen, self.box))
        if row is not None:
            target = arrays.position[row].copy()
            if self.anchor is not None:
                camera.center = target + (camera.center - self.anchor)
            self.anchor = target
        left = math.exp(-seconds / EASING_SECONDS)
        if self.centring:
            offset = (camera.center - target) * left
            camera.center = target + offset * (np.abs(offset).max() * camera.scale > 0.05)
        if self.fitting:
            ratio = (camera.scale / self.home_scale) ** left
            camera.scale = self.home_scale * (ratio if abs(ratio - 1) > 1e-4 else 1)

    def first_box(self, arrays: WorldArrays) -> Table:
        """The region, as far as that is given, and else what the scene needs."""
        box = bounds(self.camera.reference.from_world(corners_of(opening_box(arrays))))
        edges = np.reshape(self.region or (), (-1, 2)).T
        box[:, : edges.shape[1]] = edges
        return box

    def make_room(self, arrays: WorldArrays, box: Table) -> None:
        if np.isfinite(arrays.room[:, : 2 + self.camera.three_d]).all():
            return
        if not len(needed := present_box(arrays)):
            return
        shown = box
        if not self.camera.three_d:
            stage = self.camera.stage.grown(-MARGIN / 2)
            half = np.array([stage.width, stage.height, np.inf]) / 2 / self.home_scale
            shown = self.home_center(arrays, box) + np.array([-half, half])
        outgrown = np.array([needed[0] < shown[0], needed[1] > shown[1]])
        if outgrown.any():
            extra = HEADROOM * np.ptp(bounds(box, needed), axis=0)
            wider = np.clip(needed + np.array([-extra, extra]), *arrays.room)
            self.box = bounds(box, np.where(outgrown, wider, box))

    def home_center(self, arrays: WorldArrays, box: Table) -> Floats:
        """Height that is to spare goes to the sky, not to the ground."""
        center: Floats = box.mean(axis=0)
        floor, ceiling = arrays.walls[:, 1]
        center[1] -= self.room_below(arrays) / 2 / self.home_scale
        if box[0, 1] <= floor and math.isinf(ceiling) and not self.camera.three_d:
            depth = max(2.5 * MARGIN, MARGIN + self.footroom)
            half = (self.camera.stage.height / 2 - depth) / self.home_scale
            center[1] = max(center[1], box[0, 1] + half)
        return center

    def room_below(self, arrays: WorldArrays) -> float:
        if self.camera.three_d:
            return 0.0
        floor = FLOOR_ROOM if np.isfinite(arrays.walls[0, 1]) else 0.0
        return max(floor, self.footroom if arrays.field[1] < 0 else 0.0)

    def fitting_scale(self, arrays: WorldArrays, box: Table) -> float:
        stage = self.camera.stage
        size = box[1] - box[0]
        if self.camera.three_d and arrays.G:  # a disc, seen from any side
            size = np.array([1.1, 0.95]) * size.max()
        elif self.camera.three_d:
            size = np.ptp(corners_of(box) @ self.home_axes.T, axis=0)
            size *= 1.12 if np.isfinite(arrays.room).sum() > 1 else 0.85
        room = np.maximum(
            np.array([stage.width, stage.height - self.room_below(arrays)]) - 2 * MARGIN, 20
        )
        return 1 / (float((size[:2] / room).max()) or 0.01)


def corners_of(box: Table) -> Table:
    return np.array(list(itertools.product(*box.T)))


def seen_from(reference: ReferenceFrame, arrays: WorldArrays) -> WorldArrays:
    """For framing. Where the axes turn, no wall or weight stays on one side."""
    if not reference.ids:
        return arrays
    seen = copy.copy(arrays)
    seen.position = reference.from_world(arrays.position)
    seen.field = np.zeros(3)
    seen.walls = seen.room = np.outer((-np.inf, np.inf), np.ones(3))
    return seen


def is_table(arrays: WorldArrays, upward: int) -> bool:
    """Walls all round and none on top, with the bodies in a thin layer."""
    sides = np.ptp(arrays.walls, axis=0)
    across = np.delete(sides, upward)
    heights = arrays.position[arrays.rows, upward]
    thin = len(heights) > 1 and np.ptp(heights) < across.min() / 10
    return bool(thin and np.isfinite(across).all() and np.isinf(sides[upward]))
