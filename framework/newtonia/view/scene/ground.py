"""Drawing the background: the grid, the walls, and in 3D the floor with its shadows."""

import itertools

import numpy as np

from newtonia.core.jit import Table
from newtonia.view.number_format import ticks
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Text
from newtonia.view.scene.bodies import CIRCLE
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.grid import GRID_PIXELS, draw_grid, grid_step
from newtonia.view.theme import BLACK, mixed

MOST_SHADOWS = 300
EDGE_DASHES = 40


def visible_region(frame: Frame) -> tuple[float, float, float, float]:
    """Left, right, bottom and top in the world's x and y; in 3D, of a square around the centre."""
    camera = frame.camera
    area = frame.sheet.area
    if camera.three_d:
        reach = np.array([1, 1, 0]) * camera.stage.height / camera.scale / 2
        low = camera.center - reach
        high = camera.center + reach
    else:
        corners = [camera.point_at(x, y) for x in area[::2] for y in area[1::2]]
        low = np.min(corners, axis=0)
        high = np.max(corners, axis=0)
    return float(low[0]), float(high[0]), float(low[1]), float(high[1])


def draw_ground(frame: Frame, grid: bool, framed: Table) -> None:
    """`framed` is the box that the camera keeps in view, in its reference frame."""
    if not frame.camera.three_d:
        if grid:
            draw_grid(frame)
        draw_walls(frame)
    elif np.isfinite(frame.arrays.walls).any():
        draw_floor(frame, grid, np.sort(frame.camera.reference.to_world(framed), axis=0))
    else:
        draw_floor(frame.in_own_frame(), grid, framed)
    draw_periodic_box(frame)


def draw_scale_bar(frame: Frame) -> None:
    step, _ = grid_step(frame)
    stage = frame.camera.stage
    sheet = frame.sheet
    text = frame.measures.length(GRID_PIXELS / frame.camera.scale)(step)
    right = stage.right - 24
    y = stage.bottom - 7
    left = right - step * frame.camera.scale
    sheet.path([(left, y - 6), (left, y), (right, y), (right, y - 6)], frame.theme.ink, 2)
    middle = min((left + right) / 2, right + 16 - text_width(text, 14) / 2)
    frame.labels.taken.append(Rect(left - 6, y - 8, right + 6, y + 2))
    frame.labels.add(Text(middle, y - 13, text, frame.theme.ink, 14, "center", False))


def draw_walls(frame: Frame) -> None:
    """Whatever is outside the room is solid."""
    if not np.isfinite(walls := frame.arrays.walls)[:, :2].any():
        return
    camera = frame.camera
    sheet = frame.sheet
    pixel = np.array([[-1], [1]]) / frame.camera.scale
    view = np.reshape(visible_region(frame), (2, 2)).T + 4 * pixel
    room = np.clip(walls[:, :2], *view)
    (left, bottom), (right, top) = room
    low, high = view
    solid = [
        (low, (left, high[1])),
        ((right, low[1]), high),
        ((left, top), (right, high[1])),
        ((left, low[1]), (right, bottom)),
    ]
    sheet.polygons(camera.project(rectangles(np.array(solid)))[..., :2], frame.theme.wall)
    if left < right and bottom < top:
        outline = camera.project(rectangles((room + 1.5 * pixel)[None]))[0, [0, 1, 2, 3, 0], :2]
        sheet.path(outline, frame.theme.wall_edge, 3)


def draw_periodic_box(frame: Frame) -> None:
    """Its edges are dashed, since bodies pass through them."""
    arrays = frame.arrays
    if not (wraps := np.isfinite(arrays.periods())).any():
        return
    camera = frame.camera
    axes = 2 + frame.camera.three_d
    reach = np.outer((-1, 1), np.arange(3) < axes) * frame.sheet.area.width / camera.scale
    sides = np.where(np.isfinite(arrays.room), arrays.room, camera.center + reach / (axes - 1) ** 2)
    corners = np.array(list(itertools.product(*sides.T)))
    for first, second in itertools.combinations(corners, 2):
        along = first != second
        if along.sum() == 1 and along[:axes].any() and (wraps & ~along)[:axes].any():
            points = np.linspace(first, second, 2 * EDGE_DASHES)
            frame.layer.lines(points[::2], points[1::2], frame.theme.wall_edge, 1.5)


