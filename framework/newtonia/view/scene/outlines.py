"""The points through which a polygon, a line or a curve is drawn, in the body frame."""

from typing import Any

import numpy as np

from newtonia.components.shapes import Incline, Polygon, Segment
from newtonia.components.tracks import Curve, Polyline, as_table, pieces_of
from newtonia.core.jit import Table

OUTLINED = (Polygon, Incline, Segment, Polyline, Curve)

FINEST_TURN = 0.01  # radians between the straight lines that stand for a curve
# For each piece of a curve, and for all.
SAMPLES = 64
MOST_SAMPLES = 100_000
MOST_REMEMBERED = 256

# By the identity of a track's points, which are never changed in place.
REMEMBERED: dict[tuple[int, type, bool], tuple[Any, Table]] = {}


def outline_of(shape: Any) -> Table:
    if isinstance(shape, Polygon | Incline):
        return as_table(shape.vertices)
    if isinstance(shape, Segment):
        return as_table((shape.start, shape.end))
    key = id(shape.points), type(shape), shape.closed
    if key not in REMEMBERED:
        if len(REMEMBERED) >= MOST_REMEMBERED:
            REMEMBERED.clear()
        REMEMBERED[key] = shape.points, traced(pieces_of(shape))
    return REMEMBERED[key][1]


def traced(pieces: Table) -> Table:
    """Points along the pieces: many in a bend, and few on a straight."""
    count = 1 if pieces.shape[1] == 2 else min(SAMPLES, 1 + MOST_SAMPLES // len(pieces))
    points = (np.arange(count) / count)[:, None] ** np.arange(pieces.shape[1]) @ pieces
    points = np.concatenate([points.reshape(-1, 3), pieces[-1:].sum(axis=1)])
    steps = np.diff(points, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    turned = np.linalg.norm(np.diff(steps, axis=0), axis=1).cumsum()
    marks = np.floor(np.append(0, turned) / FINEST_TURN)
    return points[np.r_[0, np.flatnonzero(np.diff(marks)) + 1, -1]]
