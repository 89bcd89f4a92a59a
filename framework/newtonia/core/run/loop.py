"""The compiled loop, which takes many steps without returning to Python."""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Hook, Record, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import all_finite
from newtonia.core.plan.checkpoint import Checkpoint, remember
from newtonia.core.plan.state import State
from newtonia.core.run.clock import Clock, time_after

MARGIN = 0.01  # of a step, so that rounding does not carry a leap past the end of the stride


class Loop(Record):
    state: State
    clock: Clock
    advance: Hook
    last_good: Checkpoint
    guarded: bool  # keep each step's start, and check its result
    in_step: bool = False  # if still set after an error, the state is part way through a step


@kernel
def take_steps(loop: Loop, count: int, h: float, most_calls: int) -> int:
    """Take `count` steps of length h, or fewer if one of them has news for Python.

    Steps that lie inside the integrator's stride are taken in one call. Gives the calls made.
    """
    state = loop.state
    clock = loop.clock
    last = loop.clock.steps + count
    known = 0.0
    for calls in range(1, most_calls + 1):
        check_interrupt()
        steps = max(1, min(last - clock.steps, int(known / h - MARGIN))) if known > h else 1
        if loop.guarded:
            remember(loop.last_good, state)
            loop.in_step = True
        state.step_end = time_after(clock, clock.steps + steps)
        known = call(loop.advance, state, steps * h)
        call(state.publish, state)
        if loop.guarded:
            require_finite(state)
        if state.time != state.step_end:
            state.time = state.step_end
            state.fresh = False
        clock.steps += steps
        loop.in_step = False
        if state.impact_count or state.wants_python or clock.steps == last:
            return calls
    return most_calls


@kernel(inline=True)
def require_finite(state: State) -> None:
    if not (
        all_finite(state.position)
        and all_finite(state.velocity)
        and all_finite(state.angular_velocity)
    ):
        raise Fault(BLOWN_UP)


BLOWN_UP = (
    "Integrator: the motion of {a} has grown without bound. "
    "Use a shorter dt, or a method with error control."
)
