"""A world's shapes, ready to be asked about."""

from functools import partial
from typing import Any

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.matter import Radius
from newtonia.components.motion import Position
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import spec_of
from newtonia.core.jit import prepared
from newtonia.core.numerics.images import lengths_of, set_lengths, shortest_length
from newtonia.core.plan.plan import Plan
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.measure.space.bunches import Bunches, gather_bunches
from newtonia.measure.space.geometry import Query, cast_ray
from newtonia.systems.collision.build import build_narrow_phase
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.riding import Riders
from newtonia.systems.collision.shapes import SHAPES, read_colliders
from newtonia.systems.contacts.setup import Found


class Scenery:
    """For `plan.shared`. It uses the shapes of the plan's contacts, or else reads its own."""

    def __init__(self, plan: Plan) -> None:
        self.world_plan = plan
        self.changes = -1  # the engine's count of them
        self.has_own_shapes = False  # whose edits the engine does not hear of
        self.version = -1
        self.stamp: object = None

    def renew(self) -> None:
        plan = self.world_plan
        store = plan.store
        own = plan.shared(Found).colliders
        stamp = None if own else stamp_of(plan)
        if self.version < 0 or stamp != self.stamp:
            self.plan = plan if own else plan_of_shapes(plan)
            self.take_shapes(own or read_colliders(self.plan, []))
        if (self.version, self.stamp) != (store.reshapes, stamp):
            shaped = self.plan.has_any(Radius, *SHAPES)
            self.query.bunches.placed = shaped | store.mask(Position)
            self.query.solid = shaped & ~store.mask(Sensor)
        self.version = store.reshapes
        self.stamp = stamp
        self.has_own_shapes = own is None
        gather_bunches(self.query.bunches, self.plan.state)

    def take_shapes(self, colliders: Colliders) -> None:
        state = self.plan.state
        count = len(state.ids)
        self.vectors = np.zeros((3, 3))
        self.numbers: Any = self.vectors.reshape(-1).data  # quicker for one number at a time
        self.query = Query(
            colliders=colliders,
            bunches=Bunches(colliders=colliders),
            vectors=self.vectors,
            found=np.zeros(count + 1, np.int64),
            distances=np.zeros(count + 1),
        )
        self.narrow = build_narrow_phase(colliders, Riders(), state)
        arguments = self.query, state, shortest_length(state.cell) / 4
        self.cast_ray = partial(prepared(cast_ray, *arguments), *arguments)


def stamp_of(plan: Plan) -> object:
    """It changes whenever a shape does."""
    store = plan.store
    kinds = [kind for kind in (Radius, *SHAPES) if kind in store.columns]
    numbers = [store.column(kind).tobytes() for kind in kinds]
    with_points = (kind for kind in kinds if (spec := spec_of(kind)) and spec.objects)
    points = [
        list(vars(shape).values()) for kind in with_points for _, shape in store.query((kind,))
    ]
    return store.reshapes, numbers, points


def plan_of_shapes(plan: Plan) -> Plan:
    """One with no systems, so that looking changes nothing in the world's own."""
    blank = Plan(plan.store, [], [], "auto")
    set_lengths(blank.state.cell, lengths_of(plan.state.cell))
    blank.orient()
    return blank


def scenery_of(world: World, call_name: str) -> Scenery:
    engine = simulation_of(world).engine
    if engine.evaluating:
        raise SceneError(f"A force cannot call {call_name}. Use bodies.pairs, or ask in a rule.")
    scenery = engine.ready().shared(Scenery)
    if scenery.changes != engine.changes or scenery.has_own_shapes:
        scenery.renew()
        scenery.changes = engine.changes
    return scenery
