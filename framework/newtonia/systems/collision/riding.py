"""Tracks that cross themselves. A body that rides one stretch passes through the other.

Where the two only touch, as at the foot of a loop, nothing in the present tells them apart. So each
body remembers the piece that it rides.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, Shape, Vec, kernel
from newtonia.core.numerics.vectors import dot, norm, row
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.pieces import Piece, Pieces
from newtonia.systems.collision.tolerances import HOP
from newtonia.systems.collision.tree import next_near

# The columns: the body's id; a track's id and the number of a piece; when the step began in which
# those were noted; and the two as they were then, in case the step is done again.
ID = 0
TRACK = 1
PIECE = 2
BEGAN = 3
EARLIER = 4


class Riders(Record):
    table: Annotated[NDArray[np.float64], Shape("float64", (None, 6))] = Record.blank()
    origin: Checkpoint = Record.blank()


@kernel(inline=True)
def has_crossings(pieces: Pieces, b: int) -> bool:
    if b < 0 or not len(pieces.crossings):
        return False
    return bool(pieces.first_crossing[b + 1] > pieces.first_crossing[b])


@kernel(inline=True)
def way_between(piece: Piece, start: float, length: float, lap: float) -> float:
    """Along the track, from a piece to another stretch."""
    apart = abs(piece.distance + piece.length / 2 - start - length / 2)
    return float(max(0.0, min(apart, lap - apart) - (piece.length + length) / 2))


@kernel
def is_passed(colliders: Colliders, b: int, current: int, other: int) -> bool:
    """Whether a crossing is a short cut from the current piece to the other."""
    if current < 0:
        return False
    pieces = colliders.pieces
    here = pieces.table[colliders.first[b] + current]
    there = pieces.table[colliders.first[b] + other]
    for crossing in pieces.crossings[pieces.first_crossing[b] : pieces.first_crossing[b + 1]]:
        way = way_between(here, there.distance, there.length, crossing.lap)
        for near, far in ((crossing.first, crossing.second), (crossing.second, crossing.first)):
            to = way_between(here, near, 0.0, crossing.lap)
            fro = way_between(there, far, 0.0, crossing.lap)
            if max(to, fro) < crossing.loop / 2 and to + fro + crossing.loop / 4 < way:
                return True
    return False


@kernel
def distance_to_chord(pieces: Pieces, piece: Piece, p: Vec) -> float:
    start = row(pieces.corner, piece.start)
    chord = row(pieces.corner, piece.start + 1) - start
    offset = Vec(p.x, p.y, 0.0) - start
    return norm(offset - min(1.0, max(0.0, dot(offset, chord) / dot(chord, chord))) * chord)


@kernel
def find_current_piece(
    riders: Riders, colliders: Colliders, state: State, a: int, b: int, p: Vec, look: float
) -> int:
    """The number of the piece of the track b that a rides, or -1. p is a's place in b's frame."""
    pieces = colliders.pieces
    first = colliders.first[b]
    entry = riders.table[a]
    hop = 2.0 * colliders.bound[a] + HOP * pieces.crossings[pieces.first_crossing[b]].loop
    shift = EARLIER - TRACK if entry[BEGAN] == state.time else 0
    last = int(entry[PIECE + shift]) if entry[TRACK + shift] == state.ids[b] else -1
    known = 0 <= last < colliders.first[b + 1] - first
    if not known or distance_to_chord(pieces, pieces.table[first + last], p) > hop + look:
        last = -1
    best = -1
    least = math.inf
    k = next_near(pieces, b, -1, p, hop)
    while k >= 0:
        distance = distance_to_chord(pieces, pieces.table[first + k], p)
        misfit = abs(distance - colliders.size[a])
        if distance <= hop and misfit < least and not is_passed(colliders, b, last, k):
            best = k
            least = misfit
        k = next_near(pieces, b, k, p, hop)
    return best


@kernel
def remember_current_piece(riders: Riders, state: State, a: int, b: int, current: int) -> None:
    entry = riders.table[a]
    if entry[BEGAN] != riders.origin.time:
        entry[BEGAN] = riders.origin.time
        entry[EARLIER] = entry[TRACK]
        entry[EARLIER + 1] = entry[PIECE]
    if current >= 0 or entry[TRACK] == state.ids[b]:
        entry[TRACK] = state.ids[b]
        entry[PIECE] = current
