"""Calling a user's method as plain Python, and saying what went wrong in it."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from newtonia.core.base.errors import SimulationError, blame
from newtonia.core.jit import Floats
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.bodies import ROW_BY_ROW, Bodies, Selection, read_only, some_of
from newtonia.systems.user_forces.pairs import Batch
from newtonia.systems.user_forces.results import WrongResult

T = TypeVar("T")
Store = Callable[[Any, Floats], None]

PER_BODY_TIMES_VECTOR = r"\((\d+),\) \(\1,[23]\)|\((\d+),[23]\) \(\2,\)"
ADD_AN_AXIS = (
    "To scale each body's vector by its own number, stand the numbers in a column: "
    "bodies.mass[:, None] * bodies.velocity."
)
HINTS = {
    PER_BODY_TIMES_VECTOR: ADD_AN_AXIS,
    r"\(\d+,3\) \((\d+,)?2,?\)|\((\d+,)?2,?\) \(\d+,3\)": "Vectors have three parts: add a z.",
    r"shapes \(\d+,\) \(3,\)|shapes \(3,\) \(\d+,\)": (
        "For one vector times each body's number, write np.outer(bodies.mass, vector)."
    ),
    "truth value of an array": "`if` cannot test many bodies at once. Use np.where(test, a, b).",
    "can be converted to Python scalars": "For arrays use np.sqrt and np.sin, not those of math.",
    "is read-only": "A force only reads its bodies. Work on a copy: bodies.position.copy().",
    "ndarray' object has no attribute '[xyz]'": ROW_BY_ROW,
    "ndarray' object has no attribute '(value|vector)'": "Leave it out: this is the array itself.",
}


def label(system: object, method: str) -> str:
    return f"{type(system).__name__}.{method}"


def explain(name: str, error: Exception, time: float) -> Exception:
    """What to raise, `from error`, when a user's method has failed."""
    if isinstance(error, WrongResult):
        return SimulationError(f"At time {time:.6g}: {name} {error}")
    blamed = blame(name, error, time)
    hints = [hint for pattern, hint in HINTS.items() if re.search(pattern, str(error))]
    return type(blamed)(f"{blamed}\n{hints[0]}") if hints else blamed


def plain_call(
    system: object, method: str, bodies: Bodies, state: State, out: Floats, store: Store
) -> Callable[[], None]:
    """A function that fills `out` with `system.method(bodies, time)`."""
    function = getattr(system, method)
    shape = out.shape
    dtype = out.dtype
    ndarray = np.ndarray

    def evaluate() -> None:
        try:
            result = function(bodies, state.time)
            if type(result) is ndarray and result.shape == shape and result.dtype is dtype:
                out[...] = result
            else:
                store(result, out)
        except Exception as error:
            if not is_premature(state):
                raise explain(label(system, method), error, state.time) from error
            out[...] = np.nan

    return evaluate


def is_premature(state: State) -> bool:
    """The world may never get to where a method has failed, so that stride is only cut short."""
    return state.is_ahead and state.time > state.step_end


def first_result(system: object, method: str, selection: Selection, read: Callable[[Any], T]) -> T:
    """What `read` makes of a method's result, as the bodies stand while a plan is made."""
    time = selection.plan.state.time
    try:
        with np.errstate(all="ignore"):
            return read(getattr(system, method)(selection.bodies, time))
    except Exception as error:
        raise explain(label(system, method), error, time) from error


def plain_pair_call(
    system: object, method: str, bodies: Bodies, state: State, batch: Batch, store: Store
) -> Callable[[], None]:
    """A function that fills the batch's values with `system.method(a, b, r)`."""
    function = getattr(system, method)
    r = read_only(batch.r)

    def evaluate() -> None:
        count = batch.count
        a = some_of(bodies, batch.first[:count])
        b = some_of(bodies, batch.second[:count])
        try:
            store(function(a, b, r[:count]), batch.values[:count])
        except Exception as error:
            if not is_premature(state):
                raise explain(label(system, method), error, state.time) from error
            batch.values[:count] = np.nan

    return evaluate


def refuse_accidental_broadcast(system: object, method: str, bodies: Bodies, time: float) -> None:
    """With three bodies, NumPy takes `mass * position` to mean one mass per axis. Five show it."""
    try:
        with np.errstate(all="ignore"):
            getattr(system, method)(some_of(bodies, np.arange(5) % len(bodies)), time)
    except Exception as error:  # any other belongs to this trial, or will come again in the run
        if re.search(PER_BODY_TIMES_VECTOR, str(error)):
            raise SimulationError(
                f"At time {time:.6g}: {label(system, method)} combines one number per body with "
                f"one vector per body, which NumPy pairs up by axis and not by body. {ADD_AN_AXIS}"
            ) from error
