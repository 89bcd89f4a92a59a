"""`touching`, `near` and `ray`."""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.motion import unit
from newtonia.core.base import checks
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags, Floats, Record, kernel
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.vectors import norm, row
from newtonia.core.plan.state import State
from newtonia.core.world.access import require_world, world_of
from newtonia.core.world.world import World
from newtonia.measure.free_body import require_body
from newtonia.measure.space.bunches import bound_of
from newtonia.measure.space.geometry import (
    NORMAL,
    NOTHING,
    POINT,
    WALL,
    Query,
    find_near,
)
from newtonia.measure.space.scenery import scenery_of
from newtonia.systems.collision.colliders import gap_tolerance, is_non_spherical, smaller_size
from newtonia.systems.collision.layers import Layers, pass_through
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.contacts.setup import Found
from newtonia.systems.substeps.tolerances import SLOP


class Hit(NamedTuple):
    """Where a ray has met a `body`, which is None for a wall. The `normal` points out of that."""

    body: Entity | None
    point: Floats
    normal: Floats
    distance: float


def near(world: World, point: Any, radius: float) -> list[Entity]:
    """The entities whose shape, or else position, is within that distance, nearest first."""
    scenery = scenery_of(require_world(world, "near"), "near")
    query = scenery.query
    scenery.vectors[POINT] = checks.vector(point, "The point")
    query.reach = math.inf if radius == math.inf else checks.not_negative(radius, "The radius")
    find_near(query, scenery.plan.state)
    rows = query.found[: query.count]
    order = np.lexsort((scenery.plan.state.ids[rows], query.distances[: query.count]))
    return [scenery.plan.entity(row) for row in rows[order].tolist()]


def ray(world: World, start: Any, direction: Any, reach: float = math.inf) -> Hit | None:
    """The first hit, or None. It passes sensors, and a shape that it starts inside."""
    origin = checks.vector(start, "The ray's start")
    heading = unit(checks.vector(direction, "The ray's direction"), "The ray's direction")
    reach = math.inf if reach == math.inf else checks.not_negative(reach, "The ray's reach")
    scenery = scenery_of(require_world(world, "ray"), "ray")
    numbers = scenery.numbers
    numbers[0], numbers[1], numbers[2] = origin
    numbers[3], numbers[4], numbers[5] = heading
    scenery.query.reach = reach
    if (met := scenery.cast_ray()) == NOTHING:
        return None
    vectors = scenery.vectors + 0.0  # a copy, with no negative zeros
    body = None if met == WALL else scenery.plan.entity(met)
    return Hit(body, vectors[POINT], vectors[NORMAL], scenery.query.reach)


class Touches(Record):
    query: Query
    narrow: NarrowPhase
    layers: Layers
    candidates: Flags
    share: float  # of a size, within which two bodies touch


def touching(body: Entity) -> list[Entity]:
    """The entities in contact with it now, in spawn order; for a `Sensor`, those that are in it."""
    scenery = scenery_of(world_of(require_body(body, "touching")), "touching")
    plan = scenery.plan
    found = scenery.world_plan.shared(Found)
    own = plan.row(body)
    is_shaped = scenery.query.colliders.bound[own] > 0
    loose = plan.state.moves & ~plan.store.mask(Sensor)
    solid = scenery.query.solid
    touches = Touches(
        query=scenery.query,
        narrow=scenery.narrow,
        layers=found.layers,
        candidates=solid | loose if is_shaped else solid,
        share=3 * SLOP if scenery.world_plan.approximation() else 1e-7,
    )
    find_touching(touches, plan.state, own)
    others = [plan.entity(row) for row in scenery.query.found[: scenery.query.count].tolist()]
    return others if Sensor in body else [o for o in others if not found.passes(body, o)]


@kernel
def find_touching(touches: Touches, state: State, a: int) -> None:
    query = touches.query
    colliders = query.colliders
    query.count = 0
    for b in range(len(touches.candidates)):
        if b == a or not touches.candidates[b] or pass_through(touches.layers, a, b):
            continue
        apart = norm(nearest_image(state.cell, row(state.position, a) - row(state.position, b)))
        allowed = touches.share * smaller_size(colliders, a, b)
        if is_non_spherical(colliders, a) or is_non_spherical(colliders, b):  # balls have no skin
            allowed += 4.0 * colliders.skin
        allowed += 4.0 * gap_tolerance(colliders, a, b, row(state.position, a))
        if apart <= bound_of(colliders, a) + bound_of(colliders, b) + allowed:
            first, second = (a, b) if colliders.mobile[a] else (b, a)
            query.found[query.count] = b
            query.count += least_gap(touches.narrow, state, first, second) <= allowed