def rectangles(boxes: Table) -> Table:
    """(N, 4, 3): the corners from the top left, of (N, 2, 2) bottom left and top right ones."""
    x = boxes[:, [0, 1, 1, 0], 0]
    y = boxes[:, [1, 1, 0, 0], 1]
    return np.stack([x, y, 0 * x], axis=2)


def floor_corners(frame: Frame) -> Table:
    """The room, closed where it is open a little beyond the view."""
    camera = frame.camera
    walls = frame.arrays.walls
    reach = 0.62 * camera.stage.width / camera.scale
    low, high = np.where(np.isfinite(walls), walls, camera.center + np.array([[-reach], [reach]]))
    return np.array([np.minimum(low, high), np.maximum(low, high)])


def draw_floor(frame: Frame, grid: bool, framed: Table) -> None:
    arrays = frame.arrays
    layer = frame.layer
    theme = frame.theme
    up = frame.camera.upward
    room = floor_corners(frame)
    solid = bool(np.isfinite(arrays.walls[0, up]))
    # With no floor, the grid lies in the plane of the orbits, or else below everything.
    level = room[0, up] if solid else 0.0 if arrays.G else framed[0, up]
    if solid and not np.isfinite(arrays.walls[1, up]):  # open walls are as high as the scene
        room[1, up] = max(level, framed[1, up])
    box = np.array(list(itertools.product(*room.T)))
    floor = box[box[:, up] == room[0, up]][[0, 1, 3, 2]]
    floor[:, up] = level
    if solid:
        layer.polygons(floor[None], theme.wall, theme.wall)
        layer.finish()
    if grid:
        draw_floor_grid(frame, floor.min(axis=0), floor.max(axis=0), solid)
    if solid:
        draw_shadows(frame, level)
    walled = np.isfinite(arrays.walls)
    walled[1, up] |= walled.sum() == 5  # an open box gets a rim
    for first, second in itertools.combinations(range(8), 2):
        sides = [(first >> 2 - k & 1, k) for k in range(3) if not (first ^ second) >> 2 - k & 1]
        if len(sides) == 2 and walled[sides[0]] and walled[sides[1]]:
            layer.path(np.linspace(box[first], box[second], 9), theme.wall_edge, 1.5)


def draw_floor_grid(frame: Frame, low: Table, high: Table, solid: bool) -> None:
    """Lines in short pieces, which fade away from the middle of the view."""
    camera = frame.camera
    theme = frame.theme
    step, _ = grid_step(frame)
    reach = (0.9 if solid else 0.55) * camera.stage.width / camera.scale
    first, second = (axis for axis in range(3) if axis != camera.upward)
    start = np.maximum(low, camera.center - reach)
    stop = np.minimum(high, camera.center + reach)
    for across, along in ((first, second), (second, first)):
        if start[across] < stop[across] and start[along] < stop[along]:
            places = ticks(start[across], stop[across], step)
            points = np.tile(low, (len(places), 21, 1))
            points[..., across] = places[:, None]
            points[..., along] = np.linspace(start[along], stop[along], 21)
            starts = points[:, :-1].reshape(-1, 3)
            ends = points[:, 1:].reshape(-1, 3)
            away = np.linalg.norm(((starts + ends) / 2 - camera.center)[:, [first, second]], axis=1)
            near = away < reach
            behind = theme.wall if solid else theme.background
            colors = mixed(theme.border, behind, 0.3 + 0.7 * (away[near] / reach) ** 2)
            frame.layer.lines(starts[near], ends[near], colors)
    frame.layer.finish()


def draw_shadows(frame: Frame, level: float) -> None:
    arrays = frame.arrays
    up = frame.camera.upward
    rows = np.flatnonzero(arrays.moves)[:MOST_SHADOWS]
    centres = arrays.position[rows]
    centres[:, up] = level
    circle = CIRCLE[:-1:2, [0, 2, 1] if up == 1 else [0, 1, 2]]
    radii = (frame.sizes / frame.scales * np.where(arrays.shaped, 0.7, 1.0))[rows, None, None]
    color = mixed(frame.theme.wall, BLACK, 0.3)
    frame.layer.polygons(centres[:, None] + radii * circle, color, color)
    frame.layer.finish()
