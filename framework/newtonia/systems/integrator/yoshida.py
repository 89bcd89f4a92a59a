"""Yoshida's method: three Verlet steps, the middle one backwards. Fourth order and symplectic.

w h, (1 − 2w) h, w h,  with w = 1 / (2 − ∛2), for which their third-order errors cancel.
"""

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator import verlet

W = 1 / (2 - 2 ** (1 / 3))


class Composition(Record):
    verlet: Hook


@kernel
def step(parts: Composition, state: State, h: float) -> None:
    call(parts.verlet, state, W * h)
    call(parts.verlet, state, (1 - 2 * W) * h)
    call(parts.verlet, state, W * h)


def build(plan: Plan) -> Hook:
    return plan.bind(step, Composition(verlet=verlet.build(plan)))
