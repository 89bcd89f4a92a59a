"""The law of `Collision`: bodies push but never pull, and part of an impact comes back.

Signorini:  gap ≥ 0 and N ≥ 0, and one of the two is zero.
Poisson:    an impact's impulse is (1 + e) times the one that would just stop the approach.

Two smooth bodies of reduced mass m that meet at the speed u are stopped by the impulse m u. So they
part at e u, and ½ (1 − e²) m u² becomes heat. With e = 1 nothing does, whatever their shapes.
"""

import math

from newtonia.core.jit import kernel
from newtonia.core.jit.lanes import Lanes, larger
from newtonia.systems.laws.materials import RESTITUTION, Materials


@kernel(inline=True)
def restitution(materials: Materials, a: int, b: int) -> float:
    """e: the lower of what the two bodies state. b is the wall, if there is one."""
    first = materials.stated[a, RESTITUTION]
    second = materials.stated[b, RESTITUTION]
    if math.isnan(first):
        return float(materials.bounce[b] if math.isnan(second) else second)
    return float(first if math.isnan(second) else min(first, second))


@kernel(inline=True)
def normal_push(needed: Lanes, least: Lanes) -> Lanes:
    """The push that acts, given that which would hold the gap as it is.

    The least is zero, since a contact cannot pull. In a rebound it is the `whole_impulse`.
    """
    return larger(needed, least)


@kernel(inline=True)
def whole_impulse(stopping: Lanes, restitution: Lanes) -> Lanes:
    """That of an impact, given the impulse that stops its approach."""
    return stopping + restitution * stopping
