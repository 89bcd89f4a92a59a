"""Points and directions, between a body's own frame and the world's."""

from typing import Any

import numpy as np

from newtonia.components.motion import Orientation, Position, turns_of
from newtonia.core.base.checks import Triple, vector
from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.jit import Floats, Table
from newtonia.core.numerics.images import nearest_images
from newtonia.core.world.access import simulation_of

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


def world_point(end: End, offset: Point) -> Triple:
    """Where a link is attached now."""
    if not isinstance(end, Entity):
        return vector(end, "The point")
    place = end[Position]
    x, y, z = rotation_of(end) @ offset if any(offset) else CENTRE
    return place.x + float(x), place.y + float(y), place.z + float(z)


def body_point(owner: Entity, point: Point) -> Triple:
    """A world point in a body's own frame."""
    offset = np.subtract(point, owner[Position].vector)
    if any(lengths := period_around(owner)):
        offset = nearest_images(lengths, offset)
    return vector(offset @ rotation_of(owner), "The point")


def period_around(body: Entity) -> tuple[float, ...]:
    """The lengths after which its world wraps round, with zero on an axis where it does not."""
    systems: list[Any] = simulation_of(owner_of(body)).systems
    return next((s._lengths() for s in systems if hasattr(s, "_lengths")), (0.0, 0.0, 0.0))  # noqa: SLF001


def as_tuples(table: Any) -> Any:
    """For keeping in a component, which compares and saves them as plain numbers."""
    return tuple(map(tuple, np.asarray(table, float).tolist()))
