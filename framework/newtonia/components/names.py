"""What an entity is called."""

from typing import Any, ClassVar

from newtonia.core.checks import checked
from newtonia.core.component import Component, component
from newtonia.core.errors import SceneError


def some_text(value: Any, label: str) -> str:
    if not isinstance(value, str):
        raise SceneError(f"{label} must be text in quotes, not {value!r}.")
    return str(value)


@component
class Name(Component):
    """For `world["Earth"]`, for labels and for error messages."""

    text: str = checked(some_text)

    _role: ClassVar[str] = "name"
