"""Drawing ropes: round their wheels, and sagging where they are slack."""

import math
from typing import Any

import numpy as np

from newtonia.components.frames import CENTRE, world_point
from newtonia.components.links import Rope, axis_of_catches, path_of, route_of
from newtonia.components.pegs import caught_by
from newtonia.components.route import centres_of, stations_of
from newtonia.core.jit import Floats, Table
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.strokes import colors_of, draw_bars, unit
from newtonia.view.scene.world_arrays import LinkArrays
from newtonia.view.theme import shade
from newtonia.view.tolerances import FEW

HEMP = shade("#c9a36b")


def draw_ropes(frame: Frame, joins: LinkArrays) -> None:
    colors = colors_of(frame, joins, HEMP)
    ropes = joins.links
    if len(ropes) > FEW and not any(rope.over or rope.wound or rope.catches for rope in ropes):
        draw_bars(frame, joins.ends[:, 0], joins.ends[:, 1], colors)
        return
    for rope, color in zip(ropes, colors, strict=True):
        starts, ends, arcs = course_of(rope)
        taut = np.linalg.norm(ends - starts, axis=1).sum() + sum(length for _, length in arcs)
        slack = 0.0 if rope.wound else max(0.0, rope.length - taut) / len(starts)
        legs = [sagging(frame, a, b, slack) for a, b in zip(starts, ends, strict=True)]
        parts = [part for (arc, _), leg in zip(arcs, legs, strict=True) for part in (arc, leg)]
        frame.layer.path(np.vstack(parts), color, 2.5)


def draw_windings(frame: Frame, joins: LinkArrays) -> None:
    """A wound rope's axle lies within its body, so it is drawn in front."""
    for rope in (rope for rope in joins.links if rope.wound):
        (start, *_), (end, *_), ((arc, _), *_) = course_of(rope)
        inside = min(
            1.0, frame.arrays.reach[frame.arrays.store.row_of(rope.a)] / math.dist(start, end)
        )
        frame.layer.path(
            np.vstack([arc, start + inside * (end - start)]), frame.theme.legible(HEMP), 2.5
        )


def course_of(rope: Rope) -> tuple[Table, Table, list[tuple[Table, float]]]:
    """Where each straight stretch starts and ends, and the arc before each, with its length."""
    if caught := caught_by(rope):
        first, last = path_of(rope)
        pegs, rims, wraps = zip(*caught, strict=True)
        centres = np.array([first, *(world_point(peg, CENTRE) for peg in pegs), last])
        return course_round(centres, (0.0, *rims, 0.0), axis_of_catches(rope), (0.0, *wraps))
    if (route := route_of(rope)) is None:
        points = np.array(path_of(rope))
        return points[:-1], points[1:], [(points[:0], 0.0)] * (len(points) - 1)
    return course_round(centres_of(stations_of(rope)), route.rims, route.axis)


def course_round(
    centres: Table, radii: Any, axis: Any, wraps: Any = None
) -> tuple[Table, Table, list[tuple[Table, float]]]:
    """The radii have signs. With no `wraps`, each is less than a whole turn."""
    rims = np.array(radii)[:, None]
    apart = np.diff(centres, axis=0)
    rho = np.diff(rims, axis=0)
    length = np.sqrt(np.maximum((apart**2).sum(axis=1, keepdims=True) - rho**2, 0))
    left = unit(np.cross(axis, length * apart - rho * np.cross(axis, apart)))
    arcs = []
    for k, rim in enumerate(radii[:-1]):
        turn = math.atan2(np.cross(left[k - 1], left[k]) @ axis, left[k - 1] @ left[k])
        wrap = math.copysign(1, rim) * turn % math.tau if k else math.tau
        wrap = wraps[k] if wraps else wrap
        angles = np.linspace(-math.copysign(min(wrap, math.tau), rim), 0, 25 if rim else 0)[:, None]
        spokes = np.cos(angles) * left[k] + np.sin(angles) * np.cross(axis, left[k])
        arcs.append((centres[k] - rim * spokes, abs(rim) * wrap))
    return centres[:-1] - rims[:-1] * left, centres[1:] - rims[1:] * left, arcs


def sagging(frame: Frame, start: Floats, end: Floats, slack: float) -> Table:
    """A parabola about `slack` longer than the straight line, bowed as nearly down as can be."""
    span = end - start
    field = frame.arrays.field
    down = unit(field) if field.any() else -frame.camera.axes[1]
    across = unit(span)
    aside = np.cross(across, frame.camera.axes[2])
    bow = unit(down + (0.6 * abs(down @ across)) * math.copysign(1, aside @ down) * aside)
    depth = math.sqrt(3 / 8 * math.hypot(*span) * slack + slack**2 / 4)
    shares = np.linspace(0, 1, 21)[:, None]
    curve: Table = start + shares * span + 4 * depth * shares * (1 - shares) * bow
    return curve
