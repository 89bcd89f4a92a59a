"""Kernels on either side of a compiled method: they fetch its arguments and store its result."""

from typing import Any

from newtonia.core.jit import Floats, Hook, Record, Table, call, kernel
from newtonia.core.state import State


class Attempt(Record):
    fast: Hook  # returns 1 if it has stored a result
    plain: Hook


@kernel
def attempt(forms: Attempt, state: State) -> None:
    """If the compiled form fails, the plain one runs, and fails with the user's own traceback."""
    try:
        stored = call(forms.fast, state)
    except Exception:
        stored = 0.0
    if stored == 0.0:
        call(forms.plain, state)


@kernel
def store_forces(result: Table, out: Table) -> float:
    if len(result) != len(out) or not 2 <= result.shape[1] <= 3:
        return 0.0
    for i in range(len(out)):
        out[i, 0], out[i, 1] = result[i, 0], result[i, 1]
        out[i, 2] = result[i, 2] if result.shape[1] == 3 else 0.0
    return 1.0


@kernel
def store_torques(result: Table, out: Table) -> float:
    return store_forces(result, out) if result.shape[1] == 3 else 0.0


@kernel
def store_each(result: Floats, out: Floats) -> float:
    if len(result) != len(out):
        return 0.0
    for i in range(len(out)):
        out[i] = result[i]
    return 1.0


@kernel
def store_total(result: float, out: Floats) -> float:
    for i in range(len(out)):
        out[i] = 0.0 if i else result
    return 1.0


@kernel
def store_alike(result: float, out: Floats) -> float:
    for i in range(len(out)):
        out[i] = result
    return 1.0


@kernel
def take_rows(take: Any, state: State) -> None:
    """Fill one array of `a` or `b` for a batch of pairs."""
    source, target, rows = take.source, take.target, take.rows
    take.length[0] = count = take.batch.count
    for k in range(count):
        for j in range(source.shape[1]):
            target[k, j] = source[rows[k], j]
