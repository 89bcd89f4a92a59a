"""Noticing that a system's fields have been changed. It works for any class, a student's too."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from newtonia.core.plan.base_system import BaseSystem

LONGEST_WATCHED_LIST = 256  # a longer list is a log, not a setting


def fields_of(system: Any) -> dict[str, Any]:
    """Everything that an object holds, in its slots too, apart from a System's world."""
    fields = dict(getattr(system, "__dict__", ()))
    for field in getattr(system, "__attrs_attrs__", ()):
        fields[field.name] = getattr(system, field.name, None)
    if isinstance(system, BaseSystem):
        fields.pop("world", None)
    return fields


def set_fields(system: Any, fields: dict[str, Any]) -> None:
    for name in fields_of(system).keys() - fields.keys():
        object.__delattr__(system, name)
    for name, value in fields.items():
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

    def changed(self) -> bool:
        for system, old in self.seen:
            new = fields_of(system)
            if old.keys() != new.keys() or not all(map(same, old.values(), new.values())):
                return True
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

    @contextmanager
    def as_last_seen(self) -> Iterator[None]:
        """Put the old values back for a moment, to find the energy before the change."""
        present = [(system, fields_of(system)) for system, _ in self.seen] if self.changed() else []
        for system, fields in self.seen if present else []:
            set_fields(system, fields)
        try:
            yield
        finally:
            for system, fields in present:
                set_fields(system, fields)
