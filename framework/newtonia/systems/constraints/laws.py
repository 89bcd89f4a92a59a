"""The laws of friction and restitution, which every method of contact shares.

Coulomb:  |λ| ≤ μ λₙ.  Within that bound nothing slips. At it, λ is against the slip.
Poisson:  an impact's impulse is (1 + e) times the one that would just stop the approach.
"""

import math

from newtonia.core.jit import kernel
from newtonia.systems.constraints.tolerances import LOWEST_BOUNCE, LOWEST_ELASTIC_BOUNCE


@kernel(inline=True)
def coefficient(slips: bool, static: float, kinetic: float) -> float:
    """μ"""
    return kinetic if slips else static


@kernel(inline=True)
def coulomb_friction(needed: float, bound: float) -> float:
    """The friction that acts, given that which would stop the slip, and μ λₙ."""
    return min(bound, max(-bound, needed))


@kernel(inline=True)
def rebound_impulse(stopping: float, restitution: float) -> float:
    """What an impact adds to the impulse that stops it."""
    return restitution * stopping


@kernel(inline=True)
def comes_to_rest(rate: float, pull: float, tolerance: float, restitution: float) -> bool:
    """Whether touching bodies that part at this rate, and are pulled together, stay so."""
    lowest = LOWEST_ELASTIC_BOUNCE if restitution == 1.0 else LOWEST_BOUNCE
    return pull > 0.0 and rate * rate <= 2.0 * pull * lowest * tolerance


@kernel(inline=True)
def time_to_close(gap: float, rate: float, acceleration: float) -> float:
    """The first t ≥ 0 at which gap + rate t + ½ acceleration t² falls through zero, if ever."""
    discriminant = rate * rate - 2.0 * acceleration * gap
    if discriminant < 0.0 or (rate >= 0.0 and acceleration >= 0.0):
        return math.inf
    # Of the two ways to write the root, take the one that subtracts nothing.
    root = math.sqrt(discriminant)
    return 2.0 * gap / (root - rate) if rate < 0.0 else (rate + root) / -acceleration
