"""Motion under constant acceleration, which needs no approximation.

x(t + h) = x + v h + ½ a h²
v(t + h) = v + a h
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Floats, Hook, Record, call, kernel, lazy_hook
from newtonia.core.numerics.vectors import add_scaled, unsigned
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, selected_rows, tick
from newtonia.systems.integrator import dormand_prince


@kernel
def coast(_: Record, state: State, h: float) -> None:
    x = state.position.flat
    v = state.velocity.flat
    finite = True
    for k in range(state.position.size):
        finite &= bool(abs(x[k] + v[k] * h) < math.inf)
    if not finite:
        raise Fault("Integrator: a body would go beyond the largest number. Use larger units.")
    add_scaled(state.position, h, state.velocity)
    tick(state, h)


@kernel
def fall(_: Record, state: State, h: float) -> None:
    if not state.fresh:
        accelerate(state)
    if state.partial:
        for i in selected_rows(state):
            move(
                state.position[unsigned(i)],
                state.velocity[unsigned(i)],
                state.acceleration[unsigned(i)],
                h,
            )
    else:
        move(state.position, state.velocity, state.acceleration, h)
    tick(state, h)


@kernel(inline=True)
def move(position: Floats, velocity: Floats, acceleration: Floats, h: float) -> None:
    x = position.flat
    v = velocity.flat
    a = acceleration.flat
    for k in range(position.size):
        x[k] += (v[k] + 0.5 * a[k] * h) * h
        v[k] += a[k] * h


class Choice(Record):
    free: Hook
    constrained: Hook


@kernel
def fall_unless_constrained(choice: Choice, state: State, h: float) -> None:
    call(choice.constrained if state.constrained else choice.free, state, h)


def build(plan: Plan, tolerance: float | None) -> Hook:
    if plan.constraints:  # the forces of contacts and joints are not constant
        constrained = lazy_hook(plan.state, lambda: dormand_prince.build(plan, tolerance))
        choice = Choice(free=plan.bind(fall, plan.state), constrained=constrained)
        return plan.bind(fall_unless_constrained, choice)
    if plan.forces:
        return plan.bind(fall, plan.state)
    plan.self_guarding = plan.bind(coast, plan.state)
    return plan.self_guarding
