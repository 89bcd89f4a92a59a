"""The law of `Collision`: bodies push but never pull, and part of an impact comes back.

Two smooth bodies meet at the speed u, along the normal n from the second to the first. With the
coefficient of restitution e, and the reduced mass m = m₁ m₂ / (m₁ + m₂):

    J = (1 + e) m u        v₁ += J n / m₁        v₂ −= J n / m₂

So they part at e u, and ½ (1 − e²) m u² becomes heat. For any shapes, the solvers use two rules:

- The gap and the normal force are never negative, and one of them is zero (Signorini's condition).
- The impulse J is (1 + e) times the one that would just stop the approach (Poisson's hypothesis).
"""

import math

from newtonia.core.jit import Vec, call, kernel
from newtonia.core.jit.lanes import Lanes, larger
from newtonia.core.plan.state import State
from newtonia.systems.laws.materials import RESTITUTION, Materials, add_question

UNTIL_ASKED = 0.5  # a contact under a user's law may bounce, and may lose energy


@kernel(inline=True)
def normal_push(needed: Lanes, least: Lanes) -> Lanes:
    """The push that acts, given that which would hold the gap as it is.

    The least is zero, since a contact cannot pull. In a rebound it is the `whole_impulse`.
    `Lanes` is several contacts at once: read it as a float.
    """
    return larger(needed, least)


@kernel(inline=True)
def whole_impulse(stopping: Lanes, restitution: Lanes) -> Lanes:
    """J = (1 + e) m u, where m u is the impulse that stops the approach."""
    return stopping + restitution * stopping


@kernel(inline=True)
def restitution(materials: Materials, a: int, b: int) -> float:
    """e: the lower of what the two bodies state. b is the wall, if there is one."""
    if has_user_law(materials, a, b):
        return UNTIL_ASKED
    first = materials.stated[a, RESTITUTION]
    second = materials.stated[b, RESTITUTION]
    if math.isnan(first):
        return float(materials.bounce[b] if math.isnan(second) else second)
    return float(first if math.isnan(second) else min(first, second))


@kernel(inline=True)
def has_user_law(materials: Materials, a: int, b: int) -> bool:
    return len(materials.has_law) > 0 and bool(materials.has_law[a] or materials.has_law[b])


@kernel
def ask_user_law(
    materials: Materials, state: State, a: int, b: int, point: Vec, normal: Vec, speed: float
) -> float:
    """e, for an impact that is about to happen."""
    materials.questions.count = 0
    add_question(materials.questions, a, b, point, normal, speed)
    call(materials.ask, state)
    return float(materials.questions.table[0].answer)
