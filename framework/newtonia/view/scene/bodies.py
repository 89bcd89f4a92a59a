"""Drawing the bodies: balls, flat shapes, their names, and the marks that show spin."""

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.looks import Sprite
from newtonia.components.matter import Inertia
from newtonia.components.motion import Orientation
from newtonia.components.shapes import Box, Capsule, Cylinder
from newtonia.core.jit import Ints, Table
from newtonia.core.numerics.polygons import wedge
from newtonia.view.paint.shapes import Finish, Text
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.solids import (
    draw_boxes,
    draw_capsules,
    draw_cylinders,
    draw_ellipsoids,
    draw_polyhedra,
)
from newtonia.view.scene.sprites import draw_sprites
from newtonia.view.scene.strokes import draw_paths
from newtonia.view.theme import BLACK, WHITE, as_rgba, mixed
from newtonia.view.tolerances import FEW, MOST_LABELS

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2
ANGLES = np.linspace(0, 2 * np.pi, 49)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
ROUND_END = CIRCLE[:25:2, [1, 0, 2]] * (1, -1, 0)  # anticlockwise, towards +x
SMALLEST_SHAPE = 2.0  # pixels of reach; anything smaller is a dot
# Pixels of radius.
SMALLEST_LIT = 2.5
SMALLEST_MARKED = 7.0
LARGEST_GLOW = 300.0
SHEER = (1, 1, 1, 0.35)  # of a sensor's color, so that what is in it shows
RING_SHARE = 0.9  # of m r², from which a disc is drawn hollow


def draw_bodies(frame: Frame) -> None:
    arrays = frame.arrays
    if (sensors := arrays.has(Sensor)).any():
        frame = frame.with_colors(np.where(sensors[:, None], frame.colors * SHEER, frame.colors))
    pictured = arrays.placed & (arrays.values(Sprite)[:, 0] * frame.scales > 2 * SMALLEST_SHAPE)
    shaped = arrays.shaped & ~pictured
    plain = arrays.placed & ~pictured
    if shaped.any():
        shaped = shaped & (arrays.reach * frame.scales > SMALLEST_SHAPE)
        draw_outlines(frame, [row for row in arrays.outlines if shaped[row]])
        if len(boxes := np.flatnonzero(shaped & arrays.has(Box))):
            (draw_boxes if frame.camera.three_d else draw_rectangles)(frame, boxes)
        if len(rows := np.flatnonzero(shaped & arrays.has(Cylinder))):
            (draw_cylinders if frame.camera.three_d else draw_discs)(frame, rows)
        if len(rows := np.flatnonzero(shaped & arrays.has(Capsule))):
            (draw_capsules if frame.camera.three_d else draw_flat_capsules)(frame, rows)
        for vertices, alike in arrays.polyhedra.items():
            if len(rows := np.array(alike)[~pictured[alike]]):
                draw_polyhedra(frame, rows, vertices)
        if len(rows := np.flatnonzero(shaped & arrays.ellipsoidal)):
            draw_ellipsoids(frame, rows)
    draw_balls(frame, np.flatnonzero(plain & ~shaped))
    marked = arrays.has(Orientation) & plain & ~arrays.shaped
    if len(rows := np.flatnonzero(marked & (arrays.radius * frame.scales > SMALLEST_MARKED))):
        (draw_bands if frame.camera.three_d else draw_spokes)(frame, rows)
    draw_sprites(frame, np.flatnonzero(pictured))


def draw_glow(frame: Frame) -> None:
    rows = np.flatnonzero(frame.arrays.stars & (frame.sizes < LARGEST_GLOW))
    radii = 1.7 * frame.sizes[rows] + 26
    frame.layer.balls(frame.flat[rows], radii, frame.colors[rows], Finish.GLOW)


def draw_balls(frame: Frame, rows: Ints) -> None:
    flat = frame.flat
    sizes = frame.sizes
    colors = frame.colors
    arrays = frame.arrays
    if len(rows) <= FEW:
        # A small body lies over a large one; but a moon's mark must not hide its planet's.
        enlarged = sizes[rows] > (arrays.reach * frame.scales)[rows]
        rows = rows[np.argsort(np.where(enlarged, sizes[rows], -sizes[rows]), kind="stable")]
    if not FEW < len(rows) == len(flat):
        flat = flat[rows]
        sizes = sizes[rows]
        colors = colors[rows]
    plain = sizes < SMALLEST_LIT
    if plain.all() or not plain.any():
        frame.layer.balls(flat, sizes, colors, Finish.FLAT if plain.all() else Finish.LIT)
    else:
        for which, finish in ((plain, Finish.FLAT), (~plain, Finish.LIT)):
            frame.layer.balls(flat[which], sizes[which], colors[which], finish)


def draw_flat(frame: Frame, rows: Ints, corners: Table, convex: bool = True) -> None:
    colors = frame.colors[rows]
    still = ~frame.arrays.moves[rows, None]
    fills = np.where(still, mixed(colors, frame.theme.background, 0.45), colors)
    edges = np.where(still, colors, mixed(colors, BLACK, 0.45))
    points = frame.arrays.placed_points(rows, corners)
    frame.layer.polygons(
        points, fills, edges, 1.5, convex, frame.camera.look(points.mean(axis=1))[:, 2]
    )


