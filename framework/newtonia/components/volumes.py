"""How much room a shape takes."""

import math
from typing import Any

import numpy as np

from newtonia.components.matter import Radius
from newtonia.components.shapes import Box, Cylinder, Incline, Polygon, Polyhedron, Segment
from newtonia.components.tracks import Curve, Polyline, pieces_of
from newtonia.core.base.errors import SceneError
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.curves import pack_curves
from newtonia.core.numerics.polygons import as_complex, wedge


def volume(shape: Any) -> float:
    """A `Radius` is a sphere. For a flat shape it is the area, and for a line the length."""
    match shape:
        case Radius():
            return 4 / 3 * math.pi * shape.value**3
        case Box():
            return shape.width * shape.height * (shape.depth or 1.0)
        case Cylinder():
            return math.pi * shape.radius**2 * (shape.height or 1.0)
        case Polygon() | Incline():
            corners = as_complex(shape.vertices)
            corners -= corners[0]
            return float(wedge(corners, np.roll(corners, -1)).sum() / 2)
        case Polyhedron():
            vertices, faces, _ = convex_hull(tuple(shape.vertices))
            fans = [(f[0], f[k], f[k + 1]) for f in faces for k in range(1, len(f) - 1)]
            return float(np.abs(np.linalg.det(vertices[fans] - vertices.mean(axis=0))).sum() / 6)
        case Segment():
            return math.dist(shape.start, shape.end)
        case Polyline() | Curve():
            return float(pack_curves([(pieces_of(shape), shape.closed)]).sections["length"].sum())
    raise SceneError(f"{shape!r} is no shape. Give one such as Radius(0.1) or Box(1, 2).")
