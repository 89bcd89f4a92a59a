"""Lazy compilation: a hook is bound at its first call, so a scene compiles only what it meets."""

from collections.abc import Callable

from newtonia.core.jit.calls import call
from newtonia.core.jit.hooks import Hook
from newtonia.core.jit.kernels import RUNNER, kernel
from newtonia.core.jit.records import Record


class Deferred(Record):
    load: Hook = Record.blank()
    target: Hook = Record.blank()


@kernel
def load_and_call(deferred: Deferred, state: Record, h: float) -> float:
    if not len(deferred.target.addresses):
        call(deferred.load, state)
    return call(deferred.target, state, h)


def lazy_hook(state: Record, build: Callable[[], Hook]) -> Hook:
    """A hook that turns into the one kernel of `build()`, and then costs nothing extra."""
    if not RUNNER.compiles:
        return build()
    deferred = Deferred()
    hook = Hook.bind(load_and_call, deferred, state)

    vars(hook)["deferred"] = deferred  # the kernel that calls `load` goes on using it

    def load() -> None:
        deferred.target = build()
        hook.addresses[:] = deferred.target.addresses
        hook.members = deferred.target.members

    deferred.load = Hook.python(load, state)
    return hook


def bind_lazily(function: Callable[..., float | None], data: Record, state: Record) -> Hook:
    """`Hook.bind`, but with no compiling until the first call."""
    if RUNNER.is_loaded(function, data, state):
        return Hook.bind(function, data, state)
    return lazy_hook(state, lambda: Hook.bind(function, data, state))
