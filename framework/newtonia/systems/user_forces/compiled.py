"""`@compiled`: the mark on a method that is to run inside the compiled loop."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Hook
from newtonia.core.jit.kernels import RUNNER

F = TypeVar("F", bound=Callable[..., Any])


def compiled(method: F) -> F:
    """Run this method of a force, a `Rate` or a constraint inside the compiled loop.

    The text stays the same, and so do the numbers, to rounding. It may use NumPy, loops, the
    force's fields and methods, and your own functions. Called directly, it is plain Python.
    """
    if not isinstance(method, FunctionType):
        raise SceneError(
            f"@compiled goes directly above a method such as `def force`, not above {method!r}."
        )
    if method.__name__ == "process":
        raise SceneError("A rule edits the world, so it runs as Python. Remove @compiled from it.")
    vars(method)["_compiled"] = True
    return method


def runs_compiled(system: object, method: str) -> bool:
    return getattr(getattr(system, method), "_compiled", False) and RUNNER.compiles


def bind_compiled(*arguments: Any, **named: Any) -> Hook:
    """That of compiling/binding.py, which is imported only now, since it needs Numba."""
    from newtonia.systems.user_forces.compiling import binding

    return binding.bind_compiled(*arguments, **named)
