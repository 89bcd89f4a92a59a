"""The numbers of all entities: one row per entity in spawn order, one column per component."""

import numpy as np

from newtonia.core.ecs.spec import columns_of
from newtonia.core.jit import Flags, Ints, Table


class Column:
    def __init__(self, kind: type, capacity: int) -> None:
        self.present: Flags = np.zeros(capacity, np.bool_)
        self.values: Table = np.zeros((capacity, len(columns_of(kind))))


class Columns(dict[type, Column]):
    """A column appears when it is first asked for. A destroyed row stays until `compact`."""

    def __init__(self) -> None:
        self.count = 0
        self.ids: Ints = np.zeros(8, np.int64)
        self.destroyed: list[int] = []
        self.layout = 0  # goes up whenever rows shift

    def __missing__(self, kind: type) -> Column:
        self[kind] = Column(kind, len(self.ids))
        return self[kind]

    def add_rows(self, count: int) -> slice:
        if len(self.destroyed) > self.count // 2:
            self.compact()
        rows = slice(self.count, self.count + count)
        if rows.stop > len(self.ids):
            self.grow(max(rows.stop, 2 * len(self.ids)))
        self.count = rows.stop
        return rows

    def grow(self, capacity: int) -> None:
        self.ids = np.resize(self.ids, capacity)
        for kind, old in self.items():
            new = self[kind] = Column(kind, capacity)
            new.present[: self.count] = old.present[: self.count]
            new.values[: self.count] = old.values[: self.count]

    def compact(self) -> None:
        if not self.destroyed:
            return
        kept = np.delete(np.arange(self.count), self.destroyed)
        self.ids[: len(kept)] = self.ids[kept]
        for column in self.values():
            for array in (column.present, column.values):
                array[: len(kept)] = array[kept]
                array[len(kept) : self.count] = 0
        self.count, self.destroyed = len(kept), []
        self.layout += 1
