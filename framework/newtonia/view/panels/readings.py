"""The numbers that can be read off a body or a link, each with its dimension."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.links import Link, path_of
from newtonia.components.matter import Inertia, Mass
from newtonia.components.motion import AngularVelocity, Fixed, Orientation, Position, Velocity
from newtonia.components.pushes import Push
from newtonia.components.shapes import Incline
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.ecs.spec import spec_of
from newtonia.core.jit import Floats
from newtonia.core.world.access import world_of
from newtonia.measure.free_body import acceleration, forces, shares_on
from newtonia.measure.totals import energy, momentum
from newtonia.view.scene.naming import in_words, kinds_of, link_of, name_of
from newtonia.view.scene.noise import noise_of
from newtonia.view.scene.pushes import force_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.tolerances import NOISE

# The dimensions of the built-in components' and systems' fields and properties, by their names.
DIMENSIONS = {
    **dict.fromkeys(
        ("length", "rest_length", "distance", "radius", "at", "at_a", "at_b"), "length"
    ),
    **dict.fromkeys(
        ("width", "height", "depth", "start", "end", "softening", "position", "rest", "limits"),
        "length",
    ),
    **dict.fromkeys(("left", "right", "bottom", "top", "back", "front"), "length"),
    **dict.fromkeys(("speed", "velocity", "wind"), "speed"),
    **dict.fromkeys(("tension", "tensions", "force", "load", "limit"), "force"),
    **{name: name for name in ("mass", "angle", "degrees", "torque", "power", "stiffness")},
    "field": "acceleration",
    "angular_velocity": "spin",
}
ON_AN_AXLE = {
    **dict.fromkeys(("position", "rest", "limits"), "angle"),
    **{"speed": "spin", "load": "torque", "limit": "torque", "stiffness": ""},
}
AXIAL = ("spin", "torque")  # in the plane, these have only a z


class Reading(NamedTuple):
    name: str
    dimension: str
    read: Callable[[], Any]  # a number, a 3-vector or words


def dimension_of(kind: type, name: str, entity: Entity | None) -> str:
    """Nothing is known of a plugin's names, and on a hinge a speed is an angle's."""
    if not kind.__module__.startswith("newtonia."):
        return ""
    if name in ON_AN_AXLE and entity and hasattr(type(link_of(entity)), "angle"):
        return ON_AN_AXLE[name]
    return DIMENSIONS.get(name, "")


def value_of(entity: Entity, reading: Reading) -> Any:
    """Without rounding noise. None if there is no such thing now, as when the body is gone."""
    try:
        value = reading.read() if entity.alive else None
    except SceneError:
        return None
    if value is None or isinstance(value, str):
        return value
    if (value := np.asarray(value)).dtype.kind not in "fiub":
        return None
    mass = entity[Mass].value if Mass in entity else None
    return np.where(
        np.abs(value + 0.0) < noise_of(world_of(entity), reading.dimension, mass), 0.0, value
    )


def readings_of(entity: Entity) -> list[Reading]:
    if link := link_of(entity):
        return [*link_readings(entity, type(link)), *plugin_readings(entity)]
    if Push in entity:
        return [Reading("force", "force", lambda: force_of(entity[Push], world_of(entity).time))]
    return [*body_readings(entity), *orbit_readings(entity), *plugin_readings(entity)]


def body_readings(body: Entity) -> Iterator[Reading]:
    if Position in body:
        yield Reading("position", "length", lambda: body[Position].vector)
    if moves := Velocity in body and Fixed not in body:
        yield Reading("velocity", "speed", lambda: body[Velocity].vector)
        yield Reading("speed", "speed", lambda: body[Velocity].speed)
        yield Reading("direction", "angle", lambda: direction_in_plane(body))
        yield Reading("acceleration", "acceleration", pull := partial(net_of, body, acceleration))
        yield Reading("|acceleration|", "acceleration", lambda: math.hypot(*pull()))
    if free := moves and Mass in body and Driven not in body:
        yield Reading("net force", "force", partial(net_of, body, lambda b: forces(b).net))
        yield Reading("momentum", "momentum", partial(momentum, body))
    if Inertia in body or Driven in body:
        yield Reading("angle", "angle", lambda: angle_in_plane(body))
        yield Reading("spin", "spin", lambda: body[AngularVelocity].vector)
    if Incline in body:
        yield Reading("slope", "degrees", lambda: body[Incline].degrees)
        yield Reading("length", "length", lambda: body[Incline].length)
    if Mass in body:
        yield Reading("mass", "mass", lambda: body[Mass].value)
    if free or (Inertia in body and Driven not in body):
        yield Reading("kinetic energy", "energy", lambda: energy(body).kinetic)
    if free:
        yield Reading("potential energy", "energy", lambda: energy(body).potential)
        yield Reading("total energy", "energy", lambda: energy(body).total)


def net_of(body: Entity, read: Callable[[Entity], Floats]) -> Floats:
    """Forces that balance leave rounding in proportion to their sizes."""
    net = read(body)
    parts = np.reshape([share.force for share in shares_on(body)], (-1, 3))
    balanced = np.abs(parts.sum(axis=0)) <= NOISE * np.abs(parts).sum()
    return np.where(balanced & (Driven not in body), 0.0, net)


def direction_in_plane(body: Entity) -> float | None:
    """Of its velocity, anticlockwise from +x. A body at rest has none."""
    velocity = body[Velocity]
    noise = noise_of(world_of(body), "speed")
    x, y = (part if abs(part) > noise else 0.0 for part in (velocity.x, velocity.y))
    return math.atan2(y, x) if (x or y) and not velocity.z else None


def angle_in_plane(body: Entity) -> float | None:
    turn = body[Orientation]
    return None if turn.x or turn.y else turn.total_angle


def orbit_readings(body: Entity) -> Iterator[Reading]:
    def element(name: str) -> Any:
        if (orbit := WorldArrays(world_of(body)).orbit(store_of(body).row_of(body))) is None:
            return None
        value = getattr(orbit, name)
        if name == "primary":
            return name_of(value)
        if name == "eccentricity":
            return round(value, 9)
        return value if math.isfinite(orbit.period) or name == "periapsis" else "it escapes"

    if Position in body and element("primary"):
        yield Reading("orbits", "", partial(element, "primary"))
        yield Reading("eccentricity", "", partial(element, "eccentricity"))
        yield Reading("periapsis", "length", partial(element, "periapsis"))
        yield Reading("apoapsis", "length", partial(element, "apoapsis"))
        yield Reading("period", "time", partial(element, "period"))


def link_readings(entity: Entity, link: type[Link]) -> Iterator[Reading]:
    """Its length, and every property of the link and of whatever else its entity has."""

    def length() -> float:
        return math.dist(*path_of(entity[link]))

    straight = len(path_of(entity[link])) == 2 and not getattr(entity[link], "wound", False)
    pulls = hasattr(link, "length") or hasattr(link, "rest_length")
    if straight and pulls:
        yield Reading("length", "length", length)
    for kind in sorted(kinds_of(entity), key=lambda kind: kind is not link):
        if (spec := spec_of(kind)) is None:
            continue
        for name in dir(kind):
            stored = name in spec.numbers or name.startswith("_")
            applies = name not in ("a", "b") and (pulls or name != "tension")
            if applies and not stored and isinstance(getattr(kind, name), property):
                dimension = dimension_of(kind, name, entity)
                yield from one_each(name, dimension, partial(field_of, entity, kind, name))


PLURALS = "tensions", "arcs"


def one_each(name: str, dimension: str, read: Callable[[], Any]) -> Iterator[Reading]:
    """A plural, such as a rope's tensions, is a reading for each."""

    def part(index: int) -> Any:
        return values[index] if index < len(values := read()) else None

    if name not in PLURALS:
        yield Reading(name.replace("_", " "), dimension, read)
    elif np.ndim(present := read()) == 1 and len(present) > 1:
        for index in range(len(present)):
            yield Reading(f"{name[:-1]} {index + 1}", dimension, partial(part, index))


def plugin_readings(entity: Entity) -> Iterator[Reading]:
    """The number fields of components that are not Newtonia's own."""
    for kind in kinds_of(entity):
        if (spec := spec_of(kind)) and not kind.__module__.startswith("newtonia."):
            for name in spec.numbers:
                field = "" if len(spec.numbers) == 1 else f" {name.replace('_', ' ')}"
                read = partial(field_of, entity, kind, name)
                yield Reading(in_words(kind.__name__) + field, "", read)


def field_of(entity: Entity, kind: type, name: str) -> Any:
    return getattr(entity[kind], name)
