"""Checking a user's function of time against the polynomial that stands in for it."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from newtonia.core.base.checks import Check, vector
from newtonia.core.numerics.chebyshev import Piece
from newtonia.core.numerics.switches.looking import Look, checksum_of_margins, look_at
from newtonia.core.numerics.switches.search import sift

ALLOWED_NOISE = 64.0  # times that which the fit has found
MOST_LOOKS = 512  # in one piece, which then ends there


class Function(NamedTuple):
    label: str
    function: Any
    check: Check

    def look(self, time: float) -> Look:
        """A time at which it fails has no value, and the fit says so if that matters."""
        try:
            found = look_at(time, self.function, time)
            return Look(time, self.check(found.result, "Its value"), *found[2:])
        except Exception:
            return Look(time, math.nan, None, False, set())


def checksum_of(function: Function, time: float) -> float:
    found = function.look(time)
    parts = found.result if isinstance(found.result, tuple) else (found.result,)
    total = sum(part * math.sqrt(2 + k) for k, part in enumerate(parts) if math.isfinite(part))
    return float(total) + checksum_of_margins(found)


def first_miss(
    functions: list[Function], piece: Piece, start: float, glance: float, step: float
) -> float:
    """A time in the piece at which a function has a brief pulse that its fit has not; or ∞."""
    missed = math.inf
    first = 0
    for function in functions:
        rows = slice(first, first + (3 if function.check is vector else 1))
        first = rows.stop
        if looks := looks_inside(function, start, piece.end, glance, step):
            times = np.array([look.time for look in looks])
            fitted = polyval((times - start) / piece.width, piece.coefficients[rows].T)
            values = np.array([np.broadcast_to(look.result, len(fitted)) for look in looks])
            is_off = (np.abs(fitted.T - values) > ALLOWED_NOISE * piece.noise[rows]).any(axis=1)
            is_off[MOST_LOOKS - 1 :] = True
            missed = min(missed, times[is_off].min(initial=math.inf))
    return missed


def looks_inside(
    function: Function, start: float, end: float, glance: float, step: float
) -> list[Look]:
    first = function.look(start + 4 * math.ulp(end))
    if not first.can_switch or end - start <= glance:
        return []
    last = function.look(end - 4 * math.ulp(end))
    looks = sift(function.look, first, last, None, glance, step)
    return [look for look in itertools.islice(looks, MOST_LOOKS) if look is not last]
