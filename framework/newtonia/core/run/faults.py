"""Turning a failure inside a step into a `SimulationError` that says who, what and when."""

import numpy as np

from newtonia.core.base.errors import Fault, SimulationError
from newtonia.core.plan.plan import Plan
from newtonia.core.run.loop import BLOWN_UP


def explain_fault(fault: Fault, plan: Plan, time: float) -> SimulationError:
    """Call this while the state is still as the kernel left it."""
    state = plan.state
    text = str(fault)
    if state.failed_force >= 0:
        text = (
            f"{plan.forces[state.failed_force].name} gave NaN or infinity for {{a}}. "
            "Look for a division by zero, or a root or logarithm of a negative number."
        )
    elif text == BLOWN_UP:
        arrays = (state.position, state.velocity, state.angular_velocity)
        state.culprit = min(int(i) for a in arrays for i in np.nonzero(~np.isfinite(a))[0][:1])
    for mark, row in (("{a}", state.culprit), ("{b}", state.other)):
        if mark in text:
            text = text.replace(mark, str(plan.entity(row)) if row >= 0 else "a wall")
    state.failed_force = -1
    return SimulationError(f"At time {time:.6g}: {text}")
