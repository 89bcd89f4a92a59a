"""Setting a body down on a surface, and keeping it there when either is edited."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from newtonia.components.frames import body_point, rotation_of
from newtonia.components.layers import Sensor
from newtonia.components.links import Rope, path_of
from newtonia.components.matter import Radius
from newtonia.components.motion import Orientation, Position
from newtonia.components.placing import height_of_centre, resting_on
from newtonia.components.shapes import Box, Incline
from newtonia.core.base.angles import direction_of
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.jit import Floats
from newtonia.core.world.access import world_of
from newtonia.view.scene.extents import corners_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.tolerances import FEW, NOISE

STEEPEST = 0.1  # the cosine of a slope on which something is still set down
RIGGED = 1e-6  # of a ramp's length, by which a rope may miss being taut and along it


class Seat(NamedTuple):
    support: Entity
    position: Position
    orientation: Orientation


class Hoist(NamedTuple):
    """A taut rope that runs up along a ramp, over a fixed point, and down to a weight."""

    link: Entity
    weight: Entity
    overhang: float  # of the pulley, past the top of the ramp


def top_edges(arrays: WorldArrays) -> Iterator[tuple[Entity, Floats, Floats]]:
    """Of the bodies that stand still, each from left to right."""
    for row in np.flatnonzero(arrays.placed & ~arrays.moves & ~arrays.has(Sensor))[:FEW].tolist():
        if (corners := corners_of(arrays, row)) is None or len(corners) > FEW:
            continue
        solid = arrays.filled[row] or arrays.has(Box)[row]
        for ends in pairwise([*corners, *corners[: int(solid)]]):
            left, right = sorted(ends, key=lambda point: point[0])
            is_top = not solid or np.cross(right - left, corners.mean(axis=0) - left)[2] < 0
            if is_top and right[0] - left[0] > STEEPEST * math.dist(left, right):
                yield arrays.entity(row), left, right


def seat_near(
    arrays: WorldArrays, shape: Any, place: Floats, reach: float, on_grid: Callable[[float], float]
) -> Seat | None:
    """Where a ball or a box lies on a surface, if it is within reach of one or sunk into it."""
    height = height_of_centre(shape)
    seats = []
    for support, left, right in top_edges(arrays):
        along = (right - left) / (length := math.dist(left, right))
        normal = np.array([-along[1], along[0], 0.0])
        distance = on_grid(float((place - left) @ along))
        gap = (place - left) @ normal - height
        if not (0 <= distance <= length and -2 * height - reach < gap < reach):
            continue
        if Incline in support and np.allclose(body_point(support, tuple(left)), 0):
            pose = resting_on(support, shape, min(distance, support[Incline].length))
        else:
            centre = left + distance * along + height * normal
            pose = Position(*centre), Orientation(math.atan2(along[1], along[0]))
        seats.append((abs(gap), Seat(support, *pose)))
    return min(seats, key=lambda pair: pair[0])[1] if seats else None


def shape_of(body: Entity) -> Any:
    return next((body[kind] for kind in (Box, Radius) if kind in body), None)


def ramp_under(body: Entity) -> tuple[Entity, float] | None:
    """And the distance up it, if `resting_on` would put the body just where it is."""
    if (shape := shape_of(body)) is None or Position not in body:
        return None
    turn = body[Orientation].matrix if Orientation in body else np.eye(3)
    for ramp, slope in world_of(body).query(Incline):
        x, y, _ = (
            body_point(ramp, tuple(body[Position].vector))
            if Position in ramp
            else body[Position].vector
        )
        distance = float(f"{np.dot(direction_of(slope.degrees), (x, y)):.12g}")
        if 0 <= distance <= slope.length:
            position, orientation = resting_on(ramp, shape, distance)
            there = math.dist(position.vector, body[Position].vector) < NOISE * slope.length
            if there and (Radius in body or np.abs(orientation.matrix - turn).max() < NOISE):
                return ramp, distance
    return None


def keeping_seated(change: Callable[[], object], entity: Entity) -> None:
    """Change a ramp, or the size of a body on one. What lay on the ramp still does, and a rope
    that ran along it too."""
    bodies = [entity]
    if Incline in entity:
        bodies = [body for body, _ in world_of(entity).query(Position)][: 10 * FEW]
    seated = {body: seat for body in bodies if (seat := ramp_under(body))}
    hoists = {body: hoists_of(body, *seat) for body, seat in seated.items()}
    change()
    for body, (ramp, distance) in seated.items():
        if entity in (body, ramp):
            distance = min(distance, ramp[Incline].length)
            take_seat(body, *resting_on(ramp, shape_of(body), distance))
            for hoist in hoists[body]:
                rig_again(hoist, body, ramp, distance)


def uphill(ramp: Entity) -> Floats:
    way: Floats = rotation_of(ramp) @ (*direction_of(ramp[Incline].degrees), 0.0)
    return way


def hoists_of(body: Entity, ramp: Entity, distance: float) -> list[Hoist]:
    hoists = []
    slope = ramp[Incline]
    for link in store_of(body).links_to(body):
        if Rope not in link or len(path := np.array(path_of(rope := link[Rope]))) != 3:
            continue
        weight, (start, pulley, end) = (rope.b, path) if rope.a is body else (rope.a, path[::-1])
        lead = math.dist(start, pulley)
        drop = math.dist(pulley, end)
        misses = [
            *(pulley - start - lead * uphill(ramp)),
            end[0] - pulley[0],
            lead + drop - (rope.length or 0.0),
        ]
        if not isinstance(weight, Entity) or isinstance(rope.over[0], Entity):
            continue
        if np.abs(misses).max() < RIGGED * slope.length:
            hoists.append(Hoist(link, weight, distance + lead - slope.length))
    return hoists


def rig_again(hoist: Hoist, body: Entity, ramp: Entity, distance: float) -> None:
    """The pulley goes with the top of the ramp, and the weight with it as far as the floor."""
    rope = hoist.link[Rope]
    weight = hoist.weight
    arrays = WorldArrays(world_of(body))
    start, pulley, _ = path_of(rope)[:: 1 if rope.a is body else -1]
    moved = start + (ramp[Incline].length + hoist.overhang - distance) * uphill(ramp)
    lowest = arrays.walls[0] + arrays.reach[arrays.store.row_of(weight)]
    weight[Position].vector = np.maximum(weight[Position].vector + moved - pulley, lowest)
    hoist.link[Rope] = evolve(rope, over=[tuple(moved)], length=None)  # type: ignore[misc]


def take_seat(body: Entity, position: Position, orientation: Orientation) -> None:
    body[Position] = position
    if Box in body:
        body[Orientation] = orientation
