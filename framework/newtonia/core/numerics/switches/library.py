"""Where the functions of Python, `math` and NumPy switch, by their names."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.numerics.switches.margins import (
    note_difference,
    note_levels,
    note_multiples,
    varies,
)

SMOOTH_NAMES = """
    acos add all any append arange arccos arcsin arctan arctan2 argwhere array asarray
    asin atan atan2 atleast_1d atleast_2d average broadcast_to callable cbrt column_stack
    concatenate copy count_nonzero cross cumsum deg2rad degrees det diag diff dist divide dot einsum
    empty empty_like errstate expand_dims eye fill fill_diagonal flatnonzero flatten fsum full
    full_like getattr hasattr hstack hypot identity inner inv isfinite isinf isinstance isnan item
    iter ix_ len linspace log log10 log1p log2 logical_and logical_not logical_or matmul mean
    multiply nan_to_num negative next nonzero norm ones ones_like outer polyval print prod rad2deg
    radians ravel repeat reshape roll select shape solve sqrt square squeeze stack std subtract sum
    swapaxes take tan tensordot tile tolist trace transpose triu_indices var vecdot vstack where
    zeros zeros_like
"""
SMOOTH = set(SMOOTH_NAMES.split())

# An exponential is smooth, but e^(−x²) makes a pulse whose tails no error estimate sees.
EXPONENTS = (-math.inf, -36.0, -16.0, -4.0, 4.0, 16.0, 36.0, math.inf)


def at_zero(x: Any, *_: Any, **__: Any) -> None:
    note_difference(x)


def at_zero_of_second(_: Any, x: Any, **__: Any) -> None:
    note_difference(x)


def where_equal(a: Any, b: Any, *_: Any, **__: Any) -> None:
    note_difference(a, b)


def at_bounds(x: Any, *bounds: Any, **named: Any) -> None:
    for bound in (*bounds[:2], *(named[name] for name in named if name != "out")):
        note_difference(x, bound)


def as_exponential(x: Any, *_: Any, **__: Any) -> None:
    note_levels(x, EXPONENTS)


def as_power(base: Any, exponent: Any, *_: Any, **__: Any) -> None:
    """Only the base of x² varies, and that is smooth. The exponent of e^x is what counts."""
    if varies(exponent) and isinstance(base, int | float) and base in (2, math.e, 10):
        note_levels(exponent, EXPONENTS)


def each_quarter_turn(x: Any, *_: Any, **__: Any) -> None:
    """A sine does not switch, but a margin that holds one must be sampled often enough."""
    note_multiples(x, math.pi / 2, can_switch=False)


def at_whole_numbers(x: Any, *_: Any, **__: Any) -> None:
    note_multiples(x, 1.0)


def at_halves(x: Any, digits: int = 0, *, ndigits: int = 0, decimals: int = 0) -> None:
    note_multiples(x, 0.5 * 10.0 ** -(digits + ndigits + decimals))


def at_multiples(x: Any, period: Any, *_: Any, **__: Any) -> None:
    note_multiples(x, period)


def at_knots(x: Any, knots: Any, *_: Any) -> None:
    note_levels(x, np.concatenate([[-np.inf], knots, [np.inf]]))  # type: ignore[arg-type]


def at_tolerance(a: Any, b: Any, **tolerances: float) -> None:
    apart = max(tolerances.get("atol", 0.0), tolerances.get("abs_tol", 0.0))
    share = max(tolerances.get("rtol", 0.0), tolerances.get("rel_tol", 0.0))
    note_difference(a, b)
    note_difference(np.abs(np.subtract(a, b)), apart + share * np.abs(b))


def where_another_leads(*given: Any, axis: Any = None, **_: Any) -> None:
    """For `max` and `min`, of several numbers or of one collection."""
    items = given[0] if len(given) == 1 else given
    if isinstance(items, list | tuple | np.ndarray) and varies(values := np.asarray(items)):
        note_difference(np.diff(np.sort(values, axis=axis), axis=axis or 0))


SWITCHING: dict[str, Callable[..., None]] = {
    name: note
    for names, note in (
        ("abs absolute fabs sign heaviside", at_zero),
        ("copysign", at_zero_of_second),
        ("maximum minimum fmax fmin", where_equal),
        ("less less_equal greater greater_equal equal not_equal", where_equal),
        ("clip", at_bounds),
        ("exp expm1 exp2 tanh sinh cosh erf erfc", as_exponential),
        ("pow power", as_power),
        ("sin cos", each_quarter_turn),
        ("floor ceil trunc", at_whole_numbers),
        ("round around rint", at_halves),
        ("mod fmod divmod floor_divide", at_multiples),
        ("interp", at_knots),
        ("isclose allclose", at_tolerance),
        ("max min amax amin argmax argmin", where_another_leads),
    )
    for name in names.split()
}
