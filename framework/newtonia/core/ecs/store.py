"""`Store`: one world's entities and components. esper holds the objects, columns the numbers."""

import math
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import esper
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.base.memory import require_memory
from newtonia.core.base.tolerances import (
    COMPONENT_BYTES,
    ENTITIES_AT_ONCE,
    ENTITY_BYTES,
    MOST_ENTITIES,
)
from newtonia.core.base.units import Units
from newtonia.core.ecs.columns import SPARE_ROWS, Columns
from newtonia.core.ecs.component import Component, detached, live_view, overrides
from newtonia.core.ecs.component_checks import require_component
from newtonia.core.ecs.entity import GONE, Entity, absent
from newtonia.core.ecs.esper_context import EsperContext
from newtonia.core.ecs.spec import ROLES, spec_of
from newtonia.core.jit import Flags, Floats, Table


class Owner(Protocol):
    """All that the lower folders know of a `World`."""

    units: Units
    rng: np.random.Generator
    _store: "Store"


class Observer(Protocol):
    def before_edit(self, kind: type, rows: Iterable[int], in_numbers: bool) -> bool:
        """Fields of these components are about to change. Gives whether it need not hear of more
        such edits for now."""

    def before_reshape(self, kind: type | None, entity: Entity | None = None) -> None:
        """A component of this entity is about to come or go; or with None, whole entities are."""

    def after_reshape(self, rows: Iterable[int], old: int, new: int, kind: type | None) -> None:
        """These rows have gone from one archetype to another."""

    def outdate(self) -> None:
        """Anything may be about to change."""


class Recipe(NamedTuple):
    """For spawning some kinds of component."""

    archetype: int
    brought: list[Any]
    are_numbers: bool  # and nothing else, so they need no copy and have no hooks


