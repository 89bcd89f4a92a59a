"""The forces that a pile's contacts last bore. Starting from these, a few passes are enough."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Ints, Record, Shape, Vec, kernel, reserve
from newtonia.core.plan.state import State

# A contact is known by the id of a, and by twice the id of b plus which of the pair's two it is.
FIRST, SECOND, PRESS, NORMAL, RUB, ROLL = 0, 1, 2, 3, 6, 9
Forces = Annotated[NDArray[np.float64], Shape("float64", (None, 12))]


class Memory(Record):
    forces: Forces = Record.blank()
    count: int = 0
    substeps: float = 0.0  # how many a step has needed

    # The rows of `forces` are chained by the last bits of their first id.
    head: Ints = Record.blank()
    following: Ints = Record.blank()
    mask: int = 0


@kernel(inline=True)
def key_of(state: State, a: int, b: int, which: int) -> tuple[int, int]:
    return int(state.ids[a]), int(2 * (state.ids[b] if b >= 0 else b) + which)


@kernel
def index(memory: Memory, bodies: int) -> None:
    memory.count, size = min(memory.count, len(memory.forces)), 1
    while size < bodies:
        size *= 2
    reserve(memory, "head", size)
    reserve(memory, "following", memory.count)
    head, following, forces, memory.mask = memory.head, memory.following, memory.forces, size - 1
    for chain in range(size):
        head[chain] = -1
    for k in range(memory.count):
        chain = int(forces[k, FIRST]) & (size - 1)
        following[k], head[chain] = head[chain], k


@kernel(inline=True)
def recall(memory: Memory, key: tuple[int, int]) -> int:
    """The contact's row in `forces`, or -1."""
    forces, k = memory.forces, int(memory.head[key[0] & memory.mask])
    while k >= 0 and (forces[k, SECOND] != key[1] or forces[k, FIRST] != key[0]):
        k = int(memory.following[k])
    return k


@kernel(inline=True)
def read(forces: Forces, k: int, column: int) -> Vec:
    return Vec(forces[k, column], forces[k, column + 1], forces[k, column + 2])


@kernel(inline=True)
def write(forces: Forces, k: int, column: int, v: Vec) -> None:
    forces[k, column], forces[k, column + 1], forces[k, column + 2] = v.x, v.y, v.z
