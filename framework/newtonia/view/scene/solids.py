"""Drawing boxes, cylinders, capsules, polyhedra and ellipsoids in 3D, as shaded faces."""

from typing import Any

import numpy as np

from newtonia.components.shapes import Box, Capsule, Cylinder
from newtonia.core.jit import Ints, Table
from newtonia.core.numerics.convex_hull import convex_hull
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
    around = np.linspace(0, 2 * np.pi, gores + 1)
    down = np.linspace(0, np.pi, gores // 2 + 1)
    around, down = np.meshgrid(around, down)
    grid = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    return faces_of(grid), np.tile(np.repeat([0.0, 0.5] * 4, gores // 8), gores // 2)


def cylinder(count: int) -> tuple[Table, Table, Table]:
    """A cylinder of unit radius and height: its side, its ends, and a mark on each end."""
    angles = np.linspace(0, 2 * np.pi, count + 1)
    top = np.column_stack([np.cos(angles), np.sin(angles), np.full(count + 1, 0.5)])
    bottom = top * (1, 1, -1)
    over = (1, -1, -1)
    side = np.stack([bottom[:-1], bottom[1:], top[1:], top[:-1]], axis=1)
    return (
        side,
        np.array([top[:-1], top[:-1] * over]),
        np.array([[(0, 0, z), (0.9, 0, z)] for z in (0.5, -0.5)]),
    )


def pill(gores: int) -> tuple[Table, Table, Table]:
    """A capsule's faces on a unit sphere about x, the end that each corner goes to, and stripes."""
    half = np.linspace(0, np.pi / 2, gores // 4 + 1)
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, gores + 1), np.r_[half, half + np.pi / 2])
    ends = np.broadcast_to(np.repeat([0.5, -0.5], len(half))[:, None], down.shape)
    grid = np.dstack([np.cos(down), np.sin(down) * np.cos(around), np.sin(down) * np.sin(around)])
    shifts = faces_of(ends[..., None] * (1, 0, 0))
    return faces_of(grid), shifts, np.tile(np.repeat([0.0, 0.2] * 2, gores // 4), len(down) - 1)


def faces_of(grid: Table) -> Table:
    faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    return faces.reshape(-1, 4, 3)


SIDE, ENDS, SPOKES = cylinder(40)
SIDE_PALING = np.tile(np.repeat([0.0, 0.2], 10), 2)
CUBE = cube()
CUBE_PALING = np.repeat([0.0, 0.25, 0.5], 2)
FINE_GLOBE = globe(48)
COARSE_GLOBE = globe(8)
FINE_PILL = pill(32)
COARSE_PILL = pill(8)


def draw_boxes(frame: Frame, rows: Ints) -> None:
    sides = frame.arrays.values(Box)[rows]
    thin = PLATE_THICKNESS * sides[:, :2].min(axis=1, keepdims=True)
    sides = np.where(np.isnan(sides), thin, sides)
    draw_faces(frame, rows, CUBE * sides[:, None, None], CUBE_PALING, outlined=True)


def draw_cylinders(frame: Frame, rows: Ints) -> None:
    radius, height = frame.arrays.values(Cylinder)[rows].T
    sizes = np.column_stack([radius, radius, np.maximum(height, PLATE_THICKNESS * radius)])[
        :, None, None
    ]
    draw_faces(frame, rows, SIDE * sizes, SIDE_PALING, outlined=False)
    near = draw_faces(frame, rows, ENDS * sizes, np.array([0.35, 0.1]), outlined=True)
    spokes = frame.arrays.placed_points(rows, (SPOKES * sizes).reshape(-1, 4, 3)).reshape(-1, 2, 3)[
        near
    ]
    frame.layer.lines(
        spokes[:, 0], spokes[:, 1], mixed(frame.colors[rows[near // 2]], BLACK, 0.6), 1.5
    )


def draw_capsules(frame: Frame, rows: Ints) -> None:
    faces, shifts, paling = FINE_PILL if len(rows) <= 6 else COARSE_PILL
    length, radius = frame.arrays.values(Capsule)[rows].T[..., None, None, None]
    draw_faces(frame, rows, radius * faces + length * shifts, paling, outlined=False)


def draw_polyhedra(frame: Frame, rows: Ints, vertices: Any) -> None:
    points, loops, _ = convex_hull(vertices)
    for count in sorted(set(map(len, loops))):
        faces = points[[loop for loop in loops if len(loop) == count]]
        paling = np.resize([0.0, 0.15, 0.3], len(faces))
        draw_faces(
            frame, rows, np.broadcast_to(faces, (len(rows), *faces.shape)), paling, outlined=True
        )


def draw_ellipsoids(frame: Frame, rows: Ints) -> None:
    faces, paling = FINE_GLOBE if len(rows) <= 6 else COARSE_GLOBE
    draw_faces(frame, rows, faces @ frame.arrays.ellipsoids(rows)[:, None], paling, outlined=False)


def draw_faces(frame: Frame, rows: Ints, faces: Table, paling: Table, outlined: bool) -> Ints:
    """`faces` is (bodies, faces, corners, 3), in each body's frame. Gives those on the near side,
    which alone are drawn."""
    camera = frame.camera
    count = faces.shape[2]
    corners = frame.arrays.placed_points(rows, faces.reshape(len(rows), -1, 3)).reshape(
        -1, count, 3
    )
    seen = camera.look(corners)
    normals = np.cross(seen[:, count // 2] - seen[:, 0], seen[:, -1] - seen[:, count // 4])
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
    return near
