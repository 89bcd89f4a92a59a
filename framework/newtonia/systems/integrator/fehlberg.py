"""Runge–Kutta–Fehlberg 4(5). Six stages give two answers, whose difference estimates the error.

y' = y + h Σ bᵢ kᵢ  (fifth order)
error = h Σ (bᵢ − b*ᵢ) kᵢ  (b* is fourth order)
"""

from newtonia.core.jit import Hook
from newtonia.core.plan.plan import Plan
from newtonia.systems.integrator.embedded import build_embedded, build_pair

A = [
    [1 / 4],
    [3 / 32, 9 / 32],
    [1932 / 2197, -7200 / 2197, 7296 / 2197],
    [439 / 216, -8, 3680 / 513, -845 / 4104],
    [-8 / 27, 2, -3544 / 2565, 1859 / 4104, -11 / 40],
]
FIFTH_ORDER = [16 / 135, 0, 6656 / 12825, 28561 / 56430, -9 / 50, 2 / 55]
FOURTH_ORDER = [25 / 216, 0, 1408 / 2565, 2197 / 4104, -1 / 5, 0]


def build(plan: Plan, tolerance: float | None) -> Hook:
    error = [fine - rough for fine, rough in zip(FIFTH_ORDER, FOURTH_ORDER, strict=True)]
    return build_embedded(plan, build_pair(plan, tolerance, A, FIFTH_ORDER, error), order=5)
