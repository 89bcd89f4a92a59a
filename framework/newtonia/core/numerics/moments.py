"""The centroid of a uniform shape, and its spread: the mean of r rᵀ, with r from the centroid.

A polygon or a polyhedron is a sum of simplices. Over one with n corners vᵢ the mean of r rᵀ is

    (Σ vᵢ vᵢᵀ + Σ vᵢ Σ vᵢᵀ) / (n (n + 1))
"""

import functools
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.curves import ABSCISSAE, WEIGHTS, tangents_at


def moments_of_simplices(corners: Table, sizes: Floats) -> tuple[Floats, Table]:
    shares = sizes / sizes.sum()
    count = corners.shape[1]
    centroid = shares @ corners.mean(axis=1)
    v = np.concatenate(
        [corners - centroid, (corners - centroid).sum(axis=1, keepdims=True)], axis=1
    )
    return centroid, np.einsum("s,sci,scj->ij", shares, v, v) / (count * (count + 1))


def moments_of_polygon(outline: Any) -> tuple[Floats, Table]:
    points = np.pad(np.array(outline), ((0, 0), (0, 1)))
    fan = points[[(0, k, k + 1) for k in range(1, len(points) - 1)]]
    return moments_of_simplices(fan, np.cross(fan[:, 1] - fan[:, 0], fan[:, 2] - fan[:, 0])[:, 2])


@functools.lru_cache(maxsize=1024)
def moments_of_hull(vertices: Any) -> tuple[Floats, Table]:
    points, faces, _ = convex_hull(vertices)
    fan = points[[(0, f[0], f[k], f[k + 1]) for f in faces for k in range(1, len(f) - 1)]]
    return moments_of_simplices(fan, np.linalg.det(fan[:, 1:] - fan[:, :1]))


def moments_of_curve(pieces: Table) -> tuple[Floats, Table]:
    """By Gauss–Legendre quadrature on each polynomial piece."""
    t = (ABSCISSAE + 1) / 2
    points = t[:, None] ** np.arange(pieces.shape[1]) @ pieces
    lengths = np.linalg.norm(tangents_at(pieces, t), axis=2) * WEIGHTS
    return moments_of_simplices(points.reshape(-1, 1, 3), lengths.ravel())
