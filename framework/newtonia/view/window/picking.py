"""Finding the body or the link under the pointer, in the frame that was last drawn."""

from itertools import pairwise

import numpy as np

from newtonia.components.links import Link, path_of
from newtonia.components.shapes import Box
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags, Floats, Table
from newtonia.core.world.access import simulation_of
from newtonia.view.camera import NEAREST
from newtonia.view.scene.extents import outline_on_sheet
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.naming import link_of
from newtonia.view.view import View

# Pixels around a body, a line, a body's centre.
EDGE_REACH = 2
LINE_REACH = 8
CLICK_REACH = 20
# That are tried.
MOST_OUTLINES = 50
MOST_LINKS = 5000


def current_frame(view: View) -> Frame | None:
    """None if the world has been rewound, or bodies have come or gone, since it was drawn."""
    frame = view.frame
    store = simulation_of(view.world).store
    same = frame and frame.arrays.store is store and frame.arrays.version == store.version
    return frame if same else None


def distances(point: Floats, starts: Table, ends: Table) -> Floats:
    """From a point to each straight piece."""
    spans = ends - starts
    shares = ((point - starts) * spans).sum(axis=1) / np.maximum((spans**2).sum(axis=1), 1e-9)
    nearest = starts + np.clip(shares, 0, 1)[:, None] * spans
    return np.asarray(np.hypot(*(nearest - point).T), float)


def is_on(point: Floats, outline: Table, filled: bool) -> bool:
    """Near its edge, or inside it by the winding number."""
    path = np.vstack([outline, outline[:1]]) if filled else outline
    turns = (path - point) @ (1, 1j)
    inside = filled and abs(np.angle(turns[1:] * turns[:-1].conj()).sum()) > np.pi
    return bool(inside or distances(point, path[:-1], path[1:]).min() <= LINE_REACH / 2)


def covered_by(frame: Frame, point: Floats, apart: Floats) -> Flags:
    arrays = frame.arrays
    filled = arrays.filled | arrays.has(Box)
    covered: Flags = apart <= frame.sizes + EDGE_REACH
    for row in np.flatnonzero(covered & arrays.shaped)[:MOST_OUTLINES].tolist():
        outline = outline_on_sheet(frame, row)
        covered[row] = (
            apart[row] <= 0.7 * frame.sizes[row]
            if outline is None
            else is_on(point, outline, filled[row])
        )
    return covered


def body_at(
    view: View, x: float, y: float, reach: float = 0.0, moving: bool = False
) -> Entity | None:
    """Of the bodies under the pointer or in reach, the one whose centre is nearest; of like ones,
    the heaviest."""
    if (frame := current_frame(view)) is None:
        return None
    arrays = frame.arrays
    apart = np.hypot(frame.flat[:, 0] - x, frame.flat[:, 1] - y)
    near = (apart <= reach) & (arrays.moves | ~arrays.shaped)  # a track's centre is nowhere on it
    near = (near | covered_by(frame, np.array([x, y]), apart)) & arrays.placed
    if frame.camera.three_d:
        near &= frame.flat[:, 2] < NEAREST
    if not near.any():
        return None
    near &= arrays.moves if (near & arrays.moves).any() and (moving or not reach) else True
    rows = np.flatnonzero(near & (apart <= apart[near].min() + 2))
    return arrays.store.entities.get(int(arrays.ids[rows[arrays.mass[rows].argmax()]]))


def link_path(view: View, entity: Entity) -> Table:
    """In pixels. It has no points if the entity is no link."""
    link = link_of(entity)
    return view.camera.project(np.reshape(path_of(link) if link else [], (-1, 3)))[:, :2]


def link_at(view: View, x: float, y: float, pins: bool) -> Entity | None:
    """With `pins`, only among the links that are a point, which lie over their bodies."""
    store = simulation_of(view.world).store
    point = np.array([x, y])
    best = None
    kinds = [kind for kind in list(store.columns) if issubclass(kind, Link)]
    links = [found for kind in kinds for found in store.query((kind,))][:MOST_LINKS]
    legs = [(entity, leg) for entity, link in links for leg in pairwise(path_of(link))]
    if legs:
        ends = view.camera.project(np.array([leg for _, leg in legs], float))[..., :2]
        apart = distances(point, ends[:, 0], ends[:, 1])
        if pins:
            apart[np.hypot(*(ends[:, 1] - ends[:, 0]).T) > 1] = np.inf
        best = legs[int(apart.argmin())][0] if apart.min() <= LINE_REACH - 2 * pins else None
    return best


def entity_at(view: View, x: float, y: float, pixel: float) -> Entity | None:
    """`pixel` is one of the window's pixels, in the sheet's."""
    body = body_at(view, x, y)
    frame = view.frame
    small = body and frame and frame.sizes[frame.arrays.store.row_of(body)] < 2 * LINE_REACH
    return (
        (None if small else link_at(view, x, y, pins=True))
        or body
        or link_at(view, x, y, pins=False)
        or body_at(view, x, y, CLICK_REACH * pixel)
    )


def point_at(view: View, x: float, y: float) -> Floats:
    """The world's point under a pixel. A scene that lies in a plane stays in it."""
    camera = view.camera
    frame = view.frame
    point = camera.point_at(x, y)
    if frame is None or frame.arrays.leaves_plane():
        return point
    depths = frame.arrays.position[frame.arrays.rows, 2]
    depth = float(depths[0]) if len(depths) else 0.0
    if camera.three_d:
        ray = camera.point_at(x, y, point + camera.axes[2] * 100 / camera.scale) - point
        point += ray * (depth - point[2]) / ray[2] if abs(ray[2]) * camera.scale > 5 else 0
    point[2] = depth
    return point
