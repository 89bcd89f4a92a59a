"""Naming a class in a snapshot, and finding it again without importing what the file names."""

import enum
import sys
import weakref
from collections.abc import Iterator
from typing import Any

import attrs
import esper

from newtonia.core.base.discovery import import_installed
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import DECLARED
from newtonia.public_names import MODULE_OF, public_object

SAVED: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()

# Snapshots name a private class by its module, so a module that has moved is listed here for good.
MOVED = {"newtonia.view.requests": "newtonia.view.widgets"}


def is_storable(kind: Any) -> bool:
    """Whether an instance can be rebuilt by filling in fields, which runs none of its code."""
    return (
        isinstance(kind, type)
        and (attrs.has(kind) or issubclass(kind, esper.Processor | enum.Enum))
        and not hasattr(kind, "__del__")
    )


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("newtonia.")


def name_of(kind: type) -> str:
    """A built-in goes by its public name, so that its module is free to move."""
    if is_built_in(kind) and kind.__name__ in MODULE_OF:
        return f"newtonia:{kind.__name__}"
    name = f"{kind.__module__}:{kind.__qualname__}"
    SAVED[name] = kind
    return name


def class_named(name: str) -> type:
    module, _, qualified = name.partition(":")
    module = MOVED.get(module, module)
    if module == "newtonia" and qualified in MODULE_OF:
        found = public_object(qualified)
    elif (found := already_defined(module, qualified)) is None:
        import_installed()
        found = already_defined(module, qualified)
    if not is_storable(found):
        raise SceneError(
            f"This snapshot needs the class {qualified} from {module}, which is unknown here. "
            "Install its plugin, or define or import the class before loading."
        )
    kind: type = found
    return kind


def already_defined(module: str, qualified: str) -> Any:
    found: Any = sys.modules.get(module)
    for part in qualified.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    if found := found or SAVED.get(f"{module}:{qualified}"):
        return found
    # Its module may be a scene file, or a script that one program runs and another imports.
    same = [kind for kind in declared_classes() if kind.__qualname__ == qualified]
    near = [
        kind for kind in same if module == "__main__" or kind.__module__ in (module, "__main__")
    ]
    return near[-1] if near else None


def declared_classes() -> Iterator[type]:
    yield from DECLARED.values()
    waiting: list[type] = [esper.Processor]
    for kind in waiting:
        waiting += kind.__subclasses__()
        yield kind