class Store:
    """One world's entities. It tells its `observer` of every change."""

    observer: Observer

    def __init__(self, world: Owner) -> None:
        self.world = world
        self.esper = EsperContext()
        self.columns = Columns()
        self.entities: dict[int, Entity] = {}
        self.next_id = 1
        self.dependents: dict[int, set[Entity]] = {}  # by id, the links that hold each entity
        self.recipes: dict[tuple[type, ...], Recipe] = {}
        self.on_edit: Callable[[Entity, type], None] | None = None  # while rules run
        self.quiet: set[type] = set()  # nobody need hear of their edits
        self.is_edited = False  # some field was, since this was last cleared
        self.version = 0  # goes up whenever entities come, go or change their rows
        self.reshapes = 0  # and also when a component comes or goes
        self.shape: str | None = None  # names the rows and their archetypes, as copies share them
        # Destroyed entities by their ids, and their components by id and kind, for `restore`.
        self.departed: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()

    # Rows and columns.

    def row_of(self, entity: Entity) -> int:
        if entity._row == GONE:
            raise absent(entity, Entity)
        return entity._row

    def entity_at(self, row: int) -> Entity:
        return self.entities[self.columns.ids.item(row)]

    def cells(self, entity: Entity, kind: type) -> Floats:
        entity[kind]
        cells: Floats = self.columns[kind].values[entity._row]
        return cells

    def pack(self) -> None:
        self.columns.pack()
        self.version += 1
        self.shape = None
        self.reshapes += 1
        for row, entity in enumerate(self.entities.values()):
            entity._row = row

    def packed(self) -> Columns:
        """Unless the world is roomy, there is a row for each entity and no other."""
        if not self.columns.is_roomy and self.columns.count != len(self.entities):
            self.pack()
        return self.columns

    def mask(self, *kinds: type) -> Flags:
        return self.packed().mask(kinds)

    def column(self, kind: type) -> Table:
        """All a component's numbers for every row, its hidden ones too."""
        return self.packed()[kind].values[: self.columns.count]

    def values(self, kind: type) -> Table:
        spec = spec_of(kind)
        return self.column(kind)[:, : len(spec.numbers) if spec else 0]

    def role_mask(self, role: str) -> Flags:
        # A role's class may not be imported yet. Then any class that no entity has will do.
        return self.mask(ROLES.get(role, Store))

    # Editing components.

    def note_edit(self, entity: Entity, kind: type, in_numbers: bool = True) -> None:
        """Call it just before changing a field, unless the kind is `quiet`."""
        self.is_edited = True
        is_enough = self.observer.before_edit(kind, (entity._row,), in_numbers)
        if self.on_edit and getattr(kind, "_smooth_way", None):
            self.on_edit(entity, kind)
        elif is_enough:
            self.quiet.add(kind)

    def set_numbers(self, entity: Entity, kind: type, numbers: Iterable[float]) -> None:
        entity[kind]
        if kind not in self.quiet:
            self.note_edit(entity, kind)
        self.columns[kind].write(entity._row, numbers)

    def query(self, kinds: tuple[type, ...]) -> list[tuple[Any, ...]]:
        with self.esper:
            found: list[tuple[int, Any]] = esper.get_components(*kinds)
        entities = self.entities
        return [(entities[key], *parts) for key, parts in sorted(found)]

    def admitted(self, given: Any, entity: Entity | None) -> Any:
        """What to store for a component that a user gave."""
        if spec_of(type(given)) is None:
            return given
        twin = detached(given)
        if isinstance(twin, Component):
            twin._admit(self, entity)
        return twin

    def put(self, entity: Entity, given: Any) -> None:
        self.row_of(entity)
        self.put_admitted(entity, self.admitted(given, entity))

    def put_admitted(self, entity: Entity, twin: Any) -> None:
        kind = type(twin)
        stored = entity._parts.get(kind)
        if stored is None:
            self.observer.before_reshape(kind, entity)
        else:
            self.note_edit(entity, kind, differ_in_numbers_alone(stored, twin))
        self.unlink(entity, stored)
        if (written := self.write(entity, twin, stored)) is not stored:
            with self.esper:
                esper.add_component(entity._id, written)
        if stored is None:
            self.note_kinds(entity, kind)
        for companion in getattr(kind, "_brings", ()):
            if companion not in entity:
                self.put(entity, companion._brought())
        if isinstance(twin, Component):
            twin._settle(entity)

    def note_kinds(self, entity: Entity, changed: type) -> None:
        columns = self.columns
        old = columns.archetype.item(entity._row)
        new = columns.archetype[entity._row] = columns.archetype_of(entity._parts)
        self.shape = None
        self.reshapes += 1
        self.observer.after_reshape((entity._row,), old, new, changed)

    def write(self, entity: Entity, twin: Any, view: Any = None) -> Any:
        """Fill the entity's row of a column, and give the object that esper is to keep."""
        kind = type(twin)
        if (spec := spec_of(kind)) is None:
            return twin
        fields = vars(twin)
        numbers = [math.nan if fields[name] is None else fields[name] for name in spec.columns]
        self.columns[kind].write(entity._row, numbers)
        view = live_view(kind, entity) if view is None else view
        if spec.objects:
            vars(view).update({name: fields[name] for name in spec.objects})
            self.link(entity, view)
        return view

    def take(self, entity: Entity, kind: type) -> None:
        stored: Any = entity[kind]
        self.require_unneeded(entity, kind)
        self.observer.before_reshape(kind, entity)
        self.dismiss(entity, stored)
        with self.esper:
            esper.remove_component(entity._id, kind)
        self.columns[kind].values[entity._row] = 0.0
        self.note_kinds(entity, kind)

    def require_unneeded(self, entity: Entity, kind: type) -> None:
        needing = [k.__name__ for k in entity._parts if kind in getattr(k, "_brings", ())]
        if kind is ROLES.get("position") and self.dependents.get(entity._id):
            needing.append("link")
        if needing:
            raise SceneError(
                f"The {needing[0]} of {entity} needs its {kind.__name__}. Remove that first."
            )

    # Links.

    def links_to(self, *bodies: Entity) -> list[Entity]:
        """The entities of the links that hold any of these bodies, in spawn order."""
        found = {link for body in bodies for link in self.dependents.get(body._id, ())}
        return sorted(found, key=lambda link: link._id)

    def link(self, entity: Entity, stored: Any) -> None:
        for anchor in stored._anchors() if isinstance(stored, Component) else ():
            self.dependents.setdefault(anchor._id, set()).add(entity)

    def unlink(self, entity: Entity, stored: Any) -> None:
        for anchor in stored._anchors() if isinstance(stored, Component) else ():
            self.dependents.get(anchor._id, set()).discard(entity)

    def dismiss(self, entity: Entity, stored: Any) -> None:
        spec = spec_of(type(stored))
        if spec and spec.objects:
            self.unlink(entity, stored)
            self.departed[entity._id, type(stored)] = stored

    # Entities.

    def require_room(self, count: int, kinds: int) -> None:
        if len(self.entities) + count > MOST_ENTITIES:
            raise SceneError(f"A world holds at most {MOST_ENTITIES:,} entities. Spawn fewer.")
        if count > 1 or len(self.entities) % ENTITIES_AT_ONCE == ENTITIES_AT_ONCE - 1:
            coming = count if count > 1 else ENTITIES_AT_ONCE
            size = coming * (ENTITY_BYTES + kinds * COMPONENT_BYTES)
            require_memory(size, f"{len(self.entities) + coming:,} entities", "Spawn fewer.")

    def take_rows(self, count: int) -> tuple[int, int]:
        """The first row and the first id, for new entities."""
        self.require_room(count, kinds=3 if count == 1 else 0)  # many have asked already
        self.observer.before_reshape(None)
        columns = self.columns
        if not columns.has_room(count) and columns.vacant > columns.used // 4:
            self.pack()
        self.version += 1
        self.shape = None
        self.reshapes += 1
        self.next_id += count
        return columns.take_rows(count), self.next_id - count

    def recipe(self, kinds: tuple[type, ...]) -> Recipe:
        if len(set(kinds)) < len(kinds):
            twice = max(kinds, key=kinds.count).__name__
            raise SceneError(f"An entity has one {twice}, and this one was given more. Keep one.")
        companions = dict.fromkeys(c for kind in kinds for c in getattr(kind, "_brings", ()))
        brought = [companion._brought() for companion in companions if companion not in kinds]
        archetype = self.columns.archetype_of([*kinds, *companions])
        return Recipe(archetype, brought, all(map(is_numbers_alone, kinds)))

    def create(self, components: tuple[Any, ...]) -> Entity:
        kinds = tuple(map(type, components))
        if kinds not in self.recipes:
            self.recipes[kinds] = self.recipe(tuple(type(require_component(c)) for c in components))
        archetype, brought, are_numbers = self.recipes[kinds]
        if are_numbers:
            twins = [given if given._entity is None else detached(given) for given in components]
        else:
            twins = [self.admitted(given, None) for given in components]
        row, key = self.take_rows(1)
        entity = self.entities[key] = Entity(self.world, key, row)
        self.columns.ids[row] = key
        self.columns.archetype[row] = archetype
        stored = [self.write(entity, twin) for twin in twins + brought]
        with self.esper:
            entity._parts = self.esper.create(key, stored)
        self.observer.after_reshape((row,), 0, archetype, None)
        for twin in () if are_numbers else twins:
            if isinstance(twin, Component):
                twin._settle(entity)
        return entity

    def destroy(self, entity: Entity) -> None:
        self.observer.before_reshape(None)
        if entity._id in self.dependents:
            for link in self.links_to(entity):
                link.destroy()
            del self.dependents[entity._id]
        columns = self.columns
        row = entity._row
        archetype = columns.archetype.item(row)
        with self.esper:
            esper.delete_entity(entity._id, immediate=True)
        del self.entities[entity._id]
        self.retire(entity)
        columns.vacate(row)
        self.observer.after_reshape((row,), archetype, 0, None)
        if columns.is_roomy and columns.count > 3 * (len(self.entities) + SPARE_ROWS):
            self.pack()

    def retire(self, entity: Entity) -> None:
        for stored in entity._parts.values():
            self.dismiss(entity, stored)
        self.departed[entity._id] = entity
        entity._row = GONE
        entity._parts = {}
        self.version += 1
        self.shape = None
        self.reshapes += 1

    def clear(self) -> None:
        for entity in self.entities.values():
            self.retire(entity)
        with self.esper:
            esper.clear_database()
        self.columns = Columns()
        self.entities = {}
        self.dependents = {}
        self.recipes = {}


def is_numbers_alone(kind: Any) -> bool:
    spec = spec_of(kind)
    return spec is not None and not spec.objects and not overrides(kind, "_admit", "_settle")


def differ_in_numbers_alone(old: Any, new: Any) -> bool:
    spec = spec_of(type(new))
    return spec is not None and all(vars(old)[name] is vars(new)[name] for name in spec.objects)
