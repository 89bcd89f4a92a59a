"""What each body's `Material` states, and what the systems give to those that state nothing."""

from newtonia.core.jit import Floats, Record, Vectors

RESTITUTION, KINETIC, STATIC = range(3)  # the columns of `Materials.stated`


class Materials(Record):
    """The walls follow the bodies in each array, so that a negative index names a wall."""

    stated: Vectors = Record.blank()  # NaN where nothing is
    bounce: Floats = Record.blank()  # the restitution of the system that makes it solid
    rough: bool = False  # the world has a Friction, whose settings follow
    kinetic: float = 0.0
    static: float = 0.0
    rolling: float = 0.0
