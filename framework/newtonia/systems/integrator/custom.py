"""A user's own method, written for the equation dy/dt = rate(time, y):

def midpoint(rate, time, state, dt):
    halfway = state + rate(time, state) * dt / 2
    return state + rate(time + dt / 2, halfway) * dt
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.base.errors import Fault, SceneError, SimulationError, blame
from newtonia.core.jit import Floats, Hook
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import tick
from newtonia.systems.integrator import equations

Method = Callable[[Callable[[float, Floats], Floats], float, Floats, float], Floats]


def require_method(method: Any) -> Any:
    try:
        inspect.signature(method).bind(*range(4))
    except TypeError:
        raise SceneError(
            "A method is a function (rate, time, state, dt) that returns the next state."
        ) from None
    return method


def build(plan: Plan, method: Method) -> Hook:
    plan.upkeep.pin(plan.has())  # the method is handed them all
    state = plan.state
    size = equations.length_of_y(plan.state)
    name = f"Integrator's method {getattr(method, '__name__', type(method).__name__)}"

    def as_y(values: Any) -> Floats:
        y = np.array(values, float)
        if y.shape != (size,):
            raise ValueError(f"a state is an array of {size} numbers here, not {values!r}")
        return y

    def rate(time: float, y: Floats) -> Floats:
        dy = np.empty(size)
        equations.rate(state, float(time), as_y(y), dy)
        return dy

    def step(h: float) -> None:
        time = state.time
        y = np.empty(size)
        equations.pack(state, y)
        try:
            equations.unpack(state, as_y(method(rate, time, y, h)))
        except (Fault, SimulationError):
            raise
        except Exception as error:
            raise blame(name, error, time) from error
        state.time = time
        tick(state, h)

    return Hook.python(step, state, timed=True)
