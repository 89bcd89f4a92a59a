"""Resetting a world to an earlier state in place: for `restore`, and to rewind and to undo."""

import copy
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import entity_of, live_view
from newtonia.core.ecs.entity import Entity, id_of, owner_of, store_of
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.stages import Stage
from newtonia.core.run.settings_watch import fields_of, set_fields
from newtonia.core.run.simulation import Simulation
from newtonia.core.world.contents import Contents, read_contents, write_contents

Settings = list[tuple[Any, dict[str, Any]]]  # each system, and its fields
UNCHANGING = (
    type(None),
    bool,
    int,
    float,
    str,
    type,
    np.generic,
    FunctionType,
    BuiltinFunctionType,
)


class Bookmark:
    """A moment to which a world can be reset in place. It may be that of a copy, the `source`.

    The world's handles, systems and handlers stay the same objects, and so do the lists, dicts and
    sets that a system holds, so a script's lambdas go on working. How the world is drawn is left as
    it is. So is whatever cannot be copied, such as an open file; `left_out` names it.
    """

    def __init__(self, simulation: Simulation, source: Simulation | None = None) -> None:
        self.simulation = simulation
        self.left_out: list[str] = []
        source = source or simulation
        contents = read_contents(source)
        settings = [(s, fields_of(s)) for s in contents.systems if stage_of(s) is not Stage.DRAWING]
        memo = counterparts(source, simulation, contents, settings)
        self.shared = {id(value): value for value in memo.values()}
        try:
            self.contents, self.settings = copy.deepcopy((contents, settings), first := dict(memo))
        except Exception:
            memo |= self.leave_out_what_fails(contents, settings, memo)
            self.contents, self.settings = copy.deepcopy((contents, settings), first := dict(memo))
        self.size = sum(map(sys.getsizeof, first.values()))  # in bytes, roughly
        self.random = self.contents.rng.bit_generator.state
        self.containers = containers_of(self.settings)
        self.is_plain = not self.contents.events and all(
            self.is_unchanging(value) for _, value in foreign_objects(self.contents, self.settings)
        )

    def is_unchanging(self, value: Any) -> bool:
        if type(value) is tuple:
            return all(map(self.is_unchanging, value))
        return isinstance(value, UNCHANGING) or id(value) in self.shared

    def leave_out_what_fails(
        self, contents: Contents, settings: Settings, memo: dict[int, Any]
    ) -> dict[int, Any]:
        failed = {}
        for name, value in foreign_objects(contents, settings):
            try:
                copy.deepcopy(value, dict(memo))
            except Exception:
                failed[id(value)] = value
                self.left_out += [name] * (name not in self.left_out)
        self.shared |= failed
        return failed

    def reset(self) -> None:
        simulation = self.simulation
        if simulation.stepper.in_rules or simulation.engine.evaluating:
            raise SceneError("A world cannot be restored during its step. Do so between two runs.")
        contents, settings = (self.contents, self.settings) if self.is_plain else self.afresh()
        for system, fields in settings:
            set_fields(system, fields)
        simulation.store.world.rng.bit_generator.state = self.random
        write_contents(simulation, contents, self.is_plain)

    def afresh(self) -> tuple[Contents, Settings]:
        """With copies of all that the world may go on to change."""
        contents = self.contents
        memo = dict(self.shared)
        memo |= {id(saved): own for own, saved in self.containers}
        memo[id(contents.rng)] = self.simulation.store.world.rng
        fillings = [saved.copy() for _, saved in self.containers]
        objects = [table.objects for table in contents.components]
        loose = copy.deepcopy((objects, contents.events, self.settings, fillings), memo)
        objects, events, settings, fillings = loose
        for (own, _), items in zip(self.containers, fillings, strict=True):
            own.clear()
            (own.extend if isinstance(own, list) else own.update)(items)
        tables = zip(contents.components, objects, strict=True)
        components = [table._replace(objects=own) for table, own in tables]
        return attrs.evolve(contents, components=components, events=events), settings


def counterparts(
    source: Simulation, own: Simulation, contents: Contents, settings: Settings
) -> dict[int, Any]:
    """By the id of each of the source's handles and systems, the world's own: a memo for
    copying."""
    memo: dict[int, Any] = {id(source.store.world): own.store.world}
    handles = [handle_for(entity, own) for entity in contents.entities]
    memo[id(contents.entities)] = handles
    memo.update(zip(map(id, contents.entities), handles, strict=True))
    waiting = list(own.systems)
    for system in contents.systems:
        twin = next((s for s in waiting if type(s) is type(system)), None)
        waiting = [s for s in waiting if s is not twin]
        memo[id(system)] = copy.copy(system) if twin is None else twin
    for _, value in foreign_objects(contents, settings):
        for held in value if type(value) in (list, tuple) else [value]:
            entity = entity_of(held)
            if isinstance(entity, Entity) and owner_of(entity) is source.store.world:
                memo[id(held)] = view_for(held, handle_for(entity, own))
    return memo


def handle_for(entity: Entity, own: Simulation) -> Entity:
    """Alive or not."""
    store = own.store
    if owner_of(entity) is store.world:
        return entity
    key = id_of(entity)
    if key not in store.entities and key not in store.departed:
        store.departed[key] = handle = Entity(store.world, key)
        return handle
    found: Entity = store.entities.get(key) or store.departed[key]
    return found


def view_for(held: Any, handle: Entity) -> Any:
    """The handle's own live component, of the same kind as one that a system holds."""
    kind = type(held)
    departed = store_of(handle).departed
    if entity_of(held) is handle:
        return held
    if kind in handle:
        return handle[kind]
    return departed.setdefault((id_of(handle), kind), live_view(kind, handle))


def containers_of(settings: Settings) -> list[tuple[Any, Any]]:
    """Each list, dict and set that a system holds now, with the saved one of the same name."""
    found = {}
    for system, fields in settings:
        for name, saved in fields.items():
            own = getattr(system, name, None)
            if type(saved) in (list, dict, set) and type(own) is type(saved) and own is not saved:
                found[id(saved)] = own, saved
    return list(found.values())


def foreign_objects(contents: Contents, settings: Settings) -> Iterator[tuple[str, Any]]:
    """All that a script may have put into a world, each with a name."""
    for system, fields in settings:
        yield from ((f"{type(system).__name__}.{name}", value) for name, value in fields.items())
    for table in contents.components:
        for stored in table.objects:
            values = stored.values() if type(stored) is dict else [stored]
            yield from ((table.kind.__name__, value) for value in values)
    yield from ((type(event).__name__, event) for event in contents.events)
