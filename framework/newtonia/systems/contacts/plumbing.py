"""Two conveniences for records: tables that grow together, and kernels compiled on first use."""

from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.state import State


class Growing(Record):
    """A record whose arrays are the columns of one table: `reserve` on any one grows them all."""

    def _grow(self, name: str, length: int) -> None:
        for column in self._empty_arrays:
            super()._grow(column, length)


def zeros(names: str, shape: int | tuple[int, int], dtype: type = float) -> dict[str, Any]:
    """A blank array for each of these fields, as keywords for a record."""
    return {name: np.zeros(shape, dtype) for name in names.split()}


class Deferred(Record):
    load: Hook = Record.blank()
    target: Hook = Record.blank()
    loaded: bool = False


@kernel
def forward(deferred: Deferred, state: State, h: float) -> float:
    if not deferred.loaded:
        call(deferred.load, state)
    return call(deferred.target, state, h)


def on_demand(state: State, build: Callable[[], Hook]) -> Hook:
    """A timed hook that is built when first called, so that a scene compiles only what it meets."""
    deferred = Deferred()

    def load() -> None:
        deferred.target, deferred.loaded = build(), True

    deferred.load = Hook.python(load, state)
    return Hook.bind(forward, deferred, state)
