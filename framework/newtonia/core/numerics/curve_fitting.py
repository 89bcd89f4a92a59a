"""Following a user's function with polynomials, so that only numbers need be kept.

Each piece is fitted as a height above its own chord, at Chebyshev points. So the fit depends on the
curve's shape alone, and a slope that is infinite or a parameter that stands still does no harm.
Each piece is made as long as it can be, which ends it at any corner or jump in curvature.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Floats, Table
from newtonia.core.numerics.chebyshev import powers_of_chebyshev

DEGREE = 12
NODES = (1 - np.cos(np.linspace(0, math.pi, 2 * DEGREE + 1))) / 2
SURVEY = 2049  # evenly spaced samples that every piece must also fit, so that no bump is missed
MOST_BULGE = 0.06  # of a piece's chord, which lets it turn by about half a radian
MOST_PIECES = 5000

# Shares of the curve's size. The curvature is some 1e6 times less accurate than the position. The
# looser ones are for a function that is itself rough, which shows as a run of tiny pieces.
TOLERANCES = (4e-15, 1e-12, 1e-10, 1e-6)
TINY = 1e-5
MOST_TINY = 24

TO_POWERS = powers_of_chebyshev(DEGREE + 1).T


class Fitting:
    def __init__(
        self, path: Callable[[Floats], Table], start: float, end: float, places: Floats
    ) -> None:
        """`path` gives a point for each of an array of parameters, and `start` is below `end`.
        The survey takes in the `places`, near which the function switches."""
        self.path = path
        self.start = start
        self.end = end
        self.surveyed = np.union1d(np.linspace(start, end, SURVEY), places)
        self.survey = path(self.surveyed)
        self.size = float(np.ptp(self.survey, axis=0).max())
        self.rounding = 8 * EPSILON * float(np.abs(self.survey).max())
        self.tolerance = 0.0

    def pieces(self, label: str) -> Table:
        """The terms of r(t) = Σ terms[k] tᵏ, for 0 ≤ t ≤ 1, of each piece."""
        if self.size <= self.rounding:
            raise SceneError(f"{label} stays at one point. Give a function that moves along.")
        for share in TOLERANCES:
            self.tolerance = share * self.size + self.rounding
            found, reached = self.march(label)
            if reached == self.end:
                return np.array(found)
        raise SceneError(
            f"{label} jumps or is too rough to follow near {self.path(np.array([reached]))[0]}. "
            "Give a smooth function, or sample it into a Polyline."
        )

    def march(self, label: str) -> tuple[list[Table], float]:
        found: list[Table] = []
        start = self.start
        step = self.end - self.start
        tiny = 0
        while start < self.end and tiny < MOST_TINY:
            end, terms = self.longest_piece(start, step)
            if end == start:
                break
            length = float(np.linalg.norm(terms[1:].sum(axis=0)))
            tiny = tiny + 1 if length < TINY * self.size else 0
            # A shorter piece has no direction to speak of.
            if length > min(1e3 * self.tolerance, TINY * self.size):
                found.append(terms)
            if len(found) > MOST_PIECES:
                raise SceneError(
                    f"{label} has too many bends: it needs more than {MOST_PIECES:,} pieces. "
                    "Use a shorter stretch of it, or several curves."
                )
            step = end - start
            start = end
        return found, start

    def longest_piece(self, start: float, step: float) -> tuple[float, Table]:
        """By doubling and then bisection. It ends early where the error grows only gently."""
        low = start
        high = math.inf
        excess = math.inf
        best = np.zeros((DEGREE + 1, 3))
        for _ in range(200):
            end = min(self.end, low + step) if high == math.inf else (low + high) / 2
            if not low < end < high:
                break
            error, terms = self.fit(start, end)
            if error <= 1:
                low = end
                best = terms
                step = end - start
            else:
                high = end
                excess = error
            if excess < 1e3 and 0.1 < (high - low) / (high - start) <= 0.34:
                break
        return low, best

    def fit(self, start: float, end: float) -> tuple[float, Table]:
        """The error, as a multiple of what is allowed, and the terms."""
        terms = np.zeros((DEGREE + 1, 3))
        points = self.sample(start, end)
        terms[0] = points[0]
        terms[1] = points[-1] - points[0]
        chord = terms[1].copy()
        offsets = points - points[0]
        if np.abs(offsets).max() <= self.tolerance:
            return 0.0, terms
        length = float(np.linalg.norm(chord))
        along = offsets @ chord / (length * length or 1.0)
        heights = offsets - along[:, None] * chord
        if length == 0 or np.diff(along).min() * length < -self.tolerance:
            return math.inf, terms
        if np.abs(heights).max() > MOST_BULGE * length:
            return 2.0, terms
        if np.diff(along).max() > 0.25:
            return math.inf, terms
        basis = chebyshev.chebvander(2 * along - 1, DEGREE)
        series = np.linalg.lstsq(basis, heights, rcond=None)[0]
        error = max(np.abs(basis @ series - heights).max(), np.abs(series[-1]).max())
        # Trailing terms that are only rounding would make a short piece's curvature noisy.
        series[
            np.maximum.accumulate(np.abs(series).max(axis=1)[::-1])[::-1] < self.rounding / 16
        ] = 0
        return error / self.tolerance, terms + TO_POWERS @ series

    def sample(self, start: float, end: float) -> Table:
        """Points in order, among them some near each of the nodes along the chord."""
        inside = slice(*np.searchsorted(self.surveyed, [start, end]))
        at = np.append(start + (end - start) * NODES[:-1], end)
        points = self.path(at)
        at = np.append(at, self.surveyed[inside])
        points = np.concatenate([points, self.survey[inside]])
        for attempt in range(8):
            order = np.argsort(at)
            at = at[order]
            points = points[order]
            chord = points[-1] - points[0]
            along = np.maximum.accumulate((points - points[0]) @ chord / (chord @ chord or 1.0))
            gaps = np.diff(np.arccos(np.clip(1 - 2 * along, -1, 1)))
            if attempt == 7 or gaps.max() < 0.75 * math.pi / DEGREE:
                break
            more = np.interp(NODES[1:-1], along, at)
            at = np.append(at, more)
            points = np.concatenate([points, self.path(more)])
        return points
