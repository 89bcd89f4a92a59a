"""Plane polygons, with their corners as complex numbers: centroids, crossings and convex pieces."""

import functools
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats

Corners = tuple[tuple[float, float], ...]
Plane = NDArray[np.complex128]

STRAIGHT = 1e-12  # a corner that turns by less than this angle is a point on an edge
MOST_IN_A_PIECE = 64  # two convex pieces cost the product of their counts of corners


def as_complex(points: Any) -> Plane:
    table = np.array(points, float).reshape(len(points), -1) if len(points) else np.zeros((0, 2))
    return table[:, 0] + 1j * table[:, 1]


def wedge(a: Any, b: Any) -> Any:
    """The z of a × b."""
    return a.real * b.imag - a.imag * b.real


def turns_of(corners: Plane) -> Floats:
    """The angle by which the outline turns left at each corner."""
    edges = np.roll(corners, -1) - corners
    return np.angle(edges / np.roll(edges, 1))


def centroid_of(corners: Sequence[tuple[float, float]]) -> tuple[float, float]:
    x0, y0 = corners[0]
    area = 0.0
    x = 0.0
    y = 0.0
    for (x1, y1), (x2, y2) in pairwise(corners[1:]):
        part = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        area = area + part
        x = x + part * (x1 + x2 - 2 * x0)
        y = y + part * (y1 + y2 - 2 * y0)
    return x0 + x / (3 * area), y0 + y / (3 * area)


def foot_on(start: Any, edge: Any, point: Any) -> Any:
    """The share of the way along an edge at which it is nearest to a point."""
    return np.clip(((point - start) / edge).real, 0, 1)


def closest_approach(a: Any, along_a: Any, b: Any, along_b: Any) -> tuple[Any, Any, Any]:
    """For pairs of edges: their distance, and the share of the way along each where it is least."""
    a, along_a, b, along_b = np.broadcast_arrays(a, along_a, b, along_b)
    zero = np.zeros(a.shape)
    across = wedge(along_a, along_b)
    crossing = np.clip(wedge(b - a, along_b) / np.where(across == 0, np.inf, across), 0, 1)
    s = np.array([crossing, zero, zero + 1, *(foot_on(a, along_a, e) for e in (b, b + along_b))])
    t = foot_on(b, along_b, a + s * along_a)
    distance = np.abs(a + s * along_a - b - t * along_b)
    best = distance.argmin(axis=0)[None]
    least, s, t = (np.take_along_axis(part, best, axis=0)[0] for part in (distance, s, t))
    return least, s, t


def self_crossing(corners: Plane) -> complex | None:
    """A place where the outline crosses or touches itself, if there is one."""
    edges = np.roll(corners, -1) - corners
    count = len(corners)
    i, j = np.triu_indices(count, 2)
    i, j = i[j - i < count - 1], j[j - i < count - 1]
    distance, s, _ = closest_approach(corners[i], edges[i], corners[j], edges[j])
    for k in np.flatnonzero(distance <= STRAIGHT * np.abs(edges).max()):
        return complex(corners[i[k]] + s[k] * edges[i[k]])
    return None


@functools.lru_cache(maxsize=4096)
def convex_pieces(outline: Corners) -> tuple[Corners, ...]:
    """By Hertel and Mehlhorn: cut an anticlockwise outline into triangles, then undo each cut
    that convexity does not need."""
    corners = as_complex(outline)
    if len(outline) <= MOST_IN_A_PIECE and turns_of(corners).min() > 0:
        return (outline,)
    beside = {(p[k - 1], p[k]): p for p in clip_ears(corners) for k in range(3)}
    for a, b in [edge for edge in beside if edge[0] < edge[1] and edge[::-1] in beside]:
        left = beside[a, b]
        right = beside[b, a]
        whole = starting_at(left, b)[:-1] + starting_at(right, a)[:-1]
        if len(whole) <= MOST_IN_A_PIECE and turns_of(corners[list(whole)]).min() > -STRAIGHT:
            del beside[a, b], beside[b, a]
            beside.update({(whole[k - 1], whole[k]): whole for k in range(len(whole))})
    pieces = (np.array(piece) for piece in sorted(set(beside.values())))
    return tuple(tuple(outline[k] for k in p[turns_of(corners[p]) > STRAIGHT]) for p in pieces)


def starting_at(loop: tuple[int, ...], first: int) -> tuple[int, ...]:
    return loop[loop.index(first) :] + loop[: loop.index(first)]


def clip_ears(corners: Plane) -> list[tuple[int, ...]]:
    """Triangles, each cut off by the shortest diagonal that lies inside."""
    left = np.arange(len(corners))
    triangles = []
    for _ in range(len(corners) - 2):
        points = corners[left]
        order = np.argsort(np.abs(np.roll(points, 1) - np.roll(points, -1)), kind="stable")
        convex = order[turns_of(points)[order] > STRAIGHT]
        k = next((k for k in convex if is_ear(np.roll(points, 1 - k))), convex[0])
        triangles.append(tuple(np.roll(left, 1 - k)[:3].tolist()))
        left = np.delete(left, k)
    return triangles


def is_ear(points: Plane) -> bool:
    """Whether the first three make a triangle with none of the others in it or on it."""
    edges = (np.roll(points[:3], -1) - points[:3])[:, None]
    heights = wedge(edges, points[3:] - points[:3, None]) / np.abs(edges) ** 2
    return not (heights >= -STRAIGHT).all(axis=0).any()
