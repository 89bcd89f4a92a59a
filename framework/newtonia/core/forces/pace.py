"""The time scale of a user's force: the one that it states, or else a measured one."""

from typing import Any

import numpy as np

from newtonia.core.forces.bodies import Selection
from newtonia.core.forces.plain import explain, label
from newtonia.core.forces.results import WrongResult, numbers_in
from newtonia.core.jit import Hook, call


def report_time_scale(force: Any, selection: Selection, push: Hook) -> None:
    plan, name = selection.plan, type(force).__name__
    if hasattr(force, "time_scale"):
        plan.add_time_scale(name, lambda: stated_time_scale(force, selection), sets_pace=True)


def stated_time_scale(force: Any, selection: Selection) -> float:
    state = selection.plan.state
    call(selection.refresh, state)
    try:
        with np.errstate(divide="ignore"):
            times = numbers_in(force.time_scale(selection.bodies))
        if not (times > 0).all():
            raise WrongResult(
                f"returned {times.min()}. A time scale is positive, or np.inf for none."
            )
    except Exception as error:
        raise explain(label(force, "time_scale"), error, state.time) from error
    return float(times.astype(float).min(initial=np.inf))
