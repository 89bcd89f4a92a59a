"""A store's components as plain tables, one for each kind, and a store filled from such tables."""

from typing import Any, NamedTuple

import esper
import numpy as np

from newtonia.core.ecs.component import live_view
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import spec_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Ints, Table


class ComponentTable(NamedTuple):
    """All components of one kind."""

    kind: type
    rows: Ints
    numbers: Table
    objects: list[Any]  # a @component's other fields as dicts, or the objects of any other class


def component_table(store: Store, kind: type) -> ComponentTable:
    rows, spec = np.flatnonzero(store.mask(kind)), spec_of(kind)
    objects = [found for _, found in store.query((kind,))] if not spec or spec.objects else []
    if spec:
        objects = [{name: getattr(view, name) for name in spec.objects} for view in objects]
    return ComponentTable(kind, rows, store.column(kind)[rows], objects)


def fill_store(
    store: Store, entities: list[Entity], ids: list[int], tables: list[ComponentTable]
) -> None:
    """Bring these handles to life in an empty store."""
    rows = store.columns.add_rows(len(ids))
    store.columns.ids[rows] = ids
    for row, (entity, key) in enumerate(zip(entities, ids, strict=True)):
        Entity.__init__(entity, store.world, key, row, store.columns.layout)
        store.entities[key] = entity
    parts: list[list[Any]] = [[] for _ in ids]
    for kind, holding, numbers, objects in tables:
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
