"""How a rectangular picture lies on four corners: a projective map, after Heckbert."""

import numpy as np

from newtonia.core.jit import Flags, Table

LEAST_AREA = 1e-3  # square pixels; a picture that is seen edge on is not drawn


def cross(a: Table, b: Table) -> Table:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def distances(corners: Table) -> Table:
    """(N, 4): how far each corner is from the eye, but for a factor.

    The diagonals meet at the picture's true middle, and the nearer half of each looks the longer.
    """
    sides = np.roll(corners, -1, axis=1) - corners
    opposite = np.abs(np.roll(cross(sides, np.roll(sides, -1, axis=1)), -1, axis=1))
    relative: Table = opposite / opposite.mean(axis=1, keepdims=True)
    return relative


def has_area(corners: Table) -> Flags:
    diagonals = corners[:, 2:] - corners[:, :2]
    return np.abs(cross(diagonals[:, 0], diagonals[:, 1])) > LEAST_AREA


def to_shares(corners: Table) -> Table:
    """The matrix that takes (x, y, 1) to a multiple of (share across, share down, 1)."""
    points = np.column_stack([corners, np.ones(4)]) * distances(corners[None])[0, :, None]
    forward = np.column_stack([points[1] - points[0], points[3] - points[0], points[0]])
    return np.asarray(np.linalg.inv(forward), float)
