"""The strokes that all kinds of link are drawn with: pins, bars and coils, and their colors."""

from typing import Any

import numpy as np

from newtonia.components.drives import Breakable
from newtonia.components.looks import Color
from newtonia.core.jit import Floats, Table
from newtonia.measure.free_body import breakable_tensions
from newtonia.view.paint.shapes import Finish
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.world_arrays import LinkArrays
from newtonia.view.theme import mixed, shade
from newtonia.view.tolerances import FEW

COIL_PIXELS = 18
POINTS_PER_COIL = 14
TINY = 1e-150
PULLED = shade("#ff4030")
PUSHED = shade("#2f8cff")


def draw_pins(frame: Frame, points: Table, radius: float) -> None:
    distinct = sorted(set(map(tuple, points.tolist())))
    flat = frame.camera.project(np.reshape(distinct, (-1, 3)))
    radii = np.full(len(flat), radius if len(flat) <= FEW else 2.5)
    frame.layer.balls(flat, radii, frame.theme.wall_edge, Finish.LIT)
    frame.layer.balls(flat, 0.35 * radii, frame.theme.background, Finish.FLAT)


def colors_of(frame: Frame, joins: LinkArrays, default: Any) -> Table:
    """A link's own Color; else the default, tinted by its bodies where there are many.

    One that can break turns red as it is pulled towards that, and blue as it is pushed.
    """
    own = frame.arrays.has(Color)[joins.rows, None]
    if len(joins.rows) > FEW:
        default = mixed(frame.colors[joins.holders.max(axis=1)], default, 0.3)
    if frame.has_forces and (strength := frame.arrays.values(Breakable)[joins.rows, 0]).any():
        tensions = breakable_tensions([frame.arrays.entity(row) for row in joins.rows])
        load_ratio = np.clip(tensions / np.where(strength > 0, strength, np.inf), -1, 1)
        default = mixed(
            default, np.where(load_ratio[:, None] > 0, PULLED, PUSHED), np.abs(load_ratio) ** 0.5
        )
    return frame.theme.legible(np.where(own, frame.colors[joins.rows], default))


def exposed_ends(frame: Frame, joins: LinkArrays) -> tuple[Table, Table]:
    """The ends, moved out from a ball's centre to its surface."""
    arrays = frame.arrays
    holders = joins.holders
    span = joins.ends[:, 1] - joins.ends[:, 0]
    length = np.maximum(np.linalg.norm(span, axis=1, keepdims=True), TINY)
    central = (holders >= 0) & (joins.ends == arrays.position[holders]).all(axis=2)
    shares = np.minimum(central * arrays.radius[holders], 0.5 * length) / length
    return joins.ends[:, 0] + shares[:, :1] * span, joins.ends[:, 1] - shares[:, 1:] * span


def draw_paths(frame: Frame, paths: Table, colors: Table, width: float) -> None:
    starts = paths[:, :-1].reshape(-1, 3)
    ends = paths[:, 1:].reshape(-1, 3)
    frame.layer.lines(starts, ends, np.repeat(colors, paths.shape[1] - 1, axis=0), width)


def draw_bars(frame: Frame, starts: Table, ends: Table, colors: Table) -> None:
    few = len(starts) <= FEW
    shares = np.linspace(0, 1, 13 if few and frame.camera.three_d else 2)[:, None]
    draw_paths(
        frame, starts[:, None] + shares * (ends - starts)[:, None], colors, 3.5 if few else 1.5
    )


def unit(vectors: Table) -> Table:
    sizes = np.linalg.norm(vectors, axis=-1, keepdims=True)
    result: Table = vectors / np.where(sizes > 0, sizes, 1)
    return result


def draw_coils(frame: Frame, starts: Table, ends: Table, rest: Floats, colors: Table) -> None:
    span = ends - starts
    size = frame.camera.scale * np.where(rest > 0, rest, np.linalg.norm(span, axis=1))
    if len(starts) > 4 * FEW or size.max() < 20:
        draw_bars(frame, starts, ends, colors)
        return
    coils = min(24, max(5, round(size.max() / COIL_PIXELS))) if len(starts) <= FEW else 5
    turn = np.linspace(0, 2 * np.pi * coils, coils * POINTS_PER_COIL + 1)[:, None]
    across = unit(np.cross(span, frame.camera.axes[2]))
    radii = (np.clip(size / 12, 2, 20) / frame.camera.scale)[:, None, None]
    loop = np.sin(turn) * across[:, None] + 0.3 * (1 - np.cos(turn)) * unit(span)[:, None]
    coil = starts[:, None] + (0.1 + 0.8 * turn / turn[-1]) * span[:, None] + radii * loop
    draw_paths(frame, np.hstack([starts[:, None], coil, ends[:, None]]), colors, 2)
