"""Refusing what is given as a component and is not one, with advice on what to write instead."""

from typing import Any

import esper
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import spec_of

BARE_VALUES = (tuple, list, dict, set, str, int, float, type(None), np.ndarray, np.generic)


def require_kind(kind: Any) -> type:
    if not isinstance(kind, type):
        raise SceneError(f"Name a component by its class, such as Position, not by {kind!r}.")
    return kind


def require_component(given: Any) -> Any:
    kind = type(given)
    if spec_of(kind):
        return given
    if isinstance(given, type):
        name = given.__name__
        raise SceneError(f"{name} is a class. Make a component from it: {name}(...).")
    if isinstance(given, esper.Processor):
        raise SceneError(f"{kind.__name__} is a system. Give it to World(...) or world.add(...).")
    if hasattr(kind, "_spec"):
        raise SceneError(f"{kind.__name__} extends a component, so put @component above it too.")
    if kind in (tuple, list) and any(spec_of(type(item)) for item in given):
        raise SceneError("Give components one by one, or unpack them: spawn(*components).")
    if kind in BARE_VALUES or isinstance(given, np.generic):
        raise SceneError(
            f"{given!r} is a bare value, and does not say what it is. "
            "Wrap it in a component, such as Position(1, 2) or Mass(3)."
        )
    return given
