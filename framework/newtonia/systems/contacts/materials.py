"""The restitution and friction between two bodies, from their materials and the systems' values."""

import math

from newtonia.core.jit import Floats, Record, Vectors, kernel

RESTITUTION, KINETIC, STATIC = range(3)  # the columns of `Materials.stated`


class Materials(Record):
    """As in `Colliders`, the walls follow the bodies."""

    stated: Vectors  # NaN where nothing is
    bounce: Floats  # the restitution of the system that makes this body or wall solid
    rough: bool  # the world has a Friction, whose settings follow
    kinetic: float
    static: float
    rolling: float


@kernel(inline=True)
def restitution(materials: Materials, a: int, b: int) -> float:
    """b is the wall, if there is one."""
    first, second = materials.stated[a, RESTITUTION], materials.stated[b, RESTITUTION]
    if math.isnan(first):
        return float(materials.bounce[b] if math.isnan(second) else second)
    return float(first if math.isnan(second) else min(first, second))


@kernel(inline=True)
def blend(first: float, second: float, default: float) -> float:
    if math.isnan(first):
        return default if math.isnan(second) else second
    return first if math.isnan(second) else math.sqrt(first * second)


@kernel(inline=True)
def friction(materials: Materials, a: int, b: int) -> tuple[float, float]:
    """The kinetic and the static coefficient."""
    if not materials.rough:
        return 0.0, 0.0
    stated = materials.stated
    kinetic = blend(stated[a, KINETIC], stated[b, KINETIC], materials.kinetic)
    static = blend(stated[a, STATIC], stated[b, STATIC], materials.static)
    return min(kinetic, static), static
