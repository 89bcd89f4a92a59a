"""The convex hull of points in space, by gift wrapping: fold a plane about each edge in turn."""

import functools
from typing import NamedTuple

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Floats, Ints, Table
from newtonia.core.numerics.polygons import wedge

MOST_CORNERS = 128  # two polyhedra cost the product of their counts of edges
FLAT = 1e-9  # points that are no thicker than this share of their width make no solid

# Points this near a face, as a share of the size, lie in it. Points at just that distance can
# leave the faces at odds, and then the next figure is tried.
COPLANAR = (1e-13, 1e-12, 1e-14, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6)

Loops = tuple[tuple[int, ...], ...]


class Hull(NamedTuple):
    vertices: Table
    faces: Loops  # each anticlockwise from outside
    normals: Table


@functools.lru_cache(maxsize=1024)
def convex_hull(given: tuple[tuple[float, ...], ...], label: str = "The points") -> Hull:
    points = np.array(given, float).reshape(-1, 3)
    centred = points - points.sum(axis=0) / max(1, len(points))
    widths = np.linalg.svd(centred, compute_uv=False) if len(points) > 3 else np.zeros(3)
    if widths[2] <= FLAT * widths[0]:
        raise SceneError(
            f"{label} lie in one plane, so they enclose no volume. Give at least 4 points "
            "(x, y, z) that do not, or use a Polygon for a flat shape."
        )
    for share in COPLANAR:
        tolerance = share * np.abs(centred).max() + 8 * EPSILON * np.abs(points).max()
        distinct = without_repeats(centred, 4 * tolerance)
        if found := wrap(centred[distinct], tolerance, label):
            faces = [distinct[list(face)] for face in found]
            kept = np.unique(np.concatenate(faces))
            normals = np.array([normal_of(centred[face]) for face in faces])
            loops = tuple(tuple(np.searchsorted(kept, face).tolist()) for face in faces)
            return Hull(points[kept], loops, normals)
    raise SceneError(f"{label} are too nearly in line to tell their faces apart. Round them.")


def without_repeats(points: Table, tolerance: float) -> Ints:
    """Sorted along an odd direction, points that all but coincide are neighbours."""
    order = np.argsort(points @ np.sqrt([2, 3, 5]))
    steps = np.abs(np.diff(points[order], axis=0)).max(axis=1)
    return np.compress(np.append(True, steps > tolerance), order)


def unit(vector: Floats) -> Floats:
    return vector / float(np.linalg.norm(vector))


def normal_of(corners: Table) -> Floats:
    spokes = corners[1:] - corners[0]
    return unit(np.cross(spokes[:-1], spokes[1:]).sum(axis=0))


def wrap(points: Table, tolerance: float, label: str) -> list[tuple[int, ...]]:
    """The faces, or none if they do not fit together."""
    faces = [first_face(points, tolerance)]
    edges = set()
    for face in faces:  # it grows, until the limit on corners
        if len(face) < 3:
            return []
        edges |= set(zip(face, face[1:] + face[:1], strict=True))
        normal = normal_of(points[list(face)])
        for a, b in zip(face, face[1:] + face[:1], strict=True):
            if (b, a) not in edges:
                along = unit(points[b] - points[a])
                new = face_in(
                    points,
                    points[a],
                    fold(points - points[a], normal, along, tolerance)[0],
                    tolerance,
                )
                sides = set(zip(new, new[1:] + new[:1], strict=True))
                if (b, a) not in sides or sides & edges:
                    return []
                edges |= sides
                faces.append(new)
        if len({a for a, _ in edges}) > MOST_CORNERS:
            raise SceneError(
                f"{label} make a solid with more than {MOST_CORNERS} corners. Use fewer, or a "
                "Radius or a Cylinder for something round."
            )
    return faces


def fold(offsets: Table, normal: Floats, along: Floats, tolerance: float) -> tuple[Floats, int]:
    """Turn a plane about a line in it until it meets a point. Gives its normal, and that point."""
    outward = np.cross(along, normal)
    out = offsets @ outward
    down = np.abs(np.minimum(0.0, offsets @ normal))
    angles = np.where(np.hypot(out, down) > tolerance, np.arctan2(down, out), np.inf)
    # Of the points in the new plane, the farthest fixes it best.
    first = angles.min()
    level = np.abs(down * np.cos(first) - out * np.sin(first)) <= tolerance / 4
    k = int(np.where(level & (angles < first + 1), np.hypot(out, down), 0).argmax())
    return unit(normal * out[k] + outward * down[k]), k


def first_face(points: Table, tolerance: float) -> tuple[int, ...]:
    offsets = points - points[points[:, 0].argmin()]
    normal, k = fold(offsets, np.array([-1.0, 0, 0]), np.array([0.0, 0, 1]), tolerance)
    if len(face := face_in(offsets, np.zeros(3), normal, tolerance)) >= 3:
        return face
    return face_in(
        offsets, np.zeros(3), fold(offsets, normal, unit(offsets[k]), tolerance)[0], tolerance
    )


def face_in(points: Table, place: Floats, normal: Floats, tolerance: float) -> tuple[int, ...]:
    """The outline of the points in a plane, by Andrew's monotone chain."""
    inside = np.flatnonzero(np.abs((points - place) @ normal) <= tolerance)
    x = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    # An odd turn, so that no edge of an everyday solid is sorted by rounding alone.
    flat = (points[inside] @ x + 1j * (points[inside] @ np.cross(normal, x))) * np.exp(0.618j)
    order = np.argsort(flat).tolist()
    loop = []
    at = flat.tolist()
    for side in (order, order[::-1]):
        chain: list[int] = []
        for k in side:
            while len(chain) > 1 and wedge(
                at[chain[-1]] - at[chain[-2]], at[k] - at[chain[-2]]
            ) <= tolerance * abs(at[k] - at[chain[-2]]):
                chain.pop()
            chain.append(k)
        loop += chain[:-1]
    return tuple(inside[loop].tolist())
