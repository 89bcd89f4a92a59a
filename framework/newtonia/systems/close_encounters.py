"""A crowd gets no error control from "auto", so this watches for the encounters that it misses."""

import numpy as np

from newtonia.core.base.errors import warn
from newtonia.core.jit import Hook, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import copy_into, dot, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate

WARNED = "close encounter"


class Watch(Record):
    advance: Hook
    before: Vectors
    largest_jolt: float
    jolted: int  # the row that a missed encounter threw furthest off, or -1


@kernel
def advance(watch: Watch, state: State, h: float) -> None:
    """A step is blind to how the force changed within it, so it may be off by Δa h."""
    if not state.fresh:
        accelerate(state)
    copy_into(watch.before, state.acceleration)
    call(watch.advance, state, h)
    jolts, speeds, worst, culprit = 0.0, 0.0, 0.0, -1
    for i in range(len(watch.before)):
        jolt, v = h * (row(state.acceleration, i) - row(watch.before, i)), row(state.velocity, i)
        jolts, speeds = jolts + dot(jolt, jolt), speeds + dot(v, v)
        if dot(jolt, jolt) > worst:
            worst, culprit = dot(jolt, jolt), i
    if jolts > watch.largest_jolt * speeds:
        watch.jolted, state.wants_python = culprit, True


def watch_encounters(plan: Plan, largest_jolt: float, remedy: str) -> None:
    """Warn once if the squared doubtful changes of velocity pass this share of the squared speeds.

    Call it once the integrator is in place.
    """
    warned = plan.warned
    if WARNED in warned:
        return
    before = np.empty_like(plan.state.position)
    watch = Watch(advance=plan.advance, before=before, largest_jolt=largest_jolt, jolted=-1)
    plan.advance = plan.bind(advance, watch)

    def voice() -> None:
        if watch.jolted >= 0 and WARNED not in warned:
            warned.append(WARNED)
            warn(
                f"At time {plan.state.time:.6g}, {plan.entity(watch.jolted)} passed another body "
                "too closely for the fixed step that a large crowd gets, so its motion and the "
                f"energy are now wrong. {remedy}"
            )

    plan.after_step.append(voice)
