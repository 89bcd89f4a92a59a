"""Warning of a close encounter that the fixed step of a large crowd has missed.

With that many bodies "auto" gives up error control. A step's error in velocity is then estimated
as Δa h, from the change in acceleration across it.
"""

import numpy as np

from newtonia.core.base.errors import warn
from newtonia.core.jit import Hook, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import copy_into, dot, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate

WARNED = "close encounter"


class EncounterWatch(Record):
    advance: Hook
    before: Vectors
    largest_error: float
    culprit: int  # the row that a missed encounter threw furthest off, or -1


@kernel
def advance(watch: EncounterWatch, state: State, h: float) -> None:
    if not state.fresh:
        accelerate(state)
    copy_into(watch.before, state.acceleration)
    call(watch.advance, state, h)
    errors, speeds, worst, culprit = 0.0, 0.0, 0.0, -1
    for i in range(len(watch.before)):
        error, v = h * (row(state.acceleration, i) - row(watch.before, i)), row(state.velocity, i)
        errors, speeds = errors + dot(error, error), speeds + dot(v, v)
        if dot(error, error) > worst:
            worst, culprit = dot(error, error), i
    if errors > watch.largest_error * speeds:
        watch.culprit, state.wants_python = culprit, True


def watch_encounters(plan: Plan, largest_error: float, remedy: str) -> None:
    """Warn once if the squared errors in velocity pass this share of the squared speeds.

    Call it once the integrator is in place.
    """
    warned = plan.warned
    if WARNED in warned:
        return
    before = np.empty_like(plan.state.position)
    watch = EncounterWatch(
        advance=plan.advance, before=before, largest_error=largest_error, culprit=-1
    )
    plan.advance = plan.bind(advance, watch)

    def warn_once() -> None:
        if watch.culprit >= 0 and WARNED not in warned:
            warned.append(WARNED)
            warn(
                f"At time {plan.state.time:.6g}, {plan.entity(watch.culprit)} passed another body "
                "too closely for the fixed step that a large crowd gets, so its motion and the "
                f"energy are now wrong. {remedy}"
            )

    plan.after_step.append(warn_once)
