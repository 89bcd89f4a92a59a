"""Looking at a function as finely as its margins ask, by bisection."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from newtonia.core.jit import Table, kernel
from newtonia.core.numerics.switches.looking import Look, look_at
from newtonia.core.numerics.switches.margins import HIGH, LOW, VALUE

# A margin is taken to change no faster than this many times the steepest slope that was seen.
STEEPEST = 2.0

# A margin this near to a level may be the rounding of a body at rest, which flickers for ever.
ROUNDING = 1e-13

MOST_LOOKS = 20_000  # in a survey of a whole function


def sift(
    look: Callable[[float], Look],
    first: Look,
    last: Look,
    earlier: Look | None,
    finest: float,
    usual: float = 0.0,
) -> Iterator[Look]:
    """Looks in order of time, up to the last. Between two of them nothing switches, or else no
    more than `finest` passes. Within a `usual` time, margins that may be rounding are passed over.
    """
    waiting = [(first, last, earlier)]
    while waiting:  # no span is halved below the finest
        start, end, third = waiting.pop()
        span = end.time - start.time
        if span <= finest or is_clear(start, end, third, ROUNDING if span <= usual else 0.0):
            yield end
        else:
            middle = look((start.time + end.time) / 2)
            waiting += [(middle, end, start), (start, middle, end)]


def is_clear(start: Look, end: Look, third: Look | None, rounding: float) -> bool:
    """A third look, before or after the two, shows how the margins bend."""
    if third is None or start.margins is None or end.margins is None or third.margins is None:
        return False
    if not len(start.margins) == len(end.margins) == len(third.margins):
        return False
    neighbour = start if third.time < start.time else end
    assert neighbour.margins is not None
    scale = (end.time - start.time) / (abs(third.time - neighbour.time) or np.inf)
    return stay_clear(start.margins, end.margins, neighbour.margins, third.margins, scale, rounding)


@kernel
def stay_clear(
    start: Table, end: Table, neighbour: Table, third: Table, scale: float, rounding: float
) -> bool:
    """Whether no margin could get from its start to a level, and from there to its end."""
    for k in range(len(start)):
        if not is_live(start, end, k, rounding):
            continue
        if start[k, LOW] != end[k, LOW] or start[k, HIGH] != end[k, HIGH]:
            return False
        inside = abs(end[k, VALUE] - start[k, VALUE])
        outside = scale * abs(third[k, VALUE] - neighbour[k, VALUE])
        both = start[k, VALUE] + end[k, VALUE]
        room = min(both - 2.0 * start[k, LOW], 2.0 * start[k, HIGH] - both)
        if STEEPEST * max(inside, outside) > room:
            return False
    return True


@kernel(inline=True)
def is_live(start: Table, end: Table, k: int, rounding: float) -> bool:
    """It is neither rounding, nor infinite, nor NaN."""
    return bool(rounding <= abs(start[k, VALUE]) + abs(end[k, VALUE]) < np.inf)


@kernel
def any_crossed(start: Table, end: Table, rounding: float) -> bool:
    for k in range(len(start)):
        has_crossed = start[k, LOW] != end[k, LOW] or start[k, HIGH] != end[k, HIGH]
        if has_crossed and is_live(start, end, k, rounding):
            return True
    return False


def has_switched(start: Look, end: Look, rounding: float = ROUNDING) -> bool:
    if start.margins is None or end.margins is None or len(start.margins) != len(end.margins):
        return True
    return any_crossed(start.margins, end.margins, rounding)


def has_only_rounded(start: Look, end: Look) -> bool:
    return has_switched(start, end, 0.0) and not has_switched(start, end)


def time_before_switch(
    look: Callable[[float], Look], first: Look, last: Look, finest: float, usual: float, most: int
) -> float:
    """That of the last look before anything switches, or before the `most` looks run out."""
    before = first
    for count, found in enumerate(sift(look, first, last, None, finest, usual)):
        if has_switched(before, found) or count > most:
            break
        before = found
    return before.time


def places_to_sample(function: Callable[[float], object], start: float, end: float) -> list[float]:
    """Of a function of one number: some between each two of its switches."""

    def look(x: float) -> Look:
        return look_at(x, function, x)

    first = look(start)
    if not first.can_switch or first.margins is None:
        return []
    looks = sift(look, first, look(end), None, 1e-7 * (end - start))
    return [found.time for found in itertools.islice(looks, MOST_LOOKS)][:-1]
