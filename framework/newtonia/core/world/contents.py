"""A world taken apart into plain data and put together again: for copies, resets and snapshots."""

from typing import Any

import attrs
import numpy as np

from newtonia.core.base.units import Units
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.tables import ComponentTable, component_table, fill_store
from newtonia.core.jit import Ints
from newtonia.core.plan.history import History, read_history
from newtonia.core.run.engine import Status
from newtonia.core.run.simulation import Simulation


@attrs.define
class Contents:
    systems: list[Any]
    units: Units
    rng: np.random.Generator
    lineage: str
    entities: list[Entity]
    ids: Ints
    next_id: int
    components: list[ComponentTable]
    clock: tuple[float, int, float, float]
    status: Status
    history: History
    events: list[object]


def read_contents(simulation: Simulation) -> Contents:
    """The contents share objects with the world, so copy or encode them before it changes."""
    store, engine, clock = simulation.store, simulation.engine, simulation.engine.clock
    engine.notice_settings()
    store.columns.compact()
    kinds = [kind for kind in store.columns if store.mask(kind).any()]
    return Contents(
        systems=list(simulation.systems),
        units=store.world.units,
        rng=store.world.rng,
        lineage=simulation.lineage,
        entities=list(store.entities.values()),
        ids=store.columns.ids[: store.columns.count],
        next_id=store.next_id,
        components=[component_table(store, kind) for kind in kinds],
        clock=(clock.epoch, clock.steps, clock.dt, clock.rate),
        status=engine.status,
        history=engine.history if engine.plan is None else read_history(engine.plan),
        events=simulation.events.waiting,
    )


def write_contents(simulation: Simulation, contents: Contents) -> None:
    """Fill an empty simulation with these contents, which it takes over."""
    simulation.events.waiting = contents.events
    fill_store(simulation.store, contents.entities, contents.ids.tolist(), contents.components)
    simulation.store.next_id = contents.next_id
    for system in contents.systems:
        simulation.add(system)
    simulation.engine.resume(contents.status, contents.history, contents.clock)
