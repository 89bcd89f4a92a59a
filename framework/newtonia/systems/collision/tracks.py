"""Cutting a Polyline or a Curve into pieces, and finding where it crosses itself."""

import math
from typing import Any

import numpy as np
from numpy.polynomial import polynomial

from newtonia.core.base.tolerances import SLIGHT, TINY
from newtonia.core.jit import Floats, Table
from newtonia.core.numerics.curves import Curves, corners_of
from newtonia.core.numerics.neighbours import Neighbours, find_pairs
from newtonia.core.numerics.polygons import as_complex, closest_approach, wedge
from newtonia.systems.collision.pieces import BEND, CROSSING, PIECE, PRISM
from newtonia.systems.collision.tolerances import MOST_BEND, SHORTEST_LOOP, SKIN

SAMPLES = 8  # places on each polynomial at which a bend may end


def is_level(terms: Table) -> bool:
    """Whether it keeps to one z. A track that does not is only for a `Wire`."""
    return not terms[:, 1:, 2].any()


def cut_polyline(terms: Table, closed: bool) -> tuple[Any, Table]:
    """A piece for each straight run, and its two ends."""
    starts = np.union1d(0, np.flatnonzero(corners_of(terms, closed)))
    points = np.concatenate([terms[starts, 0], terms[:1, 0] if closed else terms[-1:].sum(axis=1)])
    table = np.zeros(len(starts), PIECE.dtype)
    table["kind"] = PRISM
    return measured(table, np.stack([points[:-1], points[1:]], axis=1))


def cut_curve(terms: Table, curves: Curves, number: int) -> tuple[Any, Table]:
    """A piece for each bend, and its two ends. How many there are depends on the shape alone."""
    tables = []
    ends = []
    offset = curves.sections[curves.first[number]]["start"]
    for section in range(curves.first[number], curves.first[number + 1]):
        this = curves.sections[section]
        own = slice(this["start"], this["stop"])
        polynomials = terms[own.start - offset : own.stop - offset] @ (1, 1j, 0)
        t = sample_places(polynomials)
        u = in_a_row(curves.knot[own, None] + curves.width[own, None] * t)
        places = in_a_row(derivative(polynomials, 0, t))
        tangents = derivative(polynomials, 1, t)
        points = np.column_stack([places.real, places.imag, 0 * u])
        turns = np.angle(tangents[:, 1:] / tangents[:, :-1]).ravel()
        cuts = where_to_cut(turns)
        table = np.zeros(len(cuts) - 1, PIECE.dtype)
        table["kind"] = BEND
        table["section"] = section
        table["low"] = u[cuts[:-1]]
        table["high"] = np.append(u[cuts[1:-1]], this["span"])
        curvature = np.maximum.reduceat(np.abs(turns) / np.maximum(np.diff(u), TINY), cuts[:-1])
        table["radius"] = 1 / np.maximum(curvature, TINY)
        tables.append(table)
        ends.append(np.stack([points[cuts[:-1]], points[cuts[1:]]], axis=1))
    return measured(np.concatenate(tables), np.concatenate(ends))


def derivative(polynomials: Any, order: int, t: Table) -> Any:
    """Of each polynomial, at its own row of places."""
    return polynomial.polyval(t, polynomial.polyder(polynomials.T, order)[..., None], tensor=False)


def sample_places(polynomials: Any) -> Table:
    """Evenly spaced, but with one moved onto each point of inflection, by bisection."""

    def turns_left(own: Any, t: Table) -> Any:
        return wedge(derivative(own, 1, t), derivative(own, 2, t)) > 0

    t = np.tile(np.arange(SAMPLES + 1) / SAMPLES, (len(polynomials), 1))
    left = turns_left(polynomials, t)
    which, k = np.nonzero(left[:, 1:] != left[:, :-1])
    found = t[which, k]
    for halving in range(1, 31):
        further = found + 0.5**halving / SAMPLES
        same = turns_left(polynomials[which], further[:, None])[:, 0] == left[which, k]
        found = np.where(same, further, found)
    inside = (found > SLIGHT) & (found < 1 - SLIGHT)
    t[which[inside], np.maximum(k, 1)[inside]] = found[inside]
    return t


def in_a_row(samples: Any) -> Any:
    """Each polynomial's last sample is the next one's first."""
    return np.append(samples[:, :-1], samples[-1, -1])


def where_to_cut(turns: Floats) -> Any:
    """After each so much turning, and wherever it begins to turn, ends, or turns the other way."""
    laps = np.floor(np.abs(turns).cumsum() / MOST_BEND)
    ways = np.sign(turns) * (np.abs(turns) > SKIN)
    return np.r_[0, np.flatnonzero((np.diff(laps) != 0) | (np.diff(ways) != 0)) + 1, len(turns)]


def measured(table: Any, ends: Table) -> tuple[Any, Table]:
    table["length"] = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    table["distance"] = table["length"].cumsum() - table["length"]
    return table, ends * (1, 1, 0)


def bulge_of(table: Any) -> Floats:
    """No part of a piece is further than this from its chord."""
    turn = np.minimum(2 * MOST_BEND, table["length"] / np.maximum(table["radius"], TINY))
    return np.where(table["kind"] == BEND, table["length"] * turn / 4, 0.0)


def find_crossings(table: Any, ends: Table, closed: bool) -> Any:
    """Where two stretches cross or touch, by their distances along the track."""
    start = as_complex(ends[:, 0])
    chord = as_complex(ends[:, 1] - ends[:, 0])
    total = table["length"].sum()
    turning = np.angle(chord[1:] / chord[:-1]).cumsum()
    if np.ptp(np.append(0, turning)) < math.pi / 2:
        return np.zeros(0, CROSSING.dtype)
    near = Neighbours()
    width = bulge_of(table) + SKIN * total
    find_pairs(near, np.ascontiguousarray(ends.mean(axis=1)), table["length"] / 2 + width)
    i, j = near.pairs[: near.count].T
    distance, s, t = closest_approach(start[i], chord[i], start[j], chord[j])
    first = table["distance"][i] + s * table["length"][i]
    second = table["distance"][j] + t * table["length"][j]
    shorter_way = np.minimum(second - first, total - second + first)
    width = width[i] + width[j]
    # An open track whose two ends meet is a ring, and no loop.
    real = (distance <= width) & (shorter_way > np.maximum(SHORTEST_LOOP * total, 10 * width))
    real &= (j - i > 1) & ~(closed & (j - i == len(table) - 1))
    places = np.round(np.c_[first, second][real] / (SHORTEST_LOOP * total))
    kept = np.flatnonzero(real)[np.unique(places, axis=0, return_index=True)[1]]
    found = np.zeros(len(kept), CROSSING.dtype)
    found["first"] = first[kept]
    found["second"] = second[kept]
    found["loop"] = (shorter_way if closed else second - first)[kept]
    found["lap"] = total if closed else math.inf
    return found
