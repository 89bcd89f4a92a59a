"""Motion under constant acceleration, which needs no approximation.

x(t + h) = x + v h + ½ a h²
v(t + h) = v + a h
"""

from newtonia.core.jit import Hook, Record, kernel
from newtonia.core.plan import Plan
from newtonia.core.state import State, accelerate, tick
from newtonia.core.vectors import add_scaled


@kernel
def coast(_: Record, state: State, h: float) -> None:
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
    return plan.bind(fall if plan.forces else coast, plan.state)
