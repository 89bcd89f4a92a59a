"""Euler's method. First order; an orbit spirals outwards under it.

x' = x + v h
v' = v + a h
"""

from newtonia.core.jit import Hook
from newtonia.core.plan.plan import Plan
from newtonia.systems.integrator.runge_kutta import build_fixed


def build(plan: Plan) -> Hook:
    return build_fixed(plan, a=[], b=[1])
