"""The law of `Collision`: bodies push but never pull, and part of an impact comes back.

Signorini:  gap ≥ 0 and N ≥ 0, and one of the two is zero.
Poisson:    an impact's impulse is (1 + e) times the one that would just stop the approach.

Two smooth bodies of reduced mass m that meet at the speed u are stopped by the impulse m u. So they
part at e u, and ½ (1 − e²) m u² becomes heat. With e = 1 nothing does, whatever their shapes.
"""

import math

from newtonia.core.jit import Vec, call, kernel
from newtonia.core.jit.lanes import Lanes, larger
from newtonia.core.plan.state import State
from newtonia.systems.laws.materials import RESTITUTION, Materials, add_question

UNTIL_ASKED = 0.5  # a contact under a user's law may bounce, and may lose energy


@kernel(inline=True)
def has_law(materials: Materials, a: int, b: int) -> bool:
    return len(materials.has_law) > 0 and bool(materials.has_law[a] or materials.has_law[b])


@kernel
def ask_law(
    materials: Materials, state: State, a: int, b: int, point: Vec, normal: Vec, speed: float
) -> float:
    """e, for an impact that is about to happen."""
    materials.questions.count = 0
    add_question(materials.questions, a, b, point, normal, speed)
    call(materials.ask, state)
    return float(materials.questions.table[0].answer)


@kernel(inline=True)
def restitution(materials: Materials, a: int, b: int) -> float:
    """e: the lower of what the two bodies state. b is the wall, if there is one."""
    if has_law(materials, a, b):
        return UNTIL_ASKED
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
