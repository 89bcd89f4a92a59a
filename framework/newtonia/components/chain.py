"""A chain: capsules that are pivoted end to end along a path."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from newtonia.components.links import Pivot
from newtonia.components.motion import Orientation, Position
from newtonia.components.placing import rigid_body
from newtonia.components.shapes import Capsule
from newtonia.components.tracks import point_table
from newtonia.core.base.checks import positive, whole_number
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table
from newtonia.core.world.world import World

MOST_LINKS = 10_000
MOST_POINTS = 100_000
SHARP = 0.95  # a path has a corner where the cosine of its turn is less


def chain(world: World, points: Any, mass: float, links: int, radius: float) -> list[Entity]:
    """Spawn so many pivoted capsules along a path, with this mass in all, and give them in order.

    Its ends are free. Hang it with `Pivot(links[0], at=points[0])`.
    """
    if not isinstance(world, World):
        raise SceneError(f"chain takes the world first, not {world!r}.")
    mass = positive(mass, "The mass of a chain")
    radius = positive(radius, "The radius of a chain")
    if not 1 <= (links := whole_number(links, "The number of links")) <= MOST_LINKS:
        raise SceneError(f"A chain has from 1 to {MOST_LINKS:,} links, not {links:,}.")
    joints = joints_along(point_table(points, "The points of a chain", MOST_POINTS), links)
    spans = np.diff(joints, axis=0)
    lengths = np.linalg.norm(spans, axis=1)
    if lengths.min() <= 2 * radius * (links > 2):
        raise SceneError(
            f"A link of this chain would be {lengths.min():.3g} long, so with a radius of "
            f"{radius:g} its two neighbours would overlap. Use fewer links, or a smaller radius."
        )
    bodies = [
        world.spawn(
            Position(*(start + span / 2)),
            pointing_along(span / length),
            *rigid_body(Capsule(length, radius), mass * length / lengths.sum()),
        )
        for start, span, length in zip(joints[:-1], spans, lengths, strict=True)
    ]
    for (first, second), joint in zip(pairwise(bodies), joints[1:-1], strict=True):
        world.spawn(Pivot(first, second, at=joint))
    return bodies


def joints_along(path: Table, links: int) -> Table:
    """Evenly spaced, but that the nearest one moves to each corner, which keeps the length."""
    path = path[np.r_[True, np.diff(path, axis=0).any(axis=1)][: len(path)]]
    if len(path) < 2:
        raise SceneError("A chain needs two different points at least, as in [(0, 0), (1, 0)].")
    steps = np.diff(path, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    distances = np.r_[0, lengths.cumsum()]
    cosines = (steps[:-1] * steps[1:]).sum(axis=1) / (lengths[:-1] * lengths[1:])
    corners = distances[1:-1][cosines < SHARP]
    marks = {round(links * corner / distances[-1]): corner for corner in corners}
    numbers, places = np.transpose(sorted((marks | {0: 0.0, links: distances[-1]}).items()))
    reached = np.interp(np.arange(links + 1), numbers, places)
    return np.column_stack([np.interp(reached, distances, column) for column in path.T])


def pointing_along(direction: Floats) -> Orientation:
    """A turn about the body's y and then about z, which takes x there."""
    x, y, z = direction
    heading = math.atan2(y, x)
    orientation = Orientation()
    if z:
        c = math.cos(heading / 2)
        s = math.sin(heading / 2)
        dip = math.atan2(-z, math.hypot(x, y)) / 2
        orientation.quaternion = (
            c * math.cos(dip),
            -s * math.sin(dip),
            c * math.sin(dip),
            s * math.cos(dip),
        )
    else:
        orientation.angle = heading
    return orientation
