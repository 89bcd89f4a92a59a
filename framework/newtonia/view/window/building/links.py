"""A spring, a rod, a rope, a hinge or a push, from a drag."""

import math
from typing import Any

import numpy as np

from newtonia.components.drives import Motor
from newtonia.components.joints import Hinge
from newtonia.components.links import Rod, Rope, Spring
from newtonia.components.matter import Inertia, Mass
from newtonia.components.motion import Fixed, Position, Velocity
from newtonia.components.pushes import Push
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.measure.free_body import shares_on
from newtonia.systems.joints.system import Joints
from newtonia.systems.pushes import Pushes
from newtonia.systems.rotation.system import RigidRotation
from newtonia.systems.springs import Springs
from newtonia.view.scene.arrows import LONGEST, normal_of
from newtonia.view.scene.naming import is_shape, kinds_of, name_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.window.building.stroke import SNAP, Addition, Pixel, Stroke, rounded
from newtonia.view.window.picking import CLICK_REACH, body_at

SPRING_SECONDS = 1.5  # of watching, for one swing of a new spring
HEADROOM = 120  # pixels between a pulley and the higher of two weights
UP = np.array([0.0, 1.0, 0.0])


def free_body_at(stroke: Stroke, pixel: Pixel) -> Entity | None:
    body = body_at(stroke.view, *pixel, CLICK_REACH / 2, moving=True)
    return body if body and Velocity in body and Fixed not in body else None


def ends_of(stroke: Stroke) -> tuple[Entity, Any]:
    """A body that moves, and another or else the very point."""
    found = [free_body_at(stroke, pixel) or tuple(stroke.point(pixel)) for pixel in stroke[2:]]
    a, b = sorted(found, key=lambda end: not isinstance(end, Entity))
    if not isinstance(a, Entity) or a is b:
        raise SceneError(f"A {stroke.tool} needs two ends, and one must be a body that can move.")
    return a, b


def held_body(stroke: Stroke) -> Entity:
    if (body := free_body_at(stroke, stroke.start)) is None:
        raise SceneError(f"A {stroke.tool} needs a body that can move.")
    return body


def mass_of(body: Entity) -> float:
    return body[Mass].value if Mass in body else 1.0


def rod(stroke: Stroke) -> Addition:
    return Addition([Rod(*ends_of(stroke))], (Joints,))


def rope(stroke: Stroke) -> Addition:
    return Addition([Rope(*ends_of(stroke))], (Joints,))


def spring(stroke: Stroke) -> Addition:
    a, b = ends_of(stroke)
    view = stroke.view
    rate = math.tau / (SPRING_SECONDS * view.playback_speed)
    sag = view.camera.stage.height / 8 / view.camera.scale  # under its weight, at most
    squared = max(rate**2, math.hypot(*WorldArrays(view.world).field) / sag)
    return Addition([Spring(a, b, rounded(squared * mass_of(a)))], (Springs,))


def surface_under(body: Entity) -> Floats | None:
    """Its direction, towards the right."""
    normal = normal_of(shares_on(body))
    return None if normal is None or normal[1] <= 0 else np.array([normal[1], -normal[0], 0.0])


def pulley_rope(stroke: Stroke) -> Addition:
    """The rope runs along the surface on which a body lies, and straight up from one that hangs."""
    a, b = ends_of(stroke)
    if not isinstance(b, Entity):
        raise SceneError("A rope over a pulley needs a body that can move at each end.")
    here = np.array(a[Position].vector)
    there = np.array(b[Position].vector)
    under_a = surface_under(a)
    under_b = surface_under(b)
    for first, second in ((under_a, under_b), (under_a, UP), (UP, under_b)):
        if (pulley := meeting(here, first, there, second)) is not None:
            return Addition([Rope(a, b, over=[tuple(pulley)])], (Joints,))
    top = stroke.on_grid(max(here[1], there[1]) + HEADROOM / stroke.view.camera.scale)
    if math.isclose(here[0], there[0]):
        raise SceneError("One body is straight above the other. Move it aside, or add a rope.")
    return Addition([Rope(a, b, over=[(x, top, z) for x, _, z in (here, there)])], (Joints,))


def meeting(
    here: Floats, first: Floats | None, there: Floats, second: Floats | None
) -> Floats | None:
    """Where the lines from two places cross, if that is above one and not below the other."""
    if first is None or second is None or abs(sine := np.cross(first, second)[2]) < 0.02:
        return None
    start, way, other, across = (
        (here, first, there, second) if first is UP else (there, second, here, first)
    )
    point: Floats = start + way * np.cross(other - start, across)[2] / np.cross(way, across)[2]
    slack = 1e-6 * math.dist(here, there) * abs(sine)
    rises = sorted((point[1] - here[1], point[1] - there[1]))
    hangs = [point[1] - place[1] for place, line in ((here, first), (there, second)) if line is UP]
    return point if rises[0] > -slack and min(hangs, default=rises[1]) > slack else None


def hinge(stroke: Stroke) -> Addition:
    """To the world. A body that could not turn before is given an inertia."""
    body = held_body(stroke)
    view = stroke.view
    centre = np.array(body[Position].vector)
    is_central = math.dist(view.camera.project(centre)[:2], stroke.start) < SNAP / 2
    fittings: list[tuple[Entity, Any]] = []
    if Inertia not in body:
        if (shape := next((body[k] for k in kinds_of(body) if is_shape(k)), None)) is None:
            raise SceneError(f"A hinge needs a body that can turn, and {name_of(body)} is a point.")
        fittings.append((body, Inertia.of(shape, mass_of(body))))
    joint = Hinge(body, at=tuple(centre if is_central else stroke.point(stroke.start)))
    return Addition([joint], (Joints, RigidRotation), tuple(fittings))


def motor(stroke: Stroke) -> Addition:
    plain = hinge(stroke)
    return plain._replace(
        parts=[*plain.parts, Motor(speed=rounded(2 / stroke.view.playback_speed))]
    )


def push_of(stroke: Stroke, body: Entity) -> tuple[float, float]:
    """Its size and its degrees. A full arrow is the body's weight, and it is drawn to a slope."""
    view = stroke.view
    usual = view.camera.stage.height / 3 / view.camera.scale / view.playback_speed**2
    full = mass_of(body) * (math.hypot(*WorldArrays(view.world).field) or usual)
    if not stroke.is_drawn:
        return rounded(full / 2), 0
    size = rounded(full * stroke.pixels / LONGEST)
    degrees = stroke.degrees
    if (surface := surface_under(body)) is not None:
        slope = round(math.degrees(math.atan2(surface[1], surface[0])), 9)
        degrees = next(
            (d for d in (slope, slope + 180, slope - 180) if abs(d - degrees) < 4), degrees
        )
    return size, degrees


def push(stroke: Stroke) -> Addition:
    body = held_body(stroke)
    return Addition([Push(body, Push.polar(*push_of(stroke, body)))], (Pushes,))
