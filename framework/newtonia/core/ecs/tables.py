"""A store's components as plain tables, one for each kind, and a store filled from such tables."""

import secrets
from typing import Any, NamedTuple

import esper
import numpy as np

from newtonia.core.ecs.component import live_view
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import spec_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Ints, Table


class Layout(NamedTuple):
    """Where the entities are."""

    ids: Ints
    rows: Ints
    room: int = 0  # the count of all rows, if the world is roomy
    shape: str | None = None  # as in `Store`


class ComponentTable(NamedTuple):
    """All components of one kind."""

    kind: type
    rows: Ints
    numbers: Table
    objects: list[Any]  # a @component's other fields as dicts, or the objects of any other class


def layout_of(store: Store) -> Layout:
    rows = np.flatnonzero(store.mask())
    columns = store.columns
    store.shape = store.shape or secrets.token_hex(8)
    return Layout(columns.ids[rows], rows, columns.count * columns.is_roomy, store.shape)


def component_table(store: Store, kind: type) -> ComponentTable:
    rows = np.flatnonzero(store.mask(kind))
    spec = spec_of(kind)
    objects = [found for _, found in store.query((kind,))] if not spec or spec.objects else []
    if spec:
        objects = [{name: getattr(view, name) for name in spec.objects} for view in objects]
    return ComponentTable(kind, rows, store.column(kind)[rows], objects)


def fill_store(
    store: Store, entities: list[Entity], layout: Layout, tables: list[ComponentTable]
) -> None:
    """Bring these handles to life, in place of any that it had."""
    store.observer.outdate()
    store.clear()
    lay_out_rows(store, layout)
    ids = layout.ids.tolist()
    rows = layout.rows.tolist()
    for entity, key, row in zip(entities, ids, rows, strict=True):
        Entity.__init__(entity, store.world, key, row)
    store.entities = dict(zip(ids, entities, strict=True))
    at_row = dict(zip(rows, entities, strict=True))
    for kind, holding, numbers, objects in tables:
        store.columns[kind].values[holding] = numbers
        holders = [at_row[row] for row in holding.tolist()]
        for entity, fields in zip(holders, objects or [None] * len(holders), strict=True):
            entity._parts[kind] = revived(store, entity, kind, fields)
    archetypes: dict[tuple[type, ...], int] = {}
    with store.esper:
        for entity in entities:
            if (kinds := tuple(entity._parts)) not in archetypes:
                archetypes[kinds] = store.columns.archetype_of(kinds)
            store.columns.archetype[entity._row] = archetypes[kinds]
            entity._parts = store.esper.create(entity._id, entity._parts.values())
    store.shape = layout.shape


def lay_out_rows(store: Store, layout: Layout) -> None:
    """A vacant row takes the id after that of the row before."""
    columns = store.columns
    columns.is_roomy = layout.room > 0
    columns.used = int(layout.rows.max(initial=-1)) + 1
    columns.vacant = columns.used - len(layout.rows)
    columns.resize(max(layout.room, columns.used))
    excess = np.ones(columns.used, np.int64)
    excess[layout.rows] = layout.ids - layout.rows
    columns.ids[: columns.used] = np.maximum.accumulate(excess) + np.arange(columns.used)


def revived(store: Store, entity: Entity, kind: type, fields: Any) -> Any:
    """The object that esper is to keep: the same one as before, if a script still has that."""
    if spec_of(kind) is None:
        return fields
    if fields is None:
        return live_view(kind, entity)
    view = store.departed.get((entity._id, kind))
    if view is None or view._entity is not entity:
        view = live_view(kind, entity)
    vars(view).update(fields)
    store.link(entity, view)
    return view


def refill_store(store: Store, tables: list[ComponentTable], are_plain: bool) -> None:
    """If it has the shape of these tables already, only what differs is edited.

    `are_plain` says that their objects can be compared, and never change.
    """
    for kind, rows, numbers, objects in tables:
        values = store.columns[kind].values
        if numbers.size and values.take(rows, 0).tobytes() != numbers.tobytes():
            store.observer.before_edit(kind, rows.tolist(), True)
            values[rows] = numbers
        for row, fields in zip(rows.tolist() if objects else (), objects, strict=True):
            entity = store.entity_at(row)
            if spec_of(kind) is None:
                with store.esper:
                    esper.add_component(entity._id, fields)
            elif not (are_plain and has_fields(entity[kind], fields)):
                store.observer.before_edit(kind, (row,), False)
                view: Any = entity[kind]
                store.unlink(entity, view)
                vars(view).update(fields)
                store.link(entity, view)
    store.version += 1


def has_fields(view: Any, fields: dict[str, Any]) -> bool:
    own = vars(view)
    for name, value in fields.items():
        if own[name] is not value and not (type(own[name]) is tuple and own[name] == value):
            return False
    return True
