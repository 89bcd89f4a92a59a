"""The natural quintic spline through points, with their distances as its parameter.

Of all curves through the points it has the least ∫ |r‴|², so its curvature changes smoothly. Each
piece is fixed by r, r′ and r″ at its two ends, and the least of that integral is a block
tridiagonal system in those derivatives.
"""

import numpy as np

from newtonia.core.jit import Table

# A point's influence falls by 0.43 at each further point, so after this many it is rounding.
INFLUENCE = 48

# The terms in t³, t⁴ and t⁵ of a piece, from its chord and (r′, r″) at t = 0 and at t = 1.
HERMITE = np.array([[10, -6, -1.5, -4, 0.5], [-15, 8, 1.5, 7, -1], [6, -3, -0.5, -3, 0.5]])
JERK = HERMITE.T @ np.array([[36, 72, 120], [72, 192, 360], [120, 360, 720]]) @ HERMITE


def straight_pieces(points: Table, closed: bool) -> Table:
    """The terms of r(t) = Σ terms[k] tᵏ, for 0 ≤ t ≤ 1, from each point to the next."""
    ends = np.concatenate([points, points[:1]]) if closed else points
    return np.stack([ends[:-1], np.diff(ends, axis=0)], axis=1)


def spline_pieces(points: Table, closed: bool) -> Table:
    if closed:
        around = points[np.arange(-INFLUENCE, len(points) + INFLUENCE + 1) % len(points)]
        return spline_pieces(around, False)[INFLUENCE:-INFLUENCE]
    if len(points) == 2:
        return straight_pieces(points, False)
    chords = np.diff(points, axis=0)
    lengths = np.linalg.norm(chords, axis=1)
    h = (lengths / lengths.mean())[:, None]
    scale = np.hstack([h, h * h, h, h * h])
    weighted = scale[:, :, None] * JERK[1:] / h[:, None] ** 5
    blocks = weighted[:, :, 1:] * scale[:, None]
    loads = -weighted[:, :, :1] * chords[:, None]
    diagonal = np.zeros((len(points), 2, 2))
    right = np.zeros((len(points), 2, 3))
    for ends, half in ((slice(-1), slice(2)), (slice(1, None), slice(2, 4))):
        diagonal[ends] += blocks[:, half, half]
        right[ends] += loads[:, half]
    found = cyclic_reduction(diagonal, blocks[:, :2, 2:], right)
    ends_of_each = np.concatenate([found[:-1], found[1:]], axis=1) * scale[:, :, None]
    low = np.stack([points[:-1], ends_of_each[:, 0], ends_of_each[:, 1] / 2], axis=1)
    high = HERMITE @ np.concatenate([chords[:, None], ends_of_each], axis=1)
    return np.concatenate([low, high], axis=1)


def cyclic_reduction(diagonal: Table, upper: Table, right: Table) -> Table:
    """Solve a symmetric block tridiagonal system, by eliminating every other unknown."""
    count = len(diagonal)
    if count == 2:
        whole = np.block([[diagonal[0], upper[0]], [upper[0].T, diagonal[1]]])
        return np.asarray(np.linalg.solve(whole, right.reshape(4, 3)), float).reshape(2, 2, 3)
    if count % 2 == 0:
        diagonal = np.concatenate([diagonal, np.eye(2)[None]])
        upper, right = (np.pad(part, ((0, 1), (0, 0), (0, 0))) for part in (upper, right))
    before = upper[::2]
    after = upper[1::2].swapaxes(1, 2)
    from_before, from_after, own = (
        np.linalg.solve(diagonal[1::2], part)
        for part in (before.swapaxes(1, 2), upper[1::2], right[1::2])
    )
    kept = diagonal[::2].copy()
    kept_right = right[::2].copy()
    kept[:-1] -= before @ from_before
    kept[1:] -= after @ from_after
    kept_right[:-1] -= before @ own
    kept_right[1:] -= after @ own
    found = np.empty_like(right)
    found[::2] = cyclic_reduction(kept, -before @ from_after, kept_right)
    found[1::2] = own - from_before @ found[:-1:2] - from_after @ found[2::2]
    return found[:count]
