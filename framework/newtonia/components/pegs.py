"""The pegs that a rope `catches` on. They are parallel, and have no ends.

A rope remembers those that it lies on, from a to b, with one number each. Its sign says which way
the rope runs round, its whole part which peg it is, and its fraction through what angle.
"""

import math
from typing import Any

import numpy as np

from newtonia.components.frames import CENTRE, End, rotation_of, world_point
from newtonia.components.matter import Radius
from newtonia.components.motion import Orientation
from newtonia.components.route import STRAIGHT
from newtonia.components.shapes import Cylinder
from newtonia.core.base.checks import Triple, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table, kernel

CAUGHT = tuple(f"_caught_{k}" for k in range(8))  # the fields of a `Rope`
MOST_WRAP = 2.0**24  # radians
GRAZING = 1e-6  # a rope may start this share of a peg's radius inside it


@kernel
def pack_catch(peg: int, side: float, wrap: float) -> float:
    """The pegs count from 1. A wrap may be a little below zero."""
    return side * (peg + (wrap + 1.0) / MOST_WRAP)


@kernel
def unpack_catch(number: float) -> tuple[int, float, float]:
    return int(abs(number)), math.copysign(1.0, number), abs(number) % 1.0 * MOST_WRAP - 1.0


def caught_by(rope: Any) -> list[tuple[End, float, float]]:
    """Each peg that it lies on, with the signed radius and the angle."""
    found = [unpack_catch(number) for name in CAUGHT if (number := getattr(rope, name))]
    pegs = [(rope.catches[peg - 1], side, wrap) for peg, side, wrap in found]
    return [(peg, side * radius_of(peg), wrap) for peg, side, wrap in pegs]


def radius_of(peg: End) -> float:
    if not isinstance(peg, Entity):
        return 0.0
    if Cylinder in peg:
        return peg[Cylinder].radius
    return peg[Radius].value if Radius in peg else 0.0


def measure_pegs(rope: Any) -> Triple:
    """Their axis. It also sees that the rope starts clear of them."""
    start = np.array(world_point(rope.a, rope.at_a))
    span = world_point(rope.b, rope.at_b) - start
    offsets = np.array([world_point(peg, CENTRE) for peg in rope.catches]) - start
    axis = axis_of_pegs(rope.catches, span, offsets)
    span = np.cross(axis, span)
    for peg, offset in zip(rope.catches, np.cross(axis, offsets), strict=True):
        share = np.clip(offset @ span / (span @ span or 1.0), 0, 1)
        least = max(radius_of(peg) * (1 - GRAZING), STRAIGHT * math.hypot(*span))
        if math.hypot(*(offset - share * span)) <= least:
            raise SceneError(
                f"A Rope starts out through its peg {peg}, so it could lie on either side. Move "
                "the peg aside, or move an end of the rope."
            )
    return vector(axis, "The axis")


def axis_of_pegs(pegs: Any, span: Floats, offsets: Table) -> Floats:
    """The z of the first that has an Orientation; else square to the plane of rope and pegs."""
    for peg in pegs:
        if isinstance(peg, Entity) and Orientation in peg:
            return np.asarray(rotation_of(peg)[:, 2])
    for offset in offsets:
        normal = np.cross(span, offset)
        if (size := math.hypot(*normal)) > STRAIGHT * math.hypot(*span) * math.hypot(*offset):
            return np.asarray(normal / math.copysign(size, normal[2]) + 0.0)
    return np.array([0.0, 0.0, 1.0])
