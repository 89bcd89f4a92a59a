"""The components of a uniform body, and of one that rests on a slope."""

import math
from typing import Any

import numpy as np

from newtonia.components.frames import rotation_of
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import Orientation, Position, Velocity
from newtonia.components.shapes import Box, Capsule, Cylinder, Incline, Polygon, Polyhedron, Segment
from newtonia.components.volumes import volume
from newtonia.core.base.angles import direction_of
from newtonia.core.base.checks import number, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity


def rigid_body(
    shape: Any, mass: float | None = None, *, density: float | None = None, velocity: Any = (0, 0)
) -> tuple[Any, ...]:
    """The shape, a `Mass`, its `Inertia` and a `Velocity`, to be spawned with a `Position`.

    An `Incline` is placed by its foot, so it gets no `Inertia`: it slides, and does not tip.

    Unpack them into `spawn` with `*`. A `Radius` is a sphere. The density of a flat shape is per
    area, and that of a line per length.
    """
    size = volume(shape)
    if (mass is None) == (density is None):
        raise SceneError(
            "rigid_body takes either a mass or a density, as in rigid_body(shape, mass=2)."
        )
    weight = Mass(positive(density, "The density") * size if mass is None else mass)
    motion = Velocity(*vector(velocity, "The velocity"))
    if isinstance(shape, Incline):
        return shape, weight, motion
    return shape, weight, Inertia.of(shape, weight.value), motion


def resting_on(incline: Entity, shape: Any, distance: float) -> tuple[Position, Orientation]:
    """For a shape that lies on the slope, with its x along it and its centre this far up it."""
    if not isinstance(incline, Entity) or Incline not in incline:
        raise SceneError(
            "resting_on takes the entity of an Incline first, as world.spawn(Incline(30, 4)) "
            f"returns it, not {incline!r}."
        )
    slope = incline[Incline]
    if not 0 <= (distance := number(distance, "The distance")) <= slope.length:
        raise SceneError(
            f"The distance must be from 0 to {slope.length:g}, the length of the slope, not "
            f"{distance:g}. Make the Incline longer."
        )
    cosine, sine = direction_of(slope.degrees)
    height = height_of_centre(shape)
    offset = distance * cosine - height * sine, distance * sine + height * cosine, 0.0
    foot = incline[Position].vector if Position in incline else np.zeros(3)
    return Position(*(foot + rotation_of(incline) @ offset)), orientation_on(incline)


def orientation_on(incline: Entity) -> Orientation:
    """The incline's own turn, after that of its slope."""
    base = incline[Orientation] if Orientation in incline else Orientation()
    tilt = math.radians(incline[Incline].degrees)
    turned = Orientation()
    if not (base.x or base.y):
        turned.angle = base.angle + tilt
        return turned
    w, x, y, z = base.quaternion
    c = math.cos(tilt / 2)
    s = math.sin(tilt / 2)
    turned.quaternion = w * c - z * s, x * c + y * s, y * c - x * s, z * c + w * s
    return turned


def height_of_centre(shape: Any) -> float:
    """Above the lowest point of a shape that is not turned."""
    match shape:
        case Radius():
            return shape.value
        case Box():
            return shape.height / 2
        case Cylinder() | Capsule():
            return shape.radius
        case Polygon() | Polyhedron() | Incline():
            return -min(vertex[1] for vertex in shape.vertices)
        case Segment():
            return -min(shape.start[1], shape.end[1])
    raise SceneError(
        f"resting_on takes a solid shape second, such as Box(1, 2) or Radius(1), not {shape!r}."
    )
