"""`@compiled`: run a force's method inside the compiled loop."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def compiled(method: F) -> F:
    """Run this method of a force inside the compiled loop."""
    return method
