"""Drawing the links: springs as coils, rods, ropes that sag when slack, pulleys and pivots."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from newtonia.components.links import Pivot, Rod, Rope, Spring
from newtonia.components.looks import Color
from newtonia.core.jit import Floats, Table
from newtonia.view.paint.shapes import Finish
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.world_arrays import LinkArrays
from newtonia.view.theme import mixed, shade
from newtonia.view.tolerances import FEW

COIL_PIXELS, POINTS_PER_COIL = 18, 14
TINY = 1e-150
HEMP = shade("#c9a36b")


def draw_links(frame: Frame) -> None:
    """All that goes behind the bodies."""
    painters = {Spring: draw_springs, Rod: draw_rods, Rope: draw_ropes, Pivot: draw_arms}
    for kind, joins in frame.arrays.joins.items():
        painters[kind](frame, joins)


def draw_fittings(frame: Frame) -> None:
    """Pins at fixed ends and pivots, and pulleys."""
    for kind, joins in frame.arrays.joins.items():
        pins = joins.ends[:, 0] if kind is Pivot else joins.ends[joins.holders < 0]
        draw_pins(frame, pins, 6)
        if kind is Rope:
            draw_pins(
                frame, np.reshape([p for rope in joins.links for p in rope.over], (-1, 3)), 10
            )


def draw_pins(frame: Frame, points: Table, radius: float) -> None:
    flat = frame.camera.project(np.unique(points, axis=0))
    radii = np.full(len(flat), radius if len(flat) <= FEW else 2.5)
    frame.layer.balls(flat, radii, frame.theme.wall_edge, Finish.LIT)
    frame.layer.balls(flat, 0.35 * radii, frame.theme.background, Finish.FLAT)


def colors_of(frame: Frame, joins: LinkArrays, default: Any) -> Table:
    """A link's own Color; else the default, tinted by its bodies where there are many."""
    own = frame.arrays.has(Color)[joins.rows, None]
    if len(joins.rows) > FEW:
        default = mixed(frame.colors[joins.holders.max(axis=1)], default, 0.3)
    return frame.theme.legible(np.where(own, frame.colors[joins.rows], default))


def exposed_ends(frame: Frame, joins: LinkArrays) -> tuple[Table, Table]:
    """The ends, moved out from a ball's centre to its surface."""
    arrays, holders = frame.arrays, joins.holders
    span = joins.ends[:, 1] - joins.ends[:, 0]
    length = np.maximum(np.linalg.norm(span, axis=1, keepdims=True), TINY)
    central = (holders >= 0) & (joins.ends == arrays.position[holders]).all(axis=2)
    shares = np.minimum(central * arrays.radius[holders], 0.5 * length) / length
    return joins.ends[:, 0] + shares[:, :1] * span, joins.ends[:, 1] - shares[:, 1:] * span


def draw_paths(frame: Frame, paths: Table, colors: Table, width: float) -> None:
    starts, ends = paths[:, :-1].reshape(-1, 3), paths[:, 1:].reshape(-1, 3)
    frame.layer.lines(starts, ends, np.repeat(colors, paths.shape[1] - 1, axis=0), width)


def draw_bars(frame: Frame, starts: Table, ends: Table, colors: Table) -> None:
    few = len(starts) <= FEW
    shares = np.linspace(0, 1, 13 if few and frame.camera.three_d else 2)[:, None]
    draw_paths(
        frame, starts[:, None] + shares * (ends - starts)[:, None], colors, 3.5 if few else 1.5
    )


def draw_rods(frame: Frame, joins: LinkArrays) -> None:
    draw_bars(frame, *exposed_ends(frame, joins), colors_of(frame, joins, frame.theme.muted))


def draw_arms(frame: Frame, joins: LinkArrays) -> None:
    """From each pivot to its bodies, which may lie well away from it."""
    link, side = np.nonzero(joins.holders >= 0)
    arrays, rows, pins = frame.arrays, joins.holders[link, side], joins.ends[link, side]
    arms = pins - arrays.position[rows]
    inside = np.minimum(arrays.radius[rows] / np.maximum(np.linalg.norm(arms, axis=1), TINY), 1)
    if len(k := np.flatnonzero(arrays.ellipsoidal[rows])):
        semi_axes = arrays.turns(rows[k]) @ arrays.ellipsoids(rows[k]).transpose(0, 2, 1)
        in_semi_axes = np.linalg.solve(semi_axes, arms[k, :, None])[..., 0]
        inside[k] = 1 / np.maximum(np.linalg.norm(in_semi_axes, axis=1), 1)
    colors = colors_of(frame, joins, frame.theme.muted)[link]
    draw_bars(frame, pins, arrays.position[rows] + inside[:, None] * arms, colors)


def draw_springs(frame: Frame, joins: LinkArrays) -> None:
    (starts, ends), colors = exposed_ends(frame, joins), colors_of(frame, joins, frame.theme.muted)
    rest = np.array([link.rest_length for link in joins.links])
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


def unit(vectors: Table) -> Table:
    sizes = np.linalg.norm(vectors, axis=-1, keepdims=True)
    result: Table = vectors / np.where(sizes > 0, sizes, 1)
    return result


def draw_ropes(frame: Frame, joins: LinkArrays) -> None:
    colors, ropes = colors_of(frame, joins, HEMP), joins.links
    if len(ropes) > FEW and not any(rope.over for rope in ropes):
        draw_bars(frame, joins.ends[:, 0], joins.ends[:, 1], colors)
        return
    for rope, (start, end), color in zip(ropes, joins.ends, colors, strict=True):
        points = np.array([start, *rope.over, end])
        spans = np.linalg.norm(np.diff(points, axis=0), axis=1)
        slack = max(0.0, rope.length - spans.sum()) / len(spans)
        legs = [sagging(frame, a, b, slack) for a, b in pairwise(points)]
        frame.layer.path(np.vstack(legs), color, 2.5)


def sagging(frame: Frame, start: Floats, end: Floats, slack: float) -> Table:
    """A parabola about `slack` longer than the straight line, bowed as nearly down as can be."""
    span, field = end - start, frame.arrays.field
    down, across = unit(field) if field.any() else -frame.camera.axes[1], unit(span)
    aside = np.cross(across, frame.camera.axes[2])
    bow = unit(down + (0.6 * abs(down @ across)) * math.copysign(1, aside @ down) * aside)
    depth = math.sqrt(3 / 8 * math.hypot(*span) * slack + slack**2 / 4)
    shares = np.linspace(0, 1, 21)[:, None]
    curve: Table = start + shares * span + 4 * depth * shares * (1 - shares) * bow
    return curve
