"""The forces that a pile's contacts last bore. Starting from these, a few passes are enough."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Ints, Record, Shape, Vec, kernel, reserve
from newtonia.core.state import State

# A contact is known by the id of a, and by twice the id of b plus which of the pair's two it is.
FIRST, SECOND, PRESS, NORMAL, RUB, ROLL = 0, 1, 2, 3, 6, 9
Forces = Annotated[NDArray[np.float64], Shape("float64", (None, 12))]


class Memory(Record):
    forces: Forces = Record.blank()
    count: int = 0
    substeps: float = 0.0  # how many a step has needed

    slots: Ints = Record.blank()  # a hash table of the rows of `forces`
    mask: int = 0


@kernel(inline=True)
def key_of(state: State, a: int, b: int, which: int) -> tuple[int, int]:
    return int(state.ids[a]), int(2 * (state.ids[b] if b >= 0 else b) + which)


@kernel(inline=True)
def home_of(memory: Memory, first: int, second: int) -> int:

    return (first * 1_000_003 + second * 40_503 + (second * 2_654_435 >> 9)) & memory.mask


@kernel
def index(memory: Memory) -> None:
    memory.count, size = min(memory.count, len(memory.forces)), 64
    while size < 3 * memory.count:
        size *= 2
    reserve(memory, "slots", size)
    slots, forces, memory.mask = memory.slots, memory.forces, size - 1
    for slot in range(size):
        slots[slot] = -1
    for k in range(memory.count):
        slot = home_of(memory, int(forces[k, FIRST]), int(forces[k, SECOND]))
        while slots[slot] >= 0:
            slot = (slot + 1) & memory.mask
        slots[slot] = k


@kernel(inline=True)
def recall(memory: Memory, key: tuple[int, int]) -> int:
    """The contact's row in `forces`, or -1."""
    slots, forces, slot = memory.slots, memory.forces, home_of(memory, key[0], key[1])
    while slots[slot] >= 0:
        if forces[slots[slot], FIRST] == key[0] and forces[slots[slot], SECOND] == key[1]:
            break
        slot = (slot + 1) & memory.mask
    return int(slots[slot])


@kernel(inline=True)
def read(forces: Forces, k: int, column: int) -> Vec:
    return Vec(forces[k, column], forces[k, column + 1], forces[k, column + 2])


@kernel(inline=True)
def write(forces: Forces, k: int, column: int, v: Vec) -> None:
    forces[k, column], forces[k, column + 1], forces[k, column + 2] = v.x, v.y, v.z
