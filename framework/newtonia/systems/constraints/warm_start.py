"""Warm starting: the force that each constraint last bore, from which its next solve begins."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Ints, Record, Shape, kernel, reserve
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import MOST_ROWS, Row, Rows, bodies_of

# The columns: the id of the constraint's owner, its key, and a force for each slot.
OWNER = 0
KEY = 1
FORCES = 2
Entries = Annotated[NDArray[np.float64], Shape("float64", (None, FORCES + MOST_ROWS))]


class Cache(Record):
    """Entries are only added during a step, so an island's can be taken back. Each body's present
    ones form a chain, and `close_cache` drops all others."""

    entries: Entries = Record.blank()
    count: int = 0
    first_count: int = 0
    following: Ints = Record.blank()
    head: Ints  # for each body, its newest entry or -1
    first_head: Ints  # the same as the step began


@kernel
def open_cache(cache: Cache, state: State) -> None:
    ids = state.ids
    head = cache.head
    i = 0
    cache.first_count = cache.count = max(0, min(cache.count, len(cache.entries)))
    reserve(cache, "following", cache.count)
    for j in range(len(head)):
        head[j] = -1
    for k in range(cache.count):
        i = find_id(ids, int(cache.entries[k, OWNER]), i)
        if ids[i] == cache.entries[k, OWNER]:
            cache.following[k] = head[i]
            head[i] = k
    for j in range(len(head)):
        cache.first_head[j] = head[j]


@kernel(inline=True)
def find_id(ids: Ints, wanted: int, guess: int) -> int:
    """Binary search, after a guess that is right unless entities have gone."""
    low = guess + wanted - int(ids[guess])
    if 0 <= low < len(ids) and ids[low] == wanted:
        return low
    low = 0
    high = len(ids) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ids[middle] < wanted else (low, middle)
    return low


@kernel
def close_cache(cache: Cache) -> None:
    entries = cache.entries
    following = cache.following
    kept = 0
    for k in cache.head:
        while k >= 0:
            following[k], k = -2, following[k]
    for k in range(cache.count):
        if following[k] == -2:
            for column in range(FORCES + MOST_ROWS):
                entries[kept, column] = entries[k, column]
            kept += 1
        following[k] = -1
    cache.count = kept


@kernel(inline=True)
def find_entry(cache: Cache, constraint: Row) -> int:
    """Its place in `entries`, or -1."""
    k = int(cache.head[constraint.owner])
    while k >= 0 and cache.entries[k, KEY] != constraint.key:
        k = int(cache.following[k])
    return k


@kernel(inline=True)
def cached_force(cache: Cache, entry: int, slot: int) -> float:
    return float(cache.entries[entry, FORCES + slot]) if entry >= 0 and slot < MOST_ROWS else 0.0


@kernel(inline=True)
def forget(cache: Cache, rows: Rows) -> None:
    for i in bodies_of(rows):
        cache.head[i] = -1


@kernel(inline=True)
def add_entry(cache: Cache, state: State, owner: int, key: int) -> int:
    k = cache.count
    reserve(cache, "entries", k + 1)
    reserve(cache, "following", k + 1)
    cache.entries[k, OWNER] = state.ids[owner]
    cache.entries[k, KEY] = key
    for column in range(FORCES, FORCES + MOST_ROWS):
        cache.entries[k, column] = 0.0
    cache.following[k] = cache.head[owner]
    cache.head[owner] = k
    cache.count = k + 1
    return k