def draw_discs(frame: Frame, rows: Ints) -> None:
    draw_flat(frame, rows, CIRCLE[:-1] * frame.arrays.radius[rows, None, None])
    draw_spokes(frame, rows)


def draw_flat_capsules(frame: Frame, rows: Ints) -> None:
    length, radius = frame.arrays.values(Capsule)[rows].T[..., None, None]
    end = radius * ROUND_END + length * (0.5, 0, 0)
    draw_flat(frame, rows, np.concatenate([end, -end], axis=1))


def draw_rectangles(frame: Frame, rows: Ints) -> None:
    draw_flat(frame, rows, SQUARE * np.nan_to_num(frame.arrays.values(Box)[rows, None]))


def draw_outlines(frame: Frame, rows: list[int]) -> None:
    outlines = frame.arrays.outlines
    filled = frame.arrays.filled
    for count, is_filled in sorted({(len(outlines[row]), filled[row]) for row in rows}):
        alike = np.array([r for r in rows if (len(outlines[r]), filled[r]) == (count, is_filled)])
        corners = np.array([outlines[row] for row in alike])
        (draw_polygons if is_filled else draw_tracks)(frame, alike, corners)


def draw_polygons(frame: Frame, rows: Ints, corners: Table) -> None:
    edges = (np.roll(corners, -1, axis=1) - corners) @ (1, 1j, 0)
    convex = (wedge(np.roll(edges, 1, axis=1), edges) > 0).all(axis=1)
    if convex.any():
        draw_flat(frame, rows[convex], corners[convex])
    for k in np.flatnonzero(~convex):
        draw_flat(frame, rows[k : k + 1], corners[k : k + 1], convex=False)


def draw_tracks(frame: Frame, rows: Ints, points: Table) -> None:
    colors = frame.theme.legible(frame.colors[rows])
    draw_paths(frame, frame.arrays.placed_points(rows, points), colors, 4)


def draw_spokes(frame: Frame, rows: Ints) -> None:
    arrays = frame.arrays
    radii = arrays.radius[rows]
    mass = arrays.mass[rows]
    hollow = (mass > 0) & (arrays.values(Inertia)[rows, 2] >= RING_SHARE * mass * radii**2)
    rings = rows[hollow]
    frame.layer.balls(
        frame.flat[rings], 0.74 * frame.sizes[rings], frame.theme.background, Finish.FLAT
    )
    spans = np.where(hollow[:, None], (0.76, 0.95), (0.0, 0.9)) * radii[:, None]
    ends = arrays.placed_points(rows, spans[..., None] * (1, 0, 0))
    widths = np.clip(frame.sizes[rows] / 8, 1.2, 4)
    frame.layer.lines(ends[:, 0], ends[:, 1], mixed(frame.colors[rows], BLACK, 0.6), widths)


def draw_bands(frame: Frame, rows: Ints) -> None:
    """The near halves of three great circles."""
    arrays = frame.arrays
    rows = rows[:FEW]
    for shift, tint in enumerate((WHITE, BLACK, BLACK)):
        circle = np.roll(CIRCLE, shift, axis=1) * arrays.radius[rows, None, None]
        points = arrays.placed_points(rows, circle)
        lift = frame.camera.look(points)[..., 2] - frame.flat[rows, 2, None]
        near = np.minimum(lift[:, :-1], lift[:, 1:]) > 0.15 * frame.sizes[rows, None]
        colors = mixed(frame.colors[rows], tint, 0.55)[np.nonzero(near)[0]]
        widths = np.clip(frame.sizes[rows] / 15, 0.8, 2)[np.nonzero(near)[0]]
        frame.layer.lines(points[:, :-1][near], points[:, 1:][near], colors, widths)


def draw_names(frame: Frame, chosen: int | None) -> None:
    arrays = frame.arrays
    rows = [row for row in arrays.names if frame.in_view(row)]
    for row in sorted(rows, key=lambda row: (row != chosen, -arrays.mass[row]))[:MOST_LABELS]:
        x, y, _ = frame.flat[row]
        size = frame.sizes[row]
        name = arrays.names[row]
        if arrays.moves[row] or not arrays.shaped[row]:
            color = as_rgba(mixed(frame.theme.legible(frame.colors[row]), frame.theme.ink, 0.35))
            frame.labels.beside(int(arrays.ids[row]), name, (x, y), size + 4, color)
            continue
        outline = arrays.outlines.get(row, np.zeros((1, 3)))
        if not arrays.filled[row]:
            outline = outline[(len(outline) - 1) // 2 : len(outline) // 2 + 1]
        middle = arrays.placed_points(np.array([row]), outline[None])[0].mean(axis=0)
        x, y, _ = frame.camera.project(middle)
        if row in arrays.outlines and not arrays.filled[row]:
            frame.labels.beside(
                int(arrays.ids[row]), name, (x, y), 16, frame.theme.muted, np.pi / 2
            )
        else:
            frame.labels.add(Text(x, y, name, frame.theme.ink, 15, "center", False))


def draw_ring(frame: Frame, row: int) -> None:
    """Around the chosen body."""
    if frame.in_view(row) and frame.sizes[row] < 60:
        ring = frame.flat[row, :2] + (frame.sizes[row] + 5) * CIRCLE[:, :2]
        frame.sheet.path(ring, frame.theme.muted, 1.2)
