"""Velocity Verlet: half a kick, a drift, half a kick. Second order, reversible and symplectic.

v½ = v + a(x, v) h/2
x' = x + v½ h
v' = v½ + a(x', v') h/2

h is the time step, and a prime marks the value after it.
"""

from newtonia.core.jit import Hook, call, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, find_forces, update_power
from newtonia.systems.integrator.kick_drift import Moves, build_moves, drift, kick


@kernel
def step(moves: Moves, state: State, h: float) -> None:
    if not state.fresh:  # otherwise the last step ended with these very forces
        accelerate(state)
    kick(moves, state, h / 2)
    drift(moves, state, h)
    find_forces(state)
    closing_kick(moves, state, h / 2)


@kernel(inline=True)
def closing_kick(moves: Moves, state: State, h: float) -> None:
    if state.uses_velocity:
        update_power(state)
        call(moves.implicit_kick, state, h)
    else:
        kick(moves, state, h, closing=True)


def build(plan: Plan) -> Hook:
    return plan.bind(step, build_moves(plan, implicit=True))
