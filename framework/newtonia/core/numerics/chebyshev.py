"""A function of time as polynomial pieces, by Chebyshev interpolation.

A smooth function's Chebyshev coefficients fall quickly to rounding, and the polynomial then has its
derivatives too. If they do not fall, the piece is too long or holds a kink or a jump. Bisection
finds where it must end.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Floats, Table

TERMS = 17  # enough for a third of an oscillation
TAIL = 3  # the last so many coefficients must be rounding

# In roundings of the function's values: coefficients are dropped below the first, a kink is pursued
# down to the second, and a piece is accepted at the third. So one that ends at a kink passes.
NEGLIGIBLE = 1.0
ROUGH = 8.0
ACCEPTED = 32.0

# A function may lose digits of its own, as 1 − cos t does near zero; but no more than this share.
MOST_NOISE = 1e-6

MOST_HALVINGS = 128  # from a frame of the screen to far below the period of any atom


def powers_of_chebyshev(terms: int) -> Table:
    """Row k has the coefficients of the Chebyshev polynomial Tₖ, on the interval from 0 to 1."""
    bases = (Chebyshev.basis(k, domain=(0, 1)).convert(kind=Polynomial) for k in range(terms))
    return np.array([np.pad(basis.coef, (0, terms - len(basis.coef))) for basis in bases])


NODES = (1 - np.cos(np.linspace(0, math.pi, TERMS))) / 2
GAPS = np.diff(NODES)[:, None]
TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(2 * NODES - 1, TERMS - 1))
ORDERS = np.arange(TERMS)
TO_POWERS = powers_of_chebyshev(TERMS)
BINOMIALS = np.array([[math.comb(n, k) for k in range(TERMS)] for n in range(TERMS)], float)

Sample = Callable[[list[float]], Table]
"""Gives a row for each time and a column for each function. NaN marks a time that has no value."""


class Piece(NamedTuple):
    end: float
    width: float
    coefficients: Table  # for each function, of the powers of (t − start) / width
    noise: Floats  # how far each may be from its function


class Fit(NamedTuple):
    coefficients: Table  # a column for each function
    tail: Floats
    size: Floats
    rounding: Floats


class Fitting:
    """The search for one piece."""

    def __init__(self, sample: Sample, start: float, longest: float, peak: Floats) -> None:
        self.sample = sample
        self.start = start
        self.longest = longest
        self.least_rounding: Floats = EPSILON * peak

    def fit(self, low: float, high: float) -> Fit:
        times = (low + (high - low) * NODES).tolist()
        # A jump within a few roundings of an end lies between this piece and the next.
        nudge = min(4 * math.ulp(high), (high - low) / 2)
        times = [min(max(time, low + nudge), high - nudge) for time in times]
        values = self.sample(times)
        coefficients = TO_CHEBYSHEV @ (values - values[0])
        coefficients[0] += values[0]
        size = np.abs(values).max(axis=0)
        slope = np.sort(np.abs(values[1:] - values[:-1]) / GAPS, axis=0)[TERMS // 2]
        rounding = EPSILON * (size + slope * (high / (high - low)))  # the times are rounded too
        tail = np.abs(coefficients[-TAIL:]).max(axis=0)
        return Fit(coefficients, tail, size, np.maximum(rounding, self.least_rounding))

    def is_smooth(self, low: float, high: float) -> bool:
        found = self.fit(low, high)
        return bool((found.tail <= ROUGH * found.rounding).all())

    def learn_noise(self, whole: Fit, end: float) -> None:
        """Over so short a time a smooth function is a polynomial, and what is left is noise."""
        width = end - self.start
        lows = (self.start + 0.29 * width, self.start + 0.71 * width)
        if (short := width / 256) > 64 * math.ulp(end):
            noise = np.minimum(*(self.fit(low, low + short).tail for low in lows))
            noise = np.where(noise <= MOST_NOISE * whole.size, noise, 0.0)
            self.least_rounding = np.fmax(self.least_rounding, np.fmax(noise, EPSILON * whole.size))

    def first_break(self, high: float) -> float:
        """Halve a rough stretch until both halves are smooth."""
        low = self.start
        for _ in range(MOST_HALVINGS):
            middle = (low + high) / 2
            if not low < middle < high:
                break
            if not self.is_smooth(low, middle):
                high = middle
            elif not self.is_smooth(middle, high):
                low = middle
            else:
                return middle
        return high

    def piece(self) -> Piece:
        end = self.start + self.longest
        found = self.fit(self.start, end)
        for attempt in range(MOST_HALVINGS):
            if is_accepted(found):
                break
            if attempt % 2:
                end = self.first_break(end)
            else:
                self.learn_noise(found, end)
            found = self.fit(self.start, end)
        # A sliver before a kink has too few digits for derivatives, so look back from the kink.
        if end - self.start < self.longest / 16:
            low = max(0.0, end - self.longest)
            if low < self.start and is_accepted(wider := self.fit(low, end)):
                return self.as_piece(wider, low, end)
        return self.as_piece(found, self.start, end)

    def as_piece(self, found: Fit, low: float, high: float) -> Piece:
        noise = np.maximum(NEGLIGIBLE * found.rounding, 2 * found.tail)
        matters = np.abs(found.coefficients) > noise
        matters[0] = True
        kept = np.logical_or.accumulate(matters[::-1])[::-1]
        powers = (found.coefficients * kept).T @ TO_POWERS
        if low < self.start:  # Taylor's shift
            shift = (self.start - low) / (high - low)
            powers = powers @ (BINOMIALS * shift ** np.abs(ORDERS[:, None] - ORDERS))
        return Piece(high, high - low, powers, ACCEPTED * np.maximum(found.rounding, found.tail))


def is_accepted(found: Fit) -> bool:
    return bool((found.tail <= ACCEPTED * found.rounding).all())


def next_piece(sample: Sample, start: float, longest: float, peak: Floats) -> Piece:
    """The polynomials from this time on, for `longest` or for as long as they hold. What has died
    away to the rounding of a function's `peak` is not followed."""
    with np.errstate(invalid="ignore"):
        return Fitting(sample, start, max(longest, 1024 * math.ulp(start)), peak).piece()
