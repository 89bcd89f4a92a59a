"""`@kernel`, and the choice of who runs it: machine code, WebAssembly or plain Python."""

import functools
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar, overload

from newtonia.core.base.package import IN_BROWSER
from newtonia.core.jit.runner import Runner

F = TypeVar("F", bound=Callable[..., Any])


def choose_runner() -> Runner:
    if IN_BROWSER:
        from newtonia.core.jit.webassembly import WebAssemblyRunner

        return WebAssemblyRunner()
    if find_spec("numba") is None:
        return Runner()
    import numba

    from newtonia.core.jit.native.runner import NativeRunner

    return Runner() if numba.config.DISABLE_JIT else NativeRunner()


RUNNER = choose_runner()


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, inline: bool = False, **options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, inline: bool = False, **options: Any) -> Any:
    """Compile with Numba. `inline` suits tiny helpers; other options are those of `numba.njit`.

    A kernel works on the arrays that it is given, and makes none. `noalias=True` promises that no
    array that it writes to overlaps another argument, so that short loops vectorise unchecked.
    """
    if function is None:
        return functools.partial(kernel, inline=inline, **options)
    return RUNNER.kernel(function, options | {"forceinline": inline})


def as_python(function: F) -> F:
    """A kernel's plain function, for a call from Python that is not worth compiling."""
    return getattr(function, "py_func", function)


def prepared(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """A kernel for arguments like these, which then skips Numba's choice by their types."""
    return RUNNER.prepared(function, arguments)
