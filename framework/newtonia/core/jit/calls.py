"""How a kernel reaches beyond itself: to a hook, to Python, and to Ctrl-C."""

from collections.abc import Callable
from typing import Any

from newtonia.core.jit.records import Record


def call(hook: Any, state: Record, dt: float | None = None) -> float:
    """Run the functions of a `Hook`, and add up what they return."""
    arguments = () if dt is None else (float(dt),)
    total = 0.0
    for function, data in hook.members:
        total += function(data, state, *arguments) or 0.0
    return total


class Callback(Record):
    def __init__(self) -> None:
        super().__init__()
        self.function: Callable[..., float | None] = float

    def run(self, *arguments: float) -> float:
        return float(self.function(*arguments) or 0.0)


def run_in_python(callback: Callback, dt: float | None) -> float:
    return callback.run() if dt is None else callback.run(dt)


def check_interrupt() -> None:
    """Let Ctrl-C stop a kernel here. Put it in any loop that may run for long."""
