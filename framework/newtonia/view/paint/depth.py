"""Depth for painters that have a depth buffer, so that solids hide each other pixel by pixel.

A shape's nearness is 1 / (distance from the eye), which is linear across any flat shape:

    nearness = a x + b y + c + rise × (height of a ball's surface over its disc)
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.view.paint.shapes import Balls, Finish, Lines, Polygons, Shape, Sheet

LIFT = 2.0  # pixels towards the eye, so that a line on a face shows


class Pass(NamedTuple):
    shape: Shape
    depths: Table | None  # a row of (a, b, c, rise) for each of the batch
    hides: bool  # what lies behind it


def level_depths(nearness: Floats, rise: Floats) -> Table:
    return np.column_stack([0 * nearness, 0 * nearness, nearness, rise])


def line_depths(starts: Table, ends: Table, first: Floats, last: Floats, rise: Floats) -> Table:
    span = ends - starts
    slope = span * ((last - first) / np.maximum((span * span).sum(axis=1), 1.0))[:, None]
    return np.column_stack([slope, first + LIFT * rise - (slope * starts).sum(axis=1), rise])


def polygon_depths(corners: Table, nearness: Table, rise: Floats) -> Table:
    """The plane through each polygon, by Newell's method."""
    points = np.concatenate([corners, nearness[..., None]], axis=2)
    middle = points.mean(axis=1)
    spokes = points - middle[:, None]
    normal = np.cross(spokes, np.roll(spokes, -1, axis=1)).sum(axis=1)
    slope = -normal[:, :2] / np.where(np.abs(normal[:, 2:]) > 1e-6, normal[:, 2:], np.inf)
    return np.column_stack([slope, middle[:, 2] - (slope * middle[:, :2]).sum(axis=1), rise])


def nearness_at(depths: Table, points: Table) -> Floats:
    return depths[..., 0] * points[..., 0] + depths[..., 1] * points[..., 1] + depths[..., 2]


def edges_of(polygons: Polygons, depths: Table) -> Pass:
    count = polygons.corners.shape[1]
    starts, ends = (np.roll(polygons.corners, -k, axis=1).reshape(-1, 2) for k in (0, 1))
    own = np.repeat(depths, count, axis=0)
    widths = np.full(len(starts), polygons.edge_width)
    lines = Lines(starts, ends, widths, np.repeat(polygons.edge_colors, count, axis=0))
    first = nearness_at(own, starts)
    last = nearness_at(own, ends)
    return Pass(lines, line_depths(starts, ends, first, last, own[:, 3]), False)


def passes(sheet: Sheet) -> Iterator[Pass]:
    """The sheet's shapes. Among those with depth, all that can hide something comes first."""
    later: list[Pass] = []
    for index, shape in enumerate(sheet.shapes):
        depths = sheet.depths.get(index)
        if depths is None:
            yield from later
            later.clear()
            yield Pass(shape, None, False)
        elif isinstance(shape, Polygons) and shape.colors[:, 3].min() == 1:
            outlined = shape.edge_width and (shape.edge_colors != shape.colors).any()
            later += [edges_of(shape, depths)] if outlined else []
            yield Pass(shape._replace(edge_width=0.0) if outlined else shape, depths, True)
        elif (
            isinstance(shape, Balls)
            and shape.finish == Finish.LIT
            and shape.colors[:, 3].min() == 1
        ):
            yield Pass(shape, depths, True)
        else:
            later.append(Pass(shape, depths, False))
    yield from later
