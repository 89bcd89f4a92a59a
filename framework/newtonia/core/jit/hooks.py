"""`Hook`: a function pointer, by which one compiled function calls another chosen at run time.

This is how one cached loop runs any mix of systems, and why a scene compiles only its own.
"""

from collections.abc import Callable, Iterable

from newtonia.core.jit.arrays import Ints
from newtonia.core.jit.calls import Callback, run_in_python
from newtonia.core.jit.kernels import RUNNER, kernel
from newtonia.core.jit.records import Record


class Hook(Record):
    """Functions to call in turn, each with its own record. `Hook()` does nothing.

    `call(hook, state)` or `call(hook, state, dt)` runs them, and adds up what they return.
    """

    addresses: Ints = Record.blank()  # of a function, then of its record, and so on

    def __init__(self) -> None:
        super().__init__()
        self.members: list[tuple[Callable[..., float | None], Record]] = []

    @staticmethod
    def bind(function: Callable[..., float | None], data: Record, state: Record) -> "Hook":
        """A hook for the kernel `function(data, state)` or `function(data, state, dt)`."""
        hook = Hook()
        hook.members = [(function, data)]
        if address := RUNNER.address(function, data, state):
            hook.addresses = [address, data._address]  # type: ignore[assignment]
        return hook

    @staticmethod
    def python(function: Callable[..., float | None], state: Record, timed: bool = False) -> "Hook":
        """A hook for the plain Python `function()`, or `function(dt)` if `timed`."""
        callback = Callback()
        callback.function = function
        return Hook.bind(run_timed_callback if timed else run_callback, callback, state)

    @staticmethod
    def chain(hooks: Iterable["Hook"]) -> "Hook":
        chained = Hook()
        addresses = []
        for hook in hooks:
            chained.members += hook.members
            addresses += hook.addresses.tolist()
        chained.addresses = addresses  # type: ignore[assignment]
        return chained

    def __bool__(self) -> bool:
        return bool(self.members)

    @property
    def calls_python(self) -> bool:
        return any(isinstance(data, Callback) for _, data in self.members)


Hook._shared_blank = Hook()


@kernel
def run_callback(callback: Callback, state: Record) -> float:
    return run_in_python(callback, None)


@kernel
def run_timed_callback(callback: Callback, state: Record, dt: float) -> float:
    return run_in_python(callback, dt)
