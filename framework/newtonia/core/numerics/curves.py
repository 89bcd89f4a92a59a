"""Curves as kernels see them: polynomial pieces, in smooth sections that end at corners.

A section's parameter u runs from 0 to `span`, and is nearly its arc length. Past an end the section
goes on along its tangent, and one that is a smooth loop repeats.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Floats, Ints, Record, Table, Vec, Vectors, kernel, structs
from newtonia.core.numerics.vectors import dot, extent, norm, row

KINK = 1e-3  # curved pieces that meet at more than this angle make a corner
MOST_ITERATIONS = 100  # Newton's method needs three or four; bisection, sixty

SECTION = structs(
    start="i8",  # its pieces are those from `start` up to `stop`
    stop="i8",
    before="i8",  # the sections that it meets at a corner, or -1 at an open end
    after="i8",
    loops="?",  # it joins itself smoothly
    span="f8",
    distance="f8",  # along its curve, to its start
    length="f8",
)
ABSCISSAE, WEIGHTS = np.polynomial.legendre.leggauss(16)


class Curves(Record):
    first: Ints = Record.blank()  # curve c has the sections from first[c] up to first[c + 1]
    sections: Annotated[NDArray[Any], SECTION] = Record.blank()
    # For each piece, r(t) = Σ terms[first_term + k] tᵏ with t = (u − knot) / width.
    first_term: Ints = Record.blank()
    terms: Vectors = Record.blank()
    knot: Floats = Record.blank()
    width: Floats = Record.blank()
    distance: Floats = Record.blank()  # along its section, to its start
    abscissae: Floats = Record.blank()  # of Gauss–Legendre quadrature on [0, 1]
    weights: Floats = Record.blank()


def tangents_at(pieces: Table, t: Floats) -> Table:
    """dr/dt of each piece at each t."""
    powers = np.arange(1, pieces.shape[1])
    return np.asarray((powers * t[:, None] ** (powers - 1)) @ pieces[:, 1:])


def corners_of(pieces: Table, closed: bool) -> NDArray[np.bool_]:
    """Whether each piece begins at a corner or an open end."""
    ends = tangents_at(pieces, np.array([0.0, 1.0]))
    lengths = np.linalg.norm(ends, axis=2, keepdims=True)
    ends /= lengths
    turns = np.linalg.norm(ends[:, 0] - np.roll(ends[:, 1], 1, axis=0), axis=1)
    shorter = np.minimum(lengths[:, 0, 0], np.roll(lengths[:, 1, 0], 1))
    rounding = 4 * EPSILON * np.abs(pieces[:, 0]).max() / shorter
    found: NDArray[np.bool_] = turns > (KINK if pieces.shape[1] > 2 else rounding)
    found[0] |= not closed
    return found


def pack_curves(curves: Sequence[tuple[Table, bool]]) -> Curves:
    """From each curve's pieces, and whether it is closed."""
    sections = []
    terms = []
    counts = []
    per_piece = []
    first = [0]
    piece_count = 0
    t = (ABSCISSAE + 1) / 2
    for pieces, closed in curves:
        corners = corners_of(pieces, closed)
        starts = np.union1d(0, np.flatnonzero(corners))
        stops = np.append(starts[1:], len(pieces))
        numbers = first[-1] + np.arange(len(starts))
        width = np.linalg.norm(pieces[:, 1:].sum(axis=1), axis=1)
        length = np.linalg.norm(tangents_at(pieces, t), axis=2) @ WEIGHTS / 2
        knot = np.append(0, width.cumsum())
        distance = np.append(0, length.cumsum())
        own = np.zeros(len(starts), SECTION.dtype)
        own["start"] = piece_count + starts
        own["stop"] = piece_count + stops
        own["before"] = np.roll(numbers, 1)
        own["after"] = np.roll(numbers, -1)
        if not closed:
            own["before"][0] = own["after"][-1] = -1
        own["loops"] = not corners.any()
        own["span"] = knot[stops] - knot[starts]
        own["distance"] = distance[starts]
        own["length"] = distance[stops] - distance[starts]
        began = np.repeat(starts, stops - starts)
        per_piece.append([knot[:-1] - knot[began], width, distance[:-1] - distance[began]])
        sections.append(own)
        terms.append(pieces.reshape(-1, 3))
        counts.append(np.full(len(pieces), pieces.shape[1]))
        first.append(first[-1] + len(starts))
        piece_count += len(pieces)
    if not curves:
        return Curves(first=np.array(first))
    knot, width, distance = np.concatenate(per_piece, axis=1)
    return Curves(
        first=np.array(first),
        sections=np.concatenate(sections),
        first_term=np.append(0, np.concatenate(counts).cumsum()),
        terms=np.concatenate(terms),
        knot=knot,
        width=width,
        distance=distance,
        abscissae=t,
        weights=WEIGHTS / 2,
    )


