"""Symplectic Euler: kick, then drift. First order, but an orbit's energy does not run away.

v' = v + a(x) h
x' = x + v' h
"""

from newtonia.core.jit import Hook, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.integrator.kick_drift import Moves, build_moves, drift, kick


@kernel
def step(moves: Moves, state: State, h: float) -> None:
    accelerate(state)
    kick(moves, state, h)
    drift(moves, state, h)


def build(plan: Plan) -> Hook:
    return plan.bind(step, build_moves(plan, implicit=False))
