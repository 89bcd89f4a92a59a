"""`Store`: one world's entities and components. esper holds the objects, columns the numbers."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import esper
import numpy as np

from newtonia.core.base.errors import NotFound, SceneError
from newtonia.core.base.tolerances import MOST_ENTITIES
from newtonia.core.base.units import Units
from newtonia.core.ecs.columns import Columns
from newtonia.core.ecs.component import Component, detached, live_view
from newtonia.core.ecs.entity import GONE, Entity
from newtonia.core.ecs.esper_context import EsperContext
from newtonia.core.ecs.spec import ROLES, spec_of
from newtonia.core.jit import Flags, Floats, Table


class Owner(Protocol):
    """All that the lower folders know of a `World`. It gets a new store when it is reset."""

    units: Units
    rng: np.random.Generator
    _store: "Store"


class Observer(Protocol):
    def before_edit(
        self, kind: type | None, reshaping: bool = False, cells: Floats | None = None
    ) -> None:
        """A component is about to change, or with `reshaping` to come or go. None: an entity.

        `cells` are given if only those numbers will change.
        """


class Store:
    """One world's entities. It tells its `observer` of every change, just before making it."""

    observer: Observer

    def __init__(self, world: Owner) -> None:
        self.world = world
        self.esper = EsperContext()
        self.columns = Columns()
        self.entities: dict[int, Entity] = {}
        self.next_id = 1
        self.on_edit: Callable[[Entity, type], None] | None = None  # while rules run
        self.dependents: dict[int, set[Entity]] = {}  # by id, the links that hold each entity

    # Rows and columns.

    def row_of(self, entity: Entity) -> int:
        columns = self.columns
        if entity._layout != columns.layout:
            if not entity.alive:
                raise SceneError(f"{entity} is gone. Test `entity.alive` before using it.")
            entity._row = int(columns.ids[: columns.count].searchsorted(entity._id))
            entity._layout = columns.layout
        return entity._row

    def entity_at(self, row: int) -> Entity:
        return self.entities[self.columns.ids.item(row)]

    def cells(self, entity: Entity, kind: type) -> Floats:
        row, column = self.row_of(entity), self.columns[kind]
        if not column.present[row]:
            raise missing(entity, kind)
        cells: Floats = column.values[row]
        return cells

    def cells_to_edit(self, entity: Entity, kind: type, alone: bool = True) -> Floats:
        """`alone` says that none of the component's other fields will change."""
        cells = self.cells(entity, kind)
        self.observer.before_edit(kind, cells=cells if alone else None)
        if self.on_edit:
            self.on_edit(entity, kind)
        return cells

    def mask(self, *kinds: type) -> Flags:
        self.columns.compact()
        mask = np.ones(self.columns.count, np.bool_)
        for kind in kinds:
            mask &= self.columns[kind].present[: len(mask)] if kind in self.columns else False
        return mask

    def column(self, kind: type) -> Table:
        """All a component's numbers for every row, its hidden ones too."""
        self.columns.compact()
        return self.columns[kind].values[: self.columns.count]

    def values(self, kind: type) -> Table:
        spec = spec_of(kind)
        return self.column(kind)[:, : len(spec.numbers) if spec else 0]

    def role_mask(self, role: str) -> Flags:
        # A role's class may not be imported yet. Then any class that no entity has will do.
        return self.mask(ROLES.get(role, Store))

    # Components.

    def get(self, entity: Entity, kind: type) -> Any:
        self.row_of(entity)
        with self.esper:
            found: Any = esper.try_component(entity._id, kind)
        if found is None:
            raise missing(entity, kind)
        return found

    def has(self, entity: Entity, kind: type) -> bool:
        return kind in self.columns and bool(self.columns[kind].present[self.row_of(entity)])

    def query(self, kinds: tuple[type, ...]) -> list[tuple[Any, ...]]:
        with self.esper:
            found: list[tuple[int, Any]] = esper.get_components(*kinds)
        return [(self.entities[key], *parts) for key, parts in sorted(found)]

    def admitted(self, given: Any, entity: Entity | None) -> Any:
        """What to store for a component that a user gave."""
        if spec_of(type(given)) is None:
            return given
        twin = detached(given)
        if isinstance(twin, Component):
            twin._admit(self, entity)
        return twin

    def put(self, entity: Entity, given: Any) -> None:
        kind, replacing = type(given), type(given) in entity
        self.row_of(entity)
        twin = self.admitted(given, entity)
        stored = self.get(entity, kind) if replacing else None
        if replacing:
            self.cells_to_edit(entity, kind, alone=differ_in_numbers_alone(stored, twin))
        else:
            self.observer.before_edit(kind, reshaping=True)
        self.unlink(entity, stored)
        with self.esper:
            esper.add_component(entity._id, self.write(entity, twin, stored))
        for companion in getattr(kind, "_brings", ()):
            if companion not in entity:
                self.put(entity, companion._brought())
        if isinstance(twin, Component):
            twin._settle(entity)

    def write(self, entity: Entity, twin: Any, view: Any = None) -> Any:
        """Fill the entity's row of a column, and give the object that esper is to keep."""
        kind, row = type(twin), self.row_of(entity)
        column, spec = self.columns[kind], spec_of(kind)
        column.present[row] = True
        if spec is None:
            return twin
        fields = vars(twin)
        column.values[row] = [fields[name] for name in spec.columns]
        view = live_view(kind, entity) if view is None else view
        if spec.objects:
            vars(view).update({name: fields[name] for name in spec.objects})
            self.link(entity, view)
        return view

    def take(self, entity: Entity, kind: type) -> None:
        stored = self.get(entity, kind)
        self.require_unneeded(entity, kind)
        self.observer.before_edit(kind, reshaping=True)
        self.unlink(entity, stored)
        with self.esper:
            esper.remove_component(entity._id, kind)
        row, column = self.row_of(entity), self.columns[kind]
        column.present[row], column.values[row] = False, 0.0

    def require_unneeded(self, entity: Entity, kind: type) -> None:
        needing = [
            k.__name__ for k in self.columns if kind in getattr(k, "_brings", ()) and k in entity
        ]
        if kind is ROLES.get("position") and self.dependents.get(entity._id):
            needing.append("link")
        if needing:
            raise SceneError(
                f"The {needing[0]} of {entity} needs its {kind.__name__}. Remove that first."
            )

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

    # Entities.

    def require_room(self, count: int) -> None:
        if len(self.entities) + count > MOST_ENTITIES:
            raise SceneError(f"A world holds at most {MOST_ENTITIES:,} entities. Spawn fewer.")

    def add_entities(self, count: int) -> tuple[list[Entity], slice]:
        """Handles and rows for new entities. Each must go to `esper.create_entity`, in order."""
        self.require_room(count)
        self.observer.before_edit(None)
        rows, ids = self.columns.add_rows(count), range(self.next_id, self.next_id + count)
        self.columns.ids[rows] = np.arange(ids.start, ids.stop)
        self.next_id = ids.stop
        self.esper.issue_ids(ids)
        world, layout = self.world, self.columns.layout
        places = zip(ids, range(rows.start, rows.stop), strict=True)
        entities = [Entity(world, key, row, layout) for key, row in places]
        self.entities.update(zip(ids, entities, strict=True))
        return entities, rows

    def create(self, components: Iterable[Any]) -> Entity:
        twins = {type(given): self.admitted(given, None) for given in components}
        for kind in list(twins):
            for companion in getattr(kind, "_brings", ()):
                twins.setdefault(companion, companion._brought())
        with self.esper:
            (entity,), _ = self.add_entities(1)
            esper.create_entity(*[self.write(entity, twin) for twin in twins.values()])
        for twin in twins.values():
            if isinstance(twin, Component):
                twin._settle(entity)
        return entity

    def destroy(self, entity: Entity) -> None:
        self.observer.before_edit(None)
        for link in self.links_to(entity):
            link.destroy()
        self.dependents.pop(entity._id, None)
        self.columns.destroyed.append(self.row_of(entity))
        with self.esper:
            components: tuple[Any, ...] = esper.components_for_entity(entity._id)
            for stored in components:
                self.unlink(entity, stored)
            esper.delete_entity(entity._id, immediate=True)
        del self.entities[entity._id]
        entity._layout = GONE

    def abandon(self) -> None:
        """Mark every handle as destroyed, since another store is about to take this one's place."""
        for entity in self.entities.values():
            entity._layout = GONE


def differ_in_numbers_alone(old: Any, new: Any) -> bool:
    spec = spec_of(type(new))
    return spec is not None and all(vars(old)[name] is vars(new)[name] for name in spec.objects)


def missing(entity: Entity, kind: type) -> NotFound:
    name = kind.__name__
    return NotFound(f"{entity} has no {name}. Add one with `entity[{name}] = {name}(...)`.")
