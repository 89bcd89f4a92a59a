"""Motion under constant acceleration, which needs no approximation.

x(t + h) = x + v h + ½ a h²
v(t + h) = v + a h
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Hook, Record, kernel
from newtonia.core.numerics.vectors import add_scaled
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, tick


@kernel
def coast(_: Record, state: State, h: float) -> None:
    x, v, finite = state.position.flat, state.velocity.flat, True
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
    x, v, a = state.position.flat, state.velocity.flat, state.acceleration.flat
    for k in range(state.position.size):
        x[k] += (v[k] + 0.5 * a[k] * h) * h
        v[k] += a[k] * h
    tick(state, h)


def build(plan: Plan) -> Hook:
    if plan.forces:
        return plan.bind(fall, plan.state)
    plan.self_guarding = plan.bind(coast, plan.state)
    return plan.self_guarding
