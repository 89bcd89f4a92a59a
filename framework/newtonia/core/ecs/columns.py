"""The numbers of all entities: one row per entity in spawn order, one column per component.

An entity's archetype is the set of the kinds of component that it has.

Rows are packed, until a world spawns or destroys during its run. From then on it is roomy: a row
that is freed stays vacant, and spare ones wait at the end, so that no other entity changes its row.
"""

import struct
from collections.abc import Iterable

import numpy as np

from newtonia.core.ecs.spec import columns_of
from newtonia.core.jit import Flags, Ints, Table

VACANT = 0  # the archetype of a row with no entity
SPARE_ID = 2**53  # of each spare row, so that the ids never fall
# A roomy world gets so many spare rows, or this share of its entities, whenever it runs out.
SPARE_ROWS = 128
SPARE_SHARE = 1 / 8


class Column:
    """`cells` are the `values` in one line, which Python reads and writes more quickly."""

    __slots__ = ("cells", "pack", "values", "width")

    def __init__(self, kind: type, capacity: int) -> None:
        self.width = len(columns_of(kind))
        self.pack = struct.Struct(f"{self.width}d").pack_into
        self.hold(np.zeros((capacity, self.width)))

    def hold(self, values: Table) -> None:
        self.values = values
        self.cells: memoryview[float] = values.reshape(-1).data  # type: ignore[assignment]

    def write(self, row: int, numbers: Iterable[float]) -> None:
        self.pack(self.cells, 8 * self.width * row, *numbers)


class Columns(dict[type, Column]):
    """A column appears when it is first asked for."""

    def __init__(self) -> None:
        self.count = 0  # of the rows that kernels see
        self.used = 0  # the row after the last entity's
        self.vacant = 0  # of the rows before that
        self.is_roomy = False
        self.layout = 0  # goes up whenever the rows move, or their count changes
        self.ids: Ints = np.full(8, SPARE_ID)
        self.archetype: Ints = np.zeros(8, np.int64)
        self.kinds: list[frozenset[type]] = [frozenset()]  # of each archetype
        self.archetypes: dict[frozenset[type], int] = {}
        self.matches: dict[tuple[type, ...], Flags] = {}

    def __missing__(self, kind: type) -> Column:
        self[kind] = Column(kind, len(self.ids))
        return self[kind]

    def archetype_of(self, kinds: Iterable[type]) -> int:
        if (key := frozenset(kinds := list(kinds))) not in self.archetypes:
            self.archetypes[key] = len(self.kinds)
            self.kinds.append(key)
            self.matches.clear()
            for kind in kinds:
                self[kind]
        return self.archetypes[key]

    def mask(self, kinds: tuple[type, ...]) -> Flags:
        """For each row, whether it holds an entity with all these."""
        if kinds not in self.matches:
            self.matches[kinds] = np.array(
                [False, *(own.issuperset(kinds) for own in self.kinds[1:])]
            )
        found: Flags = self.matches[kinds][self.archetype[: self.count]]
        return found

    def has_room(self, count: int) -> bool:
        return self.used + count <= self.count

    def take_rows(self, count: int) -> int:
        """Gives the first."""
        if not self.has_room(count):
            self.resize(self.used + count + self.spare())
        self.used += count
        return self.used - count

    def spare(self) -> int:
        return max(SPARE_ROWS, int(SPARE_SHARE * self.used)) if self.is_roomy else 0

    def vacate(self, row: int) -> None:
        """Vacant rows at the end become spare ones."""
        archetype = self.archetype
        for kind in self.kinds[archetype[row]]:
            column = self[kind]
            column.write(row, (0.0,) * column.width)
        archetype[row] = VACANT
        self.vacant += 1
        while self.used and archetype[self.used - 1] == VACANT:
            self.used -= 1
            self.vacant -= 1
            self.ids[self.used] = SPARE_ID

    def resize(self, count: int) -> None:
        if (more := count - len(self.ids)) > 0:
            more = max(more, len(self.ids))
            self.ids = np.append(self.ids, np.full(more, SPARE_ID))
            self.archetype = np.append(self.archetype, np.full(more, VACANT))
            for column in self.values():
                column.hold(np.concatenate([column.values, np.zeros((more, column.width))]))
        self.count = count
        self.layout += 1

    def pack(self) -> None:
        """Close the gaps."""
        kept = np.flatnonzero(self.archetype[: self.used] != VACANT)
        blanks = [(self.ids, SPARE_ID), (self.archetype, VACANT)]
        for array, blank in [*blanks, *((column.values, 0) for column in self.values())]:
            array[: len(kept)] = array[kept]
            array[len(kept) : self.count] = blank
        self.used = len(kept)
        self.vacant = 0
        self.resize(self.used + self.spare())
