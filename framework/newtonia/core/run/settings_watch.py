"""Noticing that a system's fields have been changed. It works for any class, a student's too."""

import functools
from collections.abc import Callable, Iterator
from itertools import chain, compress
from operator import is_
from typing import Any

import numpy as np

from newtonia.core.plan.base_system import BaseSystem

LONGEST_WATCHED_LIST = 256  # a longer list is a log, not a setting


def find_slots(kind: type) -> list[str]:
    """The attrs fields that are not in an instance's `__dict__`."""
    names = [field.name for field in getattr(kind, "__attrs_attrs__", ())]
    return [name for name in names if hasattr(getattr(kind, name, None), "__get__")]


slots_of: Callable[[type], list[str]] = functools.lru_cache(maxsize=256)(find_slots)


def fields_of(system: Any) -> dict[str, Any]:
    """Everything that an object holds, in its slots too, apart from a System's world."""
    fields = dict(getattr(system, "__dict__", ()))
    for name in slots_of(type(system)):
        fields[name] = getattr(system, name, None)
    if isinstance(system, BaseSystem):
        fields.pop("world", None)
    return fields


def set_fields(system: Any, fields: dict[str, Any]) -> None:
    present = fields_of(system)
    for name in present.keys() - fields.keys():
        object.__delattr__(system, name)
    for name, value in fields.items():
        if name not in present or present[name] is not value:
            object.__setattr__(system, name, value)


def frozen(value: Any) -> Any:
    """A copy of a value that can be changed in place."""
    short_list = type(value) is list and len(value) <= LONGEST_WATCHED_LIST
    return value.copy() if short_list or isinstance(value, np.ndarray) else value


def same(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if type(old) is not type(new):
        return False
    if isinstance(old, np.ndarray):
        return bool(old.shape == new.shape and old.tobytes() == new.tobytes())
    if isinstance(old, list | tuple):
        return len(old) == len(new) and all(map(same, old, new))
    return isinstance(old, int | float | str) and bool(old == new)


class SettingsWatch:
    def __init__(self, systems: list[Any]) -> None:
        self.seen = [
            (system, {name: frozen(value) for name, value in fields_of(system).items()})
            for system in systems
        ]
        # Most systems hold only what cannot change in place, and one look at them all is enough.
        are_simple = [is_simple(system, fields) for system, fields in self.seen]
        self.others = [
            pair for pair, simple in zip(self.seen, are_simple, strict=True) if not simple
        ]
        self.views = [vars(system).values() for system in compress(systems, are_simple)]
        self.views.append({None: object()}.values())  # so that a field more or less shows
        self.values = list(chain.from_iterable(self.views))

    def changed(self) -> bool:
        is_untouched = all(map(is_, chain.from_iterable(self.views), self.values))
        for system, old in self.others if is_untouched else self.seen:
            new = fields_of(system)
            if old.keys() != new.keys() or not all(map(same, old.values(), new.values())):
                return True
        if not is_untouched:
            self.values = list(chain.from_iterable(self.views))
        return False

    def changes(self) -> Iterator[tuple[Any, str, Any, Any]]:
        """Each system, field, old value and new value."""
        for system, old in self.seen:
            new = fields_of(system)
            for name in old.keys() | new.keys():
                if not same(old.get(name), new.get(name)):
                    yield system, name, old.get(name), new.get(name)

    def renewed(self) -> "SettingsWatch":
        return SettingsWatch([system for system, _ in self.seen])

    def as_last_seen(self, find: Callable[[Any], float], argument: Any) -> float:
        """Put the old values back for a moment, to find the energy before the change."""
        if not self.changed():
            return find(argument)
        present = [(system, fields_of(system)) for system, _ in self.seen]
        for system, fields in self.seen:
            set_fields(system, fields)
        try:
            return find(argument)
        finally:
            for system, fields in present:
                set_fields(system, fields)


def is_simple(system: Any, fields: dict[str, Any]) -> bool:
    is_in_dict = hasattr(system, "__dict__") and not slots_of(type(system))
    return is_in_dict and not any(isinstance(value, list | np.ndarray) for value in fields.values())
