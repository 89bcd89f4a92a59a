"""Components that say what a body passes through."""

from typing import Any, ClassVar

import numpy as np

from newtonia.core.base.checks import checked
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component


def layer_name(value: Any, label: str) -> str:
    if not isinstance(value, str):
        raise SceneError(f'{label} must be the name of a layer, such as "ghosts", not {value!r}.')
    return str(value)


def layer_names(value: Any, label: str) -> tuple[str, ...]:
    """One may stand alone."""
    names = value if np.iterable(value) and not isinstance(value, str) else [value]
    return tuple(sorted({layer_name(name, f"Each of {label}") for name in names}))


@component
class Layer(Component):
    """Two bodies pass through each other if either ignores the other's layer, which may be its
    own."""

    name: str = checked(layer_name)
    ignores: tuple[str, ...] | str = checked(layer_names, ())

    _needs: ClassVar[str] = "Collision"


@component
class Sensor(Component):
    """Its shape blocks nothing, and nothing blocks it. It emits `Entered` and `Left`."""

    _needs: ClassVar[str] = "Collision"
