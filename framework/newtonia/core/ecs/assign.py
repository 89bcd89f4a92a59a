"""Writing the components of many entities at once, from arrays, lists or table columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component
from newtonia.core.ecs.component_checks import require_kind
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spawn_many import accepts, as_table, make, split
from newtonia.core.ecs.spec import spec_of
from newtonia.core.ecs.store import Store, is_numbers_alone
from newtonia.core.jit import Ints, Table


def assign(store: Store, given: Mapping[type, Any], to: Iterable[Entity] | Entity | None) -> None:
    if not isinstance(given, Mapping):
        raise SceneError("assign takes a dict, such as {Velocity: v, Color: rgb}.")
    kinds = [require_kind(kind) for kind in given]
    has_all = store.mask(*kinds)
    rows = np.flatnonzero(has_all) if to is None else rows_of(store, to)
    for row in rows[~has_all[rows]][:1].tolist():
        for kind in kinds:
            store.entity_at(row)[kind]  # which says what it lacks
    ready = {kind: prepare(store, kind, value, rows) for kind, value in given.items()}
    for kind, values in ready.items() if len(rows) else ():
        if isinstance(values, list):
            for row, twin in zip(rows.tolist(), values, strict=True):
                store.put_admitted(store.entity_at(row), twin)
        else:
            store.is_edited = True
            store.observer.before_edit(kind, rows, True)
            store.columns[kind].values[rows, : values.shape[1]] = values


def rows_of(store: Store, to: Any) -> Ints:
    entities = list(to) if np.iterable(to) and not isinstance(to, str) else [to]
    for entity in entities:
        if not isinstance(entity, Entity):
            raise SceneError(f"`to` takes entities, as world.spawn returns them, not {entity!r}.")
        if entity._world is not store.world:
            raise SceneError(f"{entity} is in another world. Its counterpart is `world[entity]`.")
    if len(set(entities)) < len(entities):
        raise SceneError("`to` names an entity twice, which would get two values. Name it once.")
    return np.array([store.row_of(entity) for entity in entities], np.int64)


def prepare(store: Store, kind: type, value: Any, rows: Ints) -> Table | list[Any]:
    """Check everything before the world changes: a table of numbers, or else components."""
    each, items = split(kind, as_one_value(kind, value, len(rows)))
    if each and len(items) != len(rows):
        raise SceneError(
            f"assign got {len(items):,} of {kind.__name__} for {len(rows):,} entities. Give one "
            "for each, as world.arrays has them, or a single value."
        )
    if is_numbers_alone(kind):
        return numbers_for(kind, items, each)
    spec = spec_of(kind)
    entities = [store.entity_at(row) for row in rows.tolist()]
    items = items if each else [items[0]] * len(rows)
    made = [
        with_numbers(entity[kind], item, k)
        if spec and spec.numbers and not isinstance(item, kind)
        else make(kind, item, k if each else None, "assign")
        for k, (entity, item) in enumerate(zip(entities, items, strict=True))
    ]
    return [store.admitted(one, entity) for one, entity in zip(made, entities, strict=True)]


def as_one_value(kind: type, value: Any, count: int) -> Any:
    """A list or an array such as [1, 0], which is no list of values if there are several fields."""
    spec = spec_of(kind)
    if not (spec and isinstance(value, list | np.ndarray) and np.iterable(value)):
        return value
    is_flat = 1 < len(value) <= len(spec.numbers) and isinstance(value[0], int | float | np.number)
    is_one_each = accepts(kind, 1) and len(value) == count and not hasattr(kind, "_table_of")
    return tuple(value) if is_flat and not is_one_each else value


def numbers_for(kind: Any, items: Any, each: bool) -> Table:
    """With the hidden ones too, if they come from whole components."""
    spec = kind._spec
    if each and (table := as_table(kind, items, "assign")) is not None:
        return table
    blank = object.__new__(kind)
    vars(blank).update(dict.fromkeys(spec.columns, 0.0))
    are_rows = each and not hasattr(kind, "_table_of") and is_table(items, len(spec.numbers))
    made = [
        with_numbers(blank, item, k)
        if are_rows
        else make(kind, item, k if each else None, "assign")
        for k, item in enumerate(items)
    ]
    names = spec.numbers if are_rows else spec.columns
    numbers = [[getattr(one, name) for name in names] for one in made]
    return np.array(numbers, float).reshape(len(made), len(names))


def is_table(items: Any, width: int) -> bool:
    return all(np.shape(item) == (width,) for item in items)


def with_numbers(original: Any, numbers: Any, index: int) -> Any:
    """A copy with these in its number fields, as `arrays` gives them: NaN stands for None."""
    kind = type(original)
    names = kind._spec.numbers
    twin = original.__copy__()
    try:
        if len(numbers := np.ravel(numbers).tolist()) != len(names):
            raise SceneError(f"Give {', '.join(names)}.")
        for name, number in zip(names, numbers, strict=True):
            convert: Any = attrs.fields_dict(kind)[name].converter
            vars(twin)[name] = convert(None if number != number else number)
        attrs.validate(twin)
        if isinstance(twin, Component):
            twin._check()
    except (ValueError, TypeError) as error:
        raise SceneError(
            f"assign's {kind.__name__} at index {index} is at fault. {error}"
        ) from None
    return twin
