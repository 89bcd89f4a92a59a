"""Spawning many entities at once, from arrays, lists or table columns."""

import functools
import inspect
from collections.abc import Mapping
from itertools import repeat
from typing import Any

import attrs
import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError, warn
from newtonia.core.ecs.columns import VACANT
from newtonia.core.ecs.component import Component, live_view
from newtonia.core.ecs.component_checks import require_component, require_kind
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import spec_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Table

# A column passes one of these if its least and greatest values do.
RANGE_CHECKS = (checks.number, checks.positive, checks.not_negative, checks.fraction)


def spawn_many(store: Store, given: Mapping[type, Any]) -> list[Entity]:
    if not isinstance(given, Mapping):
        raise SceneError("spawn_many takes a dict, such as {Position: points, Mass: 2.0}.")
    parts = {require_kind(kind): split(kind, value) for kind, value in given.items()}
    count = common_length(parts)
    store.require_room(count, len(parts))
    for kind in list(parts):
        for companion in getattr(kind, "_brings", ()):
            parts.setdefault(companion, (False, [companion._brought()]))
    ready = {kind: prepare(store, kind, *part, count) for kind, part in parts.items()}
    entities = add_entities(store, ready, count)
    for values in ready.values():
        if isinstance(values, list) and values and isinstance(values[0], Component):
            for entity, one in zip(entities, values, strict=True):
                one._settle(entity)
    return entities


def add_entities(store: Store, ready: dict[type, Any], count: int) -> list[Entity]:
    first, first_id = store.take_rows(count)
    rows = slice(first, first + count)
    ids = range(first_id, first_id + count)
    entities = [Entity(store.world, key, row) for row, key in enumerate(ids, first)]
    store.entities.update(zip(ids, entities, strict=True))
    store.columns.ids[rows] = np.arange(ids.start, ids.stop)
    archetype = store.columns.archetype[rows] = store.columns.archetype_of(ready)
    stored = [fill(store, kind, values, entities, rows) for kind, values in ready.items()]
    with store.esper:
        for entity, components in zip(entities, zip(*stored, strict=True), strict=True):
            entity._parts = store.esper.create(entity._id, components)
    store.observer.after_reshape(range(rows.start, rows.stop), VACANT, archetype, None)
    return entities


def split(kind: type, value: Any) -> tuple[bool, Any]:
    """Whether `value` has an item for each entity, and its items; otherwise it is the only item."""
    spec = spec_of(kind)
    if isinstance(value, (kind, str)) or not np.iterable(value):
        return False, [value]
    if isinstance(value, tuple) and value and all(is_table_column(part) for part in value):
        return True, np.column_stack(value)
    if spec and len(spec.numbers) > 1 and could_be_columns(value):
        count = len(tuple(value))
        warn(
            f"spawn_many takes these {count} lists for the {kind.__name__} of {count} "
            "bodies. If they are x and y, give np.column_stack((xs, ys)). If not, give a list."
        )
    items = np.asarray(value) if hasattr(value, "__array__") else list(value)
    if spec and len(items) and isinstance(items[0], int | float | np.number):
        several_fields = len(spec.numbers) + len(spec.objects) > 1 or not spec.numbers
        if not accepts(kind, 1) or (several_fields and isinstance(value, tuple)):
            return False, [tuple(items) if accepts(kind, len(items)) else (tuple(items),)]
    return True, items


def could_be_columns(value: Any) -> bool:
    """As (xs, ys) is for three bodies, though it is also two points."""
    short = isinstance(value, tuple) and 2 <= len(value) <= 3
    return short and all(isinstance(part, list | np.ndarray) and len(part) <= 3 for part in value)


def is_table_column(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 1 and (hasattr(value, "name") or len(value) > 3)


@functools.lru_cache(maxsize=64)
def accepts(kind: type, argument_count: int) -> bool:
    try:
        inspect.signature(kind).bind(*range(argument_count))
    except TypeError:
        return False
    return True


def common_length(parts: dict[type, tuple[bool, Any]]) -> int:
    lengths = {kind.__name__: len(items) for kind, (each, items) in parts.items() if each}
    if not lengths:
        raise SceneError("spawn_many needs at least one value per entity. For just one, use spawn.")
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{length} of {name}" for name, length in lengths.items())
        raise SceneError(f"spawn_many got {listed}. Give as many of each, or a single value.")
    return next(iter(lengths.values()))


def prepare(store: Store, kind: type, each: bool, items: Any, count: int) -> Table | list[Any]:
    """Check everything before the world changes: a table of numbers, or else components."""
    spec = spec_of(kind)
    if each and (table := as_table(kind, items)) is not None:
        return table
    made = [make(kind, item, index if each else None) for index, item in enumerate(items)]
    if spec and not spec.objects and getattr(kind, "_admit", Component._admit) is Component._admit:
        rows = [[getattr(one, name) for name in spec.columns] for one in made]
        return np.array(rows, float).reshape(len(made), len(spec.columns))
    return [store.admitted(one, None) for one in (made if each else repeat(made[0], count))]


def make(kind: type, item: Any, index: int | None, call: str = "spawn_many") -> Any:
    if isinstance(item, kind):
        return require_component(item)
    where = f"{call}'s {kind.__name__}" + ("" if index is None else f" at index {index}")
    spec = spec_of(kind)
    if spec is None:
        raise SceneError(f"{where} must be a {kind.__name__}, not {item!r}.")
    unpack = np.iterable(item) and not isinstance(item, str) and accepts(kind, len([*item]))
    try:
        return kind(*item) if unpack else kind(item)
    except (SceneError, TypeError) as error:
        raise SceneError(f"{where} cannot be made from {item!r}. {error}") from None


def as_table(kind: Any, items: Any, call: str = "spawn_many") -> Table | None:
    """The items as checked rows of a column, where that needs no object for each."""
    spec = spec_of(kind)
    has_own_way = hasattr(kind, "_table_of")
    if (
        spec is None
        or spec.objects
        or not len(items)
        or not (has_own_way or has_simple_fields(kind))
    ):
        return None
    try:
        given = np.asarray(items).reshape(len(items), -1)
    except ValueError:  # ragged
        return None
    if given.dtype.kind not in "iuf":
        return None
    if has_own_way:
        own: Table | None = kind._table_of(given)
        return own
    if not accepts(kind, given.shape[1]):
        return None
    for index in {*given.argmin(axis=0).tolist(), *given.argmax(axis=0).tolist()}:
        example = make(kind, given[index].tolist(), index, call)
    table = np.empty((len(given), len(spec.numbers)))
    table[:] = [getattr(example, name) for name in spec.numbers]
    table[:, : given.shape[1]] = given
    return table


def has_simple_fields(kind: Any) -> bool:
    after_init = getattr(kind, "__attrs_post_init__", Component.__attrs_post_init__)
    return (
        not hasattr(kind, "__attrs_init__")  # which attrs adds beside a hand-written __init__
        and after_init is Component.__attrs_post_init__
        and getattr(kind, "_check", Component._check) is Component._check
        and all(
            field.validator is None and field.metadata.get("check") in RANGE_CHECKS
            for field in attrs.fields(kind)
        )
    )


def fill(store: Store, kind: type, values: Any, entities: list[Entity], rows: slice) -> list[Any]:
    if isinstance(values, list):
        return [store.write(entity, one) for entity, one in zip(entities, values, strict=True)]
    store.columns[kind].values[rows] = values
    return [live_view(kind, entity) for entity in entities]
