"""`Lanes`: four numbers that one instruction works on at once (SIMD).

Each lane is computed as a lone number would be, and a `Vec` may have lanes for its parts. The
functions here take plain numbers too, so one formula serves both. In plain Python, lanes are a
NumPy array.
"""

from typing import Any

import numpy as np

WIDTH = 4  # an AVX2 register
Lanes = Any


def every(number: float) -> Lanes:
    return np.full(WIDTH, number)


def lanes_of(a: float, b: float, c: float, d: float) -> Lanes:
    return np.array([a, b, c, d])


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.fmax(a, b)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.fmin(a, b)


def where_positive(test: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(test > 0.0, then, otherwise)


def square_root(a: Lanes) -> Lanes:
    return np.sqrt(a)
