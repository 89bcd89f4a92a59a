"""A world taken apart into plain data and put together again: for copies, resets and snapshots."""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import esper
import numpy as np

from newtonia.core.base.units import Units
from newtonia.core.ecs.component import live_view, spec_of
from newtonia.core.ecs.entity import GONE, Entity
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Ints, Table
from newtonia.core.plan.history import History, read_history
from newtonia.core.run.engine import Engine, Status
from newtonia.core.run.settings_watch import fields_of, set_fields
from newtonia.core.world.system import Stage

if TYPE_CHECKING:
    from newtonia.core.world.world import World


class Holders(NamedTuple):
    """All components of one kind."""

    kind: type
    rows: Ints
    numbers: Table
    objects: list[Any]  # a @component's other fields as dicts, or the objects of any other class


@attrs.define
class Contents:
    systems: list[Any]
    units: Units
    rng: np.random.Generator
    lineage: str
    entities: list[Entity]
    ids: Ints
    next_id: int
    components: list[Holders]
    clock: tuple[float, int, float, float]
    status: Status
    history: History
    events: list[object]


def take_apart(world: "World") -> Contents:
    """The contents share objects with the world, so copy or encode them before it changes."""
    store, engine, clock = world._store, world._engine, world._engine.clock
    engine.notice_settings()
    store.columns.compact()
    return Contents(
        systems=list(world._systems),
        units=world.units,
        rng=world.rng,
        lineage=world._lineage,
        entities=list(store.entities.values()),
        ids=store.columns.ids[: store.columns.count],
        next_id=store.next_id,
        components=[holders(store, kind) for kind in store.columns if store.mask(kind).any()],
        clock=(clock.epoch, clock.steps, clock.dt, clock.rate),
        status=engine.status,
        history=engine.history if engine.plan is None else read_history(engine.plan),
        events=world._events.waiting,
    )


def holders(store: Store, kind: type) -> Holders:
    rows, spec = np.flatnonzero(store.mask(kind)), spec_of(kind)
    objects = [found for _, found in store.query((kind,))] if not spec or spec.objects else []
    if spec:
        objects = [{name: getattr(view, name) for name in spec.objects} for view in objects]
    return Holders(kind, rows, store.values(kind)[rows], objects)


def put_together(world: "World", contents: Contents) -> None:
    """Make a world consist of these contents, which it takes over."""
    world._start(contents.units, contents.rng, contents.lineage)
    world._events.waiting = contents.events
    fill_store(world._store, contents)
    for system in contents.systems:
        world.add(system)
    status, started = contents.status, contents.status.starting_energy is not None
    engine = world._engine = Engine(world, status, contents.history)
    clock = engine.clock
    clock.epoch, clock.steps, clock.dt, clock.rate = contents.clock
    # Without a plan, the energy before the next edit could not be found.
    if not status.stale or (started and status.energy_before_edits is None):
        engine.plan = engine.build(exact=not status.stale)


def fill_store(store: Store, contents: Contents) -> None:
    entities, ids = contents.entities, contents.ids.tolist()
    rows = store.columns.add_rows(len(ids))
    store.columns.ids[rows], store.next_id = ids, contents.next_id
    for row, (entity, key) in enumerate(zip(entities, ids, strict=True)):
        Entity.__init__(entity, store.world, key, row, store.columns.layout)
        store.entities[key] = entity
    parts: list[list[Any]] = [[] for _ in ids]
    for kind, holding, numbers, objects in contents.components:
        column, spec = store.columns[kind], spec_of(kind)
        column.present[holding], column.values[holding] = True, numbers
        for index, row in enumerate(holding.tolist()):
            stored = live_view(kind, entities[row]) if spec else objects[index]
            if spec and spec.objects:
                vars(stored).update(objects[index])
                store.link(entities[row], stored)
            parts[row].append(stored)
    with store.esper:
        store.esper.issue_ids(ids)
        for components in parts:
            esper.create_entity(*components)


class Bookmark:
    """A moment to which a world can be reset in place.

    Its handles, systems and handlers stay the same objects, so a script's lambdas go on working.
    How the world is drawn is left as it is.
    """

    def __init__(self, world: "World") -> None:
        contents = take_apart(world)
        self.world, self.shared = world, [world, *contents.entities, *contents.systems]
        physical = [s for s in contents.systems if getattr(s, "_stage", None) is not Stage.DRAWING]
        self.saved = self.duplicate((contents, [(s, fields_of(s)) for s in physical]))

    def duplicate(self, value: Any) -> Any:
        return copy.deepcopy(value, {id(kept): kept for kept in self.shared})

    def reset(self) -> None:
        world, handlers = self.world, self.world._events.handlers
        contents, settings = self.duplicate(self.saved)
        for system, fields in settings:
            set_fields(system, fields)
        for entity in world._store.entities.values():
            entity._layout = GONE
        world.rng.bit_generator.state = contents.rng.bit_generator.state
        contents.rng = world.rng
        put_together(world, contents)
        world._events.handlers = handlers
