"""Clipping lines, polygons and discs to the view in float64, as the painters are less precise."""

import math

import numpy as np

from newtonia.core.jit import Floats, Ints, Table
from newtonia.view.paint.shapes import Rect

Limit = tuple[int, float, float]  # keeps the points where sign × (point[axis] − value) ≥ 0


def limits_of(rect: Rect) -> list[Limit]:
    return [(0, rect.left, 1), (0, rect.right, -1), (1, rect.top, 1), (1, rect.bottom, -1)]


def clip_lines(starts: Table, ends: Table, limits: list[Limit]) -> tuple[Table, Table, Ints]:
    """What is left of these pieces, and which of them those are."""
    kept = np.flatnonzero(np.isfinite(starts + ends).all(axis=1))
    starts = starts[kept]
    ends = ends[kept]
    for axis, value, sign in limits_passed(starts, ends, limits):
        first = sign * (starts[:, axis] - value)
        last = sign * (ends[:, axis] - value)
        crosses = np.flatnonzero((first < 0) != (last < 0))
        share = first[crosses] / (first[crosses] - last[crosses])
        cut = starts[crosses] + share[:, None] * (ends[crosses] - starts[crosses])
        cut[:, axis] = value
        enters = first[crosses] < 0
        starts[crosses[enters]] = cut[enters]
        ends[crosses[~enters]] = cut[~enters]
        inside = (first >= 0) | (last >= 0)
        starts = starts[inside]
        ends = ends[inside]
        kept = kept[inside]
    return starts, ends, kept


def limits_passed(starts: Table, ends: Table, limits: list[Limit]) -> list[Limit]:
    if not (limits and len(starts)):
        return []
    points = np.concatenate([starts, ends]).T.copy()  # a row is quicker to search than a column
    lowest = points.min(axis=1).tolist()
    highest = points.max(axis=1).tolist()
    return [
        (axis, value, sign)
        for axis, value, sign in limits
        if (lowest[axis] < value if sign > 0 else highest[axis] > value)
    ]


def clip_polygon(corners: Table, limits: list[Limit]) -> Table:
    """Sutherland and Hodgman's method: go round once for each limit."""
    for axis, value, sign in limits:
        inside = sign * (corners[:, axis] - value)
        if (inside >= 0).all():
            continue
        kept = []
        for k, corner in enumerate(corners):
            if (inside[k - 1] < 0) != (inside[k] < 0):
                cut = corner + inside[k] / (inside[k] - inside[k - 1]) * (corners[k - 1] - corner)
                cut[axis] = value
                kept.append(cut)
            if inside[k] >= 0:
                kept.append(corner)
        corners = np.reshape(kept, (-1, corners.shape[1]))
    return corners


def visible_disc(center: Floats, radius: float, rect: Rect) -> Table:
    """The outline of the part of a huge disc that lies in the rectangle."""
    x, y = np.subtract(rect.middle, center)
    spread = min(math.pi, 1.2 * math.hypot(rect.width, rect.height) / radius)
    angles = math.atan2(y, x) + np.linspace(-spread, spread, 96)
    arc = center + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    if math.hypot(x, y) + math.hypot(rect.width, rect.height) / 2 < radius:
        return np.array(rect)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    rest = math.atan2(y, x) + np.linspace(spread, 2 * math.pi - spread, 26)[1:-1]
    far_side = center + radius * np.column_stack([np.cos(rest), np.sin(rest)])
    return clip_polygon(np.vstack([arc, far_side]), limits_of(rect))