@kernel(inline=True)
def find_piece(curves: Curves, section: int, u: float) -> tuple[int, float, float]:
    """The piece, t within it, and what is left of u: whole laps, or the way past an end."""
    this = curves.sections[section]
    inside = u % this.span if this.loops else min(max(u, 0.0), this.span)
    low = this.start
    high = this.stop - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if curves.knot[middle] <= inside else (low, middle - 1)
    return low, (inside - curves.knot[low]) / curves.width[low], u - inside


@kernel(inline=True)
def evaluate_piece(curves: Curves, piece: int, t: float) -> tuple[Vec, Vec, Vec]:
    """By Horner's rule."""
    r = first = second = Vec(0.0, 0.0, 0.0)
    for k in range(curves.first_term[piece + 1] - 1, curves.first_term[piece] - 1, -1):
        second = second * t + first
        first = first * t + r
        r = r * t + row(curves.terms, k)
    scale = 1.0 / curves.width[piece]
    return r, first * scale, second * (2.0 * scale * scale)


@kernel
def evaluate(curves: Curves, section: int, u: float) -> tuple[Vec, Vec, Vec]:
    """r, dr/du and d²r/du²."""
    piece, t, beyond = find_piece(curves, section, u)
    r, first, second = evaluate_piece(curves, piece, t)
    if beyond and not curves.sections[section].loops:
        return r + first * beyond, first, Vec(0.0, 0.0, 0.0)
    return r, first, second


@kernel
def frame_at(curves: Curves, section: int, u: float) -> tuple[Vec, Vec, Vec]:
    """The point, the unit tangent, and the curvature as a vector towards the centre of the bend."""
    r, first, second = evaluate(curves, section, u)
    square = dot(first, first)
    return r, first / math.sqrt(square), (second - first * (dot(second, first) / square)) / square


@kernel
def distance_along(curves: Curves, section: int, u: float) -> float:
    """The arc length from the start of the section's curve. Each lap of a smooth loop adds on."""
    this = curves.sections[section]
    piece, t, beyond = find_piece(curves, section, u)
    total = 0.0
    for k in range(len(curves.weights)):
        total += curves.weights[k] * norm(evaluate_piece(curves, piece, t * curves.abscissae[k])[1])
    stretch = this.length / this.span if this.loops else norm(evaluate_piece(curves, piece, t)[1])
    within = curves.distance[piece] + total * t * curves.width[piece]
    return float(this.distance + within + beyond * stretch)


@kernel
def nearest_parameter(curves: Curves, section: int, point: Vec, u: float) -> float:
    """Go downhill from u to where the section is nearest to a point, by Newton's method.

    A step turns the tangent by half a radian at most, and once the place is bracketed a step that
    would leave the bracket bisects it.
    """
    low = -math.inf
    high = math.inf
    for _ in range(MOST_ITERATIONS):
        r, first, second = evaluate(curves, section, u)
        apart = point - r
        square = dot(first, first)
        step = dot(apart, first) / max(square - dot(apart, second), 1e-3 * square)
        bend = abs(step) * extent(second)
        if abs(step) <= 4.0 * EPSILON * (abs(u) + extent(point) + extent(r)):
            return u + step
        low, high = (u, high) if step > 0.0 else (low, u)
        u += step if bend < 0.5 else 0.5 * step / bend
        if not low < u < high:
            u = (low + high) / 2 if high - low < math.inf else u
            if not low < u < high:
                break
    return u
