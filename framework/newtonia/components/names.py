"""`Name`: the component by which an entity is looked up and labelled."""

from typing import Any, ClassVar

from newtonia.core.base.checks import checked
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component


def some_text(value: Any, label: str) -> str:
    if not isinstance(value, str):
        raise SceneError(f"{label} must be text in quotes, not {value!r}.")
    return str(value)


@component
class Name(Component):
    """For `world["Earth"]`, for labels and for error messages."""

    text: str = checked(some_text)

    _role: ClassVar[str] = "name"
