"""When a gap closes, if its acceleration stays as it is."""

import math

from newtonia.core.jit import kernel


@kernel(inline=True)
def time_to_close(gap: float, rate: float, acceleration: float) -> float:
    """The first t ≥ 0 at which gap + rate t + ½ acceleration t² falls through zero, if ever."""
    discriminant = rate * rate - 2.0 * acceleration * gap
    if discriminant < 0.0 or (rate >= 0.0 and acceleration >= 0.0):
        return math.inf
    # Of the two ways to write the root, take the one that subtracts nothing.
    root = math.sqrt(discriminant)
    return 2.0 * gap / (root - rate) if rate < 0.0 else (rate + root) / -acceleration
