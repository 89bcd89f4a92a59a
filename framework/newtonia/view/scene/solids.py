"""Drawing boxes and ellipsoids in 3D, as shaded faces."""

import numpy as np

from newtonia.components.shapes import Box
from newtonia.core.jit import Ints, Table
from newtonia.view.camera import EYE_DISTANCE
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import BLACK, WHITE, mixed

LIGHT = np.array([-0.39, 0.5, 0.77])  # from the upper left, as for balls
PLATE_THICKNESS = 0.02  # of the shorter side, for a Box with no depth


def cube() -> Table:
    """Six faces, each anticlockwise from outside, in opposite pairs."""
    top = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) / 2
    return np.array([np.roll(face, k, axis=1) for k in range(3) for face in (top, -top[::-1])])


def globe(gores: int) -> tuple[Table, Table]:
    """The faces of a unit sphere about z, and how much each is paled to make stripes."""
    around, down = np.linspace(0, 2 * np.pi, gores + 1), np.linspace(0, np.pi, gores // 2 + 1)
    around, down = np.meshgrid(around, down)
    grid = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    return faces.reshape(-1, 4, 3), np.tile(np.repeat([0.0, 0.5] * 4, gores // 8), gores // 2)


CUBE, CUBE_PALING = cube(), np.repeat([0.0, 0.25, 0.5], 2)
FINE_GLOBE, COARSE_GLOBE = globe(48), globe(8)


def draw_boxes(frame: Frame, rows: Ints) -> None:
    sides = frame.arrays.values(Box)[rows]
    thin = PLATE_THICKNESS * sides[:, :2].min(axis=1, keepdims=True)
    sides = np.where(np.isnan(sides), thin, sides)
    draw_faces(frame, rows, CUBE * sides[:, None, None], CUBE_PALING, outlined=True)


def draw_ellipsoids(frame: Frame, rows: Ints) -> None:
    faces, paling = FINE_GLOBE if len(rows) <= 6 else COARSE_GLOBE
    draw_faces(frame, rows, faces @ frame.arrays.ellipsoids(rows)[:, None], paling, outlined=False)


def draw_faces(frame: Frame, rows: Ints, faces: Table, paling: Table, outlined: bool) -> None:
    """`faces` is (bodies, faces, 4, 3), in each body's frame. Only the near side is drawn."""
    camera = frame.camera
    corners = frame.arrays.placed_points(rows, faces.reshape(len(rows), -1, 3)).reshape(-1, 4, 3)
    seen = camera.look(corners)
    normals = np.cross(seen[:, 2] - seen[:, 0], seen[:, 3] - seen[:, 1])
    to_eye = (0, 0, EYE_DISTANCE) - seen[:, 0] if camera.three_d else (0, 0, 1)
    near = np.flatnonzero((normals * to_eye).sum(axis=1) > 0)
    lit = normals[near] @ LIGHT / np.linalg.norm(normals[near], axis=1)
    body, face = np.divmod(near, len(paling))
    own = frame.colors[rows[body]]
    fills = mixed(mixed(own, WHITE, paling[face]), BLACK, 0.45 * (1 - np.clip(0.15 + lit, 0, 1)))
    edges = mixed(own, BLACK, 0.6) if outlined else fills
    # A face is sorted by its body's centre, which keeps one body's faces together.
    frame.layer.polygons(
        corners[near], fills, edges, 1.5 if outlined else 1, nearness=frame.flat[rows[body], 2]
    )
