"""`touching`, `near` and `ray`."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.motion import unit
from newtonia.core.base import checks
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Record, kernel
from newtonia.core.numerics.images import nearest_image, shortest_length
from newtonia.core.numerics.vectors import norm, row
from newtonia.core.plan.state import State
from newtonia.core.world.access import require_world, world_of
from newtonia.core.world.world import World
from newtonia.measure.free_body import require_body
from newtonia.measure.space.geometry import (
    HEADING,
    NORMAL,
    POINT,
    Query,
    bound_of,
    cast_ray,
    find_near,
)
from newtonia.measure.space.scenery import Scenery, scenery_of
from newtonia.systems.collision.colliders import gap_tolerance, smaller_size
from newtonia.systems.collision.layers import Layers, pass_through
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.contacts.setup import Found
from newtonia.systems.substeps.tolerances import SLOP

MOST_LEGS = 256  # of a ray through a periodic box, of which each is a quarter of its shortest side


@attrs.frozen(eq=False)
class Hit:
    """Where a ray has met a `body`, which is None for a wall. The `normal` points out of that."""

    body: Entity | None
    point: Floats
    normal: Floats
    distance: float


def near(world: World, point: Any, radius: float) -> list[Entity]:
    """The entities whose shape, or else position, is within that distance, nearest first."""
    scenery = scenery_of(require_world(world, "near"), "near")
    query = scenery.query
    query.vectors[POINT] = checks.vector(point, "The point")
    query.reach = math.inf if radius == math.inf else checks.not_negative(radius, "The radius")
    query.candidates = scenery.placed
    find_near(query, scenery.plan.state)
    order = query.distances[: query.count].argsort(kind="stable")
    return [scenery.plan.entity(row) for row in query.found[order].tolist()]


def ray(world: World, start: Any, direction: Any, reach: float = math.inf) -> Hit | None:
    """The first hit, or None. It passes sensors, and a shape that it starts inside."""
    origin = checks.vector(start, "The ray's start")
    heading = unit(checks.vector(direction, "The ray's direction"), "The ray's direction")
    reach = math.inf if reach == math.inf else checks.not_negative(reach, "The ray's reach")
    scenery = scenery_of(require_world(world, "ray"), "ray")
    to_wall, normal = first_wall(scenery, origin, heading)
    query = scenery.query
    query.vectors[HEADING] = heading
    query.candidates = scenery.solid
    state = scenery.plan.state
    leg = shortest_length(state.cell) / 4 if state.cell.wraps else math.inf
    done = 0.0
    for _ in range(MOST_LEGS):
        query.vectors[POINT] = place_along(origin, heading, done)
        query.reach = min(leg, min(reach, to_wall) - done)
        if (body := int(cast_ray(query, state))) >= 0:
            distance = done + query.reach
            point = np.array(place_along(origin, heading, distance))
            return Hit(scenery.plan.entity(body), point, query.vectors[NORMAL] + 0.0, distance)
        if (done := done + leg) >= min(reach, to_wall):
            break
    if to_wall <= reach and to_wall < math.inf:
        return Hit(None, np.array(place_along(origin, heading, to_wall)), np.array(normal), to_wall)
    return None


def place_along(origin: Any, heading: Any, distance: float) -> list[float]:
    return [origin[k] + distance * heading[k] for k in range(3)]


def first_wall(scenery: Scenery, origin: Any, heading: Any) -> tuple[float, Any]:
    """The distance to it, and its normal."""
    walls = scenery.colliders.walls
    first: tuple[float, Any] = math.inf, None
    for normal, offset in zip(walls.normal.tolist(), walls.offset.tolist(), strict=True):
        height = normal[0] * origin[0] + normal[1] * origin[1] + normal[2] * origin[2] - offset
        closing = -(normal[0] * heading[0] + normal[1] * heading[1] + normal[2] * heading[2])
        if height >= 0 and closing > 0 and height / closing < first[0]:
            first = height / closing, normal
    return first


class Touches(Record):
    query: Query
    narrow: NarrowPhase
    layers: Layers
    share: float  # of a size, within which two bodies touch


def touching(body: Entity) -> list[Entity]:
    """The entities in contact with it now, in spawn order; for a `Sensor`, those that are in it."""
    scenery = scenery_of(world_of(require_body(body, "touching")), "touching")
    plan = scenery.plan
    found = scenery.world_plan.shared(Found)
    own = plan.row(body)
    is_shaped = scenery.colliders.bound[own] > 0
    loose = plan.state.moves & ~plan.store.mask(Sensor)
    scenery.query.candidates = scenery.solid | loose if is_shaped else scenery.solid
    share = 3 * SLOP if scenery.world_plan.approximation() else 1e-7
    touches = Touches(query=scenery.query, narrow=scenery.narrow, layers=found.layers, share=share)
    find_touching(touches, plan.state, own)
    others = [plan.entity(row) for row in scenery.query.found[: scenery.query.count].tolist()]
    return others if Sensor in body else [o for o in others if not found.passes(body, o)]


@kernel
def find_touching(touches: Touches, state: State, a: int) -> None:
    query = touches.query
    colliders = query.colliders
    query.count = 0
    for b in range(len(query.candidates)):
        if b == a or not query.candidates[b] or pass_through(touches.layers, a, b):
            continue
        apart = norm(nearest_image(state.cell, row(state.position, a) - row(state.position, b)))
        allowed = touches.share * smaller_size(colliders, a, b) + 4.0 * colliders.skin
        allowed += 4.0 * gap_tolerance(colliders, a, b, row(state.position, a))
        if apart <= bound_of(colliders, a) + bound_of(colliders, b) + allowed:
            first, second = (a, b) if colliders.mobile[a] else (b, a)
            query.found[query.count] = b
            query.count += least_gap(touches.narrow, state, first, second) <= allowed
