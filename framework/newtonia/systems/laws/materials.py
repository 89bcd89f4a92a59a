"""What each body's `Material` states, and what the systems give to those that state nothing."""

import math

from newtonia.core.jit import Flags, Floats, Record, Vectors, kernel
from newtonia.core.plan.state import State, stale_rows

RESTITUTION, KINETIC, STATIC = range(3)  # the columns of `Materials.stated`


class Materials(Record):
    """The walls follow the bodies in each array, so that a negative index names a wall."""

    stated: Vectors = Record.blank()  # NaN where nothing is
    bounce: Floats = Record.blank()  # the restitution of the system that makes it solid
    rough: bool = False  # the world has a Friction, whose settings follow
    kinetic: float = 0.0
    static: float = 0.0
    rolling: float = 0.0
    spinning: float = 0.0


class Stated(Record):
    materials: Materials
    has_one: Flags
    column: Vectors


@kernel
def read_materials(given: Stated, state: State) -> None:
    """Static friction is at least the kinetic."""
    for i in stale_rows(state):
        stated = given.materials.stated[i]
        for k in range(3):
            stated[k] = given.column[i, k] if given.has_one[i] else math.nan
        if math.isnan(stated[STATIC]):
            stated[STATIC] = stated[KINETIC]
