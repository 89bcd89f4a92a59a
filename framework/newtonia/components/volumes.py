"""The inside of a shape: how much room it takes, and the discs or the triangles that make it."""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.matter import Radius
from newtonia.components.shapes import Box, Capsule, Cylinder, Incline, Polygon, Polyhedron, Segment
from newtonia.components.tracks import Curve, Polyline, as_table, pieces_of
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Matrices
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.curves import pack_curves

SOLIDS: tuple[type, ...] = (Box, Capsule, Cylinder, Polygon, Incline, Polyhedron, Radius)
"""The shapes that have an inside. Of a body's two, the earlier counts."""

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
CUBE = tuple((x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5))


class Round(NamedTuple):
    """A cylinder, perhaps with half a ball on each end. With neither length nor ends it is flat."""

    radius: float
    length: float
    axis: int
    has_ends: bool

    def volume(self) -> float:
        thickness = self.length + 4 / 3 * self.radius * self.has_ends
        return math.pi * self.radius**2 * (thickness or 1.0)


class Faceted(NamedTuple):
    """The triangles of a surface; or of a flat shape, where those that run clockwise subtract."""

    triangles: Matrices
    is_flat: bool

    def volume(self) -> float:
        a, b, c = (self.triangles - self.triangles[0, 0]).transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return float(normals[:, 2].sum() / 2 if self.is_flat else (normals * a).sum() / 6)


def inside_of(shape: Any) -> Round | Faceted:
    match shape:
        case Radius():
            return Round(shape.value, 0.0, 1, has_ends=True)
        case Capsule():
            return Round(shape.radius, shape.length, 0, has_ends=True)
        case Cylinder():
            return Round(shape.radius, shape.height, 2, has_ends=False)
        case Box() if shape.depth is None:
            return Faceted(fan(SQUARE * (shape.width, shape.height, 0)), is_flat=True)
        case Box():
            sides = np.array([shape.width, shape.height, shape.depth], float)
            return Faceted(surface_of(CUBE) * sides, is_flat=False)
        case Polygon() | Incline():
            return Faceted(fan(as_table(shape.vertices)), is_flat=True)
        case Polyhedron():
            return Faceted(surface_of(tuple(shape.vertices)), is_flat=False)
    raise SceneError(f"{shape!r} is no shape. Give one such as Radius(0.1) or Box(1, 2).")


def fan(corners: Any) -> Matrices:
    return np.array([corners[[0, k, k + 1]] for k in range(1, len(corners) - 1)])


def surface_of(points: Any) -> Matrices:
    vertices, faces, _ = convex_hull(points)
    return np.concatenate([fan(vertices[list(face)]) for face in faces])


def volume(shape: Any) -> float:
    """A `Radius` is a sphere. For a flat shape it is the area, and for a line the length."""
    if isinstance(shape, Segment):
        return math.dist(shape.start, shape.end)
    if isinstance(shape, Polyline | Curve):
        return float(pack_curves([(pieces_of(shape), shape.closed)]).sections["length"].sum())
    return inside_of(shape).volume()
