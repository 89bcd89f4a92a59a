"""A contact as a stiff, heavily damped spring, which is as hard as a single sweep can make it.

Stepped implicitly, a spring of angular frequency ω and damping ratio ζ gives

    λ′ = softness · (λ − (u + rate · gap) / weight)

with rate = ω / (2ζ + hω) and softness = s / (1 + s), where s = hω (2ζ + hω).
"""

from typing import NamedTuple

from newtonia.core.jit import kernel
from newtonia.systems.constraints.tolerances import DAMPING


class Spring(NamedTuple):
    per_h: float  # one over the sub-step
    rate: float  # an overlap is undone at this rate times its depth
    softness: float  # 1 is rigid


@kernel(inline=True)
def soft_spring(omega: float, h: float) -> Spring:
    s = h * omega * (2.0 * DAMPING + h * omega)
    return Spring(1.0 / h, omega / (2.0 * DAMPING + h * omega), s / (1.0 + s))


@kernel(inline=True)
def allowed_approach(spring: Spring, gap: float, most_push: float) -> float:
    """A gap may just close within the sub-step: a speculative contact. An overlap must open."""
    return max(gap, 0.0) * spring.per_h + max(spring.rate * min(gap, 0.0), -most_push)
