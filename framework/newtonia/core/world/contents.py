"""A world taken apart into plain data and put together again: for copies, resets and snapshots."""

from typing import Any

import attrs
import numpy as np

from newtonia.core.base.units import Units
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.tables import (
    ComponentTable,
    Layout,
    component_table,
    fill_store,
    layout_of,
    refill_store,
)
from newtonia.core.plan.history import History, read_history
from newtonia.core.run.simulation import Simulation
from newtonia.core.run.status import Status


@attrs.define
class Contents:
    systems: list[Any]
    units: Units
    rng: np.random.Generator
    lineage: str
    entities: list[Entity]
    layout: Layout
    next_id: int
    components: list[ComponentTable]
    clock: tuple[float, int, float, float]
    status: Status
    history: History
    events: list[object]


def read_contents(simulation: Simulation) -> Contents:
    """The contents share objects with the world, so copy or encode them before it changes."""
    store = simulation.store
    engine = simulation.engine
    clock = simulation.engine.clock
    engine.take_in_edits()
    kinds = [kind for kind in store.columns if store.mask(kind).any()]
    return Contents(
        systems=list(simulation.systems),
        units=store.world.units,
        rng=store.world.rng,
        lineage=simulation.lineage,
        entities=list(store.entities.values()),
        layout=layout_of(store),
        next_id=store.next_id,
        components=[component_table(store, kind) for kind in kinds],
        clock=(clock.epoch, clock.steps, clock.dt, clock.rate),
        status=engine.status,
        history=engine.history if engine.plan is None else read_history(engine.plan),
        events=simulation.events.waiting,
    )


def write_contents(simulation: Simulation, contents: Contents, are_plain: bool = False) -> None:
    """In place of any that it had. It takes over their objects, unless those `are_plain`."""
    store = simulation.store
    simulation.events.waiting = list(contents.events)
    if store.shape and store.shape == contents.layout.shape:
        refill_store(store, contents.components, are_plain)
    else:
        fill_store(store, contents.entities, contents.layout, contents.components)
    store.next_id = contents.next_id
    if list(map(id, simulation.systems)) != list(map(id, contents.systems)):
        for system in list(simulation.systems):
            simulation.remove(system)
        for system in contents.systems:
            simulation.add(system)
    simulation.engine.resume(contents.status, contents.history, contents.clock)
