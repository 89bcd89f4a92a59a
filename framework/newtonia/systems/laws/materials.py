"""What each body's `Material` states, and what the systems give to those that state nothing."""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Flags, Floats, Hook, Record, Vec, Vectors, kernel, reserve, structs
from newtonia.core.numerics.vectors import assign
from newtonia.core.plan.state import State, stale_rows

RESTITUTION, KINETIC, STATIC = range(3)  # the columns of `Materials.stated`


QUESTION = structs(bodies="2i8", point="3f8", normal="3f8", speed="f8", answer="f8")


class Questions(Record):
    """For users' contact laws, which lower the answers from 1. The normal is towards the first."""

    table: Annotated[NDArray[Any], QUESTION] = Record.blank()
    count: int = 0


@kernel
def add_question(
    questions: Questions, a: int, b: int, point: Vec, normal: Vec, speed: float
) -> None:
    reserve(questions, "table", questions.count + 1)
    question = questions.table[questions.count]
    questions.count += 1
    question.bodies[0] = a
    question.bodies[1] = b
    assign(question.point, point)
    assign(question.normal, normal)
    question.speed = speed
    question.answer = 1.0


class Materials(Record):
    """The walls follow the bodies in each array, so that a negative index names a wall."""

    stated: Vectors = Record.blank()  # NaN where nothing is
    bounce: Floats = Record.blank()  # the restitution of the system that makes it solid
    has_law: Flags = Record.blank()  # a `ContactLaw` sets its restitution; empty if none does
    questions: Questions = Record.blank()
    ask: Hook = Record.blank()
    rough: bool = False  # the world has a Friction, whose settings follow
    kinetic: float = 0.0
    static: float = 0.0
    rolling: float = 0.0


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
