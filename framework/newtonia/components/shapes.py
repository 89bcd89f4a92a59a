"""Shapes other than a ball. Each is given in the body frame, around the centre of mass."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from newtonia.core.base.checks import checked, optional, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component

Point = tuple[float, float]

MOST_VERTICES = 64  # two polygons cost the product of their counts; a rounder one is a Radius
STRAIGHT = 1e-12  # a corner that turns by less than this angle is a point on an edge


def plane_point(value: Any, label: str) -> Point:
    x, y, z = vector(value, label)
    if z:
        raise SceneError(f"{label} must lie in the x-y plane, but its z is {z}. Give (x, y).")
    return x, y


def convex_outline(value: Any, label: str) -> tuple[Point, ...]:
    """The corners, anticlockwise, without repeated points or points in the middle of an edge."""
    if not np.iterable(value) or isinstance(value, str | set | dict):
        raise SceneError(f"{label} must be a list of (x, y) corners, not {value!r}.")
    points = [plane_point(point, f"Each of {label}") for point in value]
    points = [point for k, point in enumerate(points) if point != points[k - 1]]
    ahead = np.roll(points, -1, axis=0).reshape(-1, 2) - np.reshape(points, (-1, 2))
    edges = ahead[:, 0] + 1j * ahead[:, 1]
    turns = np.angle(edges / np.roll(edges, 1))
    corners = [point for point, turn in zip(points, turns, strict=True) if abs(turn) > STRAIGHT]
    if not 3 <= len(corners) <= MOST_VERTICES:
        raise SceneError(
            f"{label} must have from 3 to {MOST_VERTICES} corners, not {len(corners)}. "
            "Use a Segment for a line, and a Radius for a circle."
        )
    if not math.isclose(np.abs(turns).sum(), 2 * math.pi, rel_tol=1e-9):
        raise SceneError(
            f"{label} must go once around a convex outline, in order. "
            "Build a hollow shape from several Fixed ones."
        )
    return tuple(corners if turns.sum() > 0 else reversed(corners))


@component
class Box(Component):
    """A block with these sides along its x, y and z. It collides as a rectangle in the plane."""

    width: float = checked(positive)
    height: float = checked(positive)
    depth: float | None = checked(optional(positive), None)


@component
class Polygon(Component):
    """A convex outline in the x-y plane. The corners are kept anticlockwise."""

    vertices: Sequence[Point] = checked(convex_outline)


@component
class Segment(Component):
    """A straight line in the x-y plane, with no thickness, that is solid from both sides."""

    start: Point = checked(plane_point)
    end: Point = checked(plane_point)

    def _check(self) -> None:
        if self.start == self.end:
            raise SceneError(f"Segment starts and ends at {self.start}. Give two different points.")
