"""The next meeting of every candidate pair, in a priority queue: a tournament tree."""

import math

from newtonia.core.jit import Floats, Ints, Record, kernel, reserve
from newtonia.systems.constraints.members import Members


class Calendar(Record):
    """The pairs are the leaves, and each node holds its sooner child."""

    head: Ints  # each body's first entry, or -1; pair k has the entries 2k and 2k + 1
    following: Ints = Record.blank()  # the same body's next entry
    winner: Ints = Record.blank()  # the root is node 1, and pair k is node count + k
    time: Floats = Record.blank()  # of each pair


@kernel
def open_calendar(calendar: Calendar, members: Members, bodies: Ints) -> None:
    """Index the pairs by their bodies, with no meetings yet. An obstacle's chain is never read."""
    count = members.pair_count
    head = calendar.head
    reserve(calendar, "following", 2 * count)
    reserve(calendar, "winner", 2 * count)
    reserve(calendar, "time", count)
    for i in bodies:
        head[i] = -1
    for k in range(count):
        calendar.time[k] = math.inf
        calendar.winner[count + k] = k
        for side in range(2):
            i = members.pairs[k, side]
            calendar.following[2 * k + side] = head[i]
            head[i] = 2 * k + side
    for node in range(count - 1, 0, -1):
        calendar.winner[node] = calendar.winner[2 * node]


@kernel
def schedule(calendar: Calendar, count: int, pair: int, time: float) -> None:
    times = calendar.time
    winner = calendar.winner
    times[pair] = time
    node = (count + pair) // 2
    while node > 0:
        left = winner[2 * node]
        right = winner[2 * node + 1]
        sooner = left if times[left] <= times[right] else right
        if sooner == winner[node] != pair:
            return
        winner[node] = sooner
        node = node // 2
