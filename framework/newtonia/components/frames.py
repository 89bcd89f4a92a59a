"""Points and directions, between a body's own frame and the world's."""

from typing import Any

import numpy as np

from newtonia.components.motion import Orientation, Position, turns_of
from newtonia.core.base.checks import Triple, vector
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Table

Point = Triple | tuple[float, float]
End = Entity | Point
CENTRE = (0.0, 0.0, 0.0)


def rotation_of(end: End | None) -> Table:
    """From an end's frame to the world's. A fixed point has the world's own."""
    if isinstance(end, Entity) and Orientation in end:
        return np.array(end[Orientation].matrix)
    return np.eye(3)


def turns_made(end: End | None) -> Floats:
    """∫ ω dt, in its own frame."""
    return (
        turns_of(end[Orientation])
        if isinstance(end, Entity) and Orientation in end
        else np.zeros(3)
    )


def position_of(body: Entity) -> Position:
    """A shape that has none stands at the origin."""
    return body[Position] if Position in body else Position(0, 0)


def world_point(end: End, offset: Point) -> Triple:
    """Where a link is attached now."""
    if not isinstance(end, Entity):
        return vector(end, "The point")
    place = position_of(end)
    x, y, z = rotation_of(end) @ offset if any(offset) else CENTRE
    return place.x + float(x), place.y + float(y), place.z + float(z)


def body_point(owner: Entity, point: Point) -> Triple:
    """A world point in a body's own frame."""
    return vector(np.subtract(point, position_of(owner).vector) @ rotation_of(owner), "The point")


def as_tuples(table: Any) -> Any:
    """For keeping in a component, which compares and saves them as plain numbers."""
    return tuple(map(tuple, np.asarray(table, float).tolist()))
