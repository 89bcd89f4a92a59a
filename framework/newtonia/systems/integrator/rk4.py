"""The classic Runge–Kutta method. Fourth order.

k₁ = f(t, y)
k₂ = f(t + h/2, y + k₁ h/2)
k₃ = f(t + h/2, y + k₂ h/2)
k₄ = f(t + h, y + k₃ h)
y' = y + (k₁ + 2k₂ + 2k₃ + k₄) h/6
"""

from newtonia.core.jit import Hook
from newtonia.core.plan.plan import Plan
from newtonia.systems.integrator.runge_kutta import build_fixed


def build(plan: Plan) -> Hook:
    return build_fixed(plan, a=[[1 / 2], [0, 1 / 2], [0, 0, 1]], b=[1 / 6, 1 / 3, 1 / 3, 1 / 6])
