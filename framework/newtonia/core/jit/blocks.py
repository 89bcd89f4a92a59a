"""Blocks: items of a table whose fields hold a number, or a vector, for each lane.

`Block(item)` reads and writes all lanes at once, and `Lane(item, k)` only one. A vector's field
may leave out parts that are always zero, so the same source runs in the plane with no work on z.
`gather` and `scatter` reach an item of another table from each lane.
"""

from typing import Any

import numpy as np

from newtonia.core.jit.lanes import WIDTH, Lanes
from newtonia.core.jit.vec import Vec

# The types of a block's fields. Those of vectors are named by the parts that they keep.
NUMBERS = f"{WIDTH}f8"
INDICES = f"{WIDTH}u4"
NO_PARTS, Z, XY, XYZ = (f"({count},{WIDTH})f8" for count in range(4))
AXES_KEPT = ((), (2,), (0, 1), (0, 1, 2))  # by their number

Four = tuple[Lanes, Lanes, Lanes, Lanes]


class Block:
    def __init__(self, item: Any, lanes: Any = slice(None)) -> None:
        vars(self).update(item=item, lanes=lanes)

    def __getattr__(self, name: str) -> Any:
        field = self.item[name]
        if field.ndim == 1:
            return field[self.lanes].copy()
        parts = np.zeros((3, WIDTH))
        parts[list(AXES_KEPT[len(field)])] = field
        return Vec(*parts[:, self.lanes])

    def __setattr__(self, name: str, value: Any) -> None:
        field = self.item[name]
        if field.ndim == 1:
            field[self.lanes] = value
            return
        for k, axis in enumerate(AXES_KEPT[len(field)]):
            field[k, self.lanes] = list(value)[axis]


class Lane(Block):
    def __init__(self, item: Any, lane: int) -> None:
        super().__init__(item, lane)


def gather(table: Any, indices: Any, start: int) -> Four:
    """Four numbers, from this one on, of the item that each lane names."""
    a, b, c, d = (table[name][indices] for name in table.dtype.names[start : start + 4])
    return a, b, c, d


def scatter(table: Any, indices: Any, start: int, four: Four) -> None:
    for name, lanes in zip(table.dtype.names[start:], four, strict=False):
        table[name][indices] = lanes
