"""Refusing a snapshot that would have Newtonia call what it names."""

import copy
import functools
import inspect
import site
import sys
from pathlib import Path
from typing import Any

from newtonia.core.base.discovery import DEMOS, PLUGINS, announced
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.stages import Stage
from newtonia.core.run.settings_watch import fields_of, same
from newtonia.storage.classes import is_built_in

# A system need not have these methods, but they are called if it does.
OPTIONAL_METHODS = {
    "draw",
    "force",
    "torque",
    "potential",
    "time_scale",
    "gradient",
    "rate",
    "error",
}
OPTIONAL_METHODS |= {"_check_definition"}


@functools.lru_cache(maxsize=1024)
def fields_in_use(kind: type, names: tuple[str, ...]) -> list[str]:
    """Those that Newtonia itself reads. None may replace a method, or go through a property."""
    for name in names:
        member = inspect.getattr_static(kind, name, None)
        is_method = callable(member) and not isinstance(member, type)
        if name.startswith("__") or is_method or isinstance(member, property | classmethod):
            raise ValueError(f"a value in place of {kind.__name__}.{name}")
    bases = filter(is_built_in, kind.__mro__)
    used = {field.name for base in bases for field in getattr(base, "__attrs_attrs__", ())}
    if hasattr(kind, "process"):
        used |= OPTIONAL_METHODS
    return [name for name in names if name in used or is_built_in(kind)]


def has_functions(system: Any) -> bool:
    """Whether it draws, and holds plots, sliders or keys, which a copy leaves behind."""
    if stage_of(system) is not Stage.DRAWING:
        return False
    return not all(map(same, fields_of(copy.copy(system)).values(), fields_of(system).values()))


def require_harmless(systems: list[Any], settings: list[Any]) -> None:
    """A setting that can be called will be. Only an object of the user's own class may be one."""
    if any(map(has_functions, systems)):
        raise ValueError("plots, sliders or keys")
    seen = set()
    callables = set()
    for value in settings:
        if callable(value):
            callables.add(type(value))
        elif isinstance(value, list | tuple | set | frozenset | dict) and id(value) not in seen:
            seen.add(id(value))
            settings += [*value, *value.values()] if isinstance(value, dict) else value
    if any(issubclass(kind, type) or is_from_library(kind) for kind in callables):
        raise ValueError("a class, or a library's object, in place of a function")


def is_from_library(kind: type) -> bool:
    """From an installed package that has no plugin or demo."""
    package = kind.__module__.partition(".")[0]
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    if not any(map(file.is_relative_to, [*site.getsitepackages(), site.getusersitepackages()])):
        return False
    targets = [entry.target for group in (PLUGINS, DEMOS) for entry in announced(group)]
    return package not in (target.replace(":", ".").partition(".")[0] for target in targets)
