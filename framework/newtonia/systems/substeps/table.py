"""The table of contact manifolds, which lasts from step to step.

A pair of bodies stays in it while they are near, with its contact points and their forces. Points
that follow each other and have one normal are a manifold, and the first of them holds its friction.

There are two tables. A step reads the last and writes the next, so it can be taken back.
"""

import hashlib
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Flags, Ints, IntTable, Record, as_python, kernel, reserve, structs
from newtonia.core.plan.state import State
from newtonia.systems.collision.manifold import TRACE
from newtonia.systems.constraints.warm_start import find_id

PAIR = structs(
    a_id="i8",
    b_id="i8",  # a wall's is its negative index
    a="i4",  # is mobile
    b="i4",
    following="i4",  # a's next pair, or -1
    first="i4",  # its points are the `count` from here, and there is `room` for so many
    count="i4",
    room="i4",
    as_outlines="?",  # solids were met as plane figures
    is_spatial="?",  # or could not be
    leaves_plane="?",  # some point could push a body out of the x-y plane
    restitution="f8",
    kinetic="f8",
    static="f8",
    thickness="f8",  # half that of the thinner
    radius="f8",  # of the smaller
    # As found when it was last collided:
    distance="f8",  # no more than the gap
    within="f8",  # it has no points that were further apart than this
    valid="f8",  # they hold until it has moved so far
    stride="f8",  # and it may move so far in one sub-step
    moved="f8",  # how far one surface has moved against the other since
    struck_at="f8",  # the time of its last impact
    next_impact="f8",  # how soon that will be
)
POINT = structs(
    # A feature of a against a feature of b, as in `collision/manifold.py`. These two are the pair's
    # bodies, in either order.
    a="i4",
    b="i4",
    flipped="?",
    on_face="?",
    traced="?",
    closed="?",  # it may bear a force in this sub-step
    awaited="?",  # it bears none until it has struck
    due="?",  # it strikes now
    slides="?",  # the manifold does, so kinetic friction acts
    trace_at="i4",  # its place among the traces, or -1
    count="i4",  # of the manifold's points
    piece="i4",  # for a ball on a convex piece, whose nearest feature is followed; or -1
    own_piece="i4",  # the convex piece of a, if it is traced along a curve; or -1
    radius="f8",
    other_radius="f8",
    corner="3f8",
    anchor="3f8",
    axis="3f8",
    # How it stands, for the pair's a against its b.
    gap="f8",
    rate="f8",
    known_rate="f8",  # the part of that which a driven body sets
    force="f8",
    normal="3f8",
    arm="3f8",  # from a's centre
    old_arm="3f8",  # before the last drift
    # The manifold's.
    old_normal="3f8",
    old_centre="3f8",
    centre="3f8",  # the arm to its centre of pressure
    slip="3f8",
    known_slip="3f8",
    spin="3f8",  # of a against b
    friction="3f8",
    torque="3f8",  # against twisting and rolling
    spread="f8",  # see `laws/friction.py`
    mean_radius="f8",
)
Pair = Any
Point = Any


class PairTable(Record):
    pairs: Annotated[NDArray[Any], PAIR] = Record.blank()
    points: Annotated[NDArray[Any], POINT] = Record.blank()
    traces: Annotated[NDArray[Any], TRACE] = Record.blank()
    pair_count: int = 0
    point_count: int = 0
    trace_count: int = 0


class Tables(Record):
    even: PairTable = Record.blank()
    odd: PairTable = Record.blank()
    swapped: bool = False
    head: Ints = Record.blank()  # each body's first pair in the last table, or -1


@kernel(inline=True)
def last_table(tables: Tables) -> PairTable:
    return tables.odd if tables.swapped else tables.even


@kernel(inline=True)
def next_table(tables: Tables) -> PairTable:
    return tables.even if tables.swapped else tables.odd


@kernel
def open_tables(tables: Tables, state: State) -> None:
    """Chain the last table's pairs by their bodies, and empty the next."""
    last = last_table(tables)
    following = next_table(tables)
    following.pair_count = following.point_count = following.trace_count = 0
    reserve(tables, "head", len(state.ids))
    for i in range(len(state.ids)):
        tables.head[i] = -1
    i = 0
    for k in range(last.pair_count - 1, -1, -1):
        pair = last.pairs[k]
        i = find_id(state.ids, pair.a_id, i)
        if state.ids[i] == pair.a_id:
            pair.following = tables.head[i]
            tables.head[i] = k


@kernel(inline=True)
def find_pair(tables: Tables, a: int, b_id: int) -> int:
    """Its place in the last table, or -1."""
    pairs = last_table(tables).pairs
    k = int(tables.head[a])
    while k >= 0 and pairs[k].b_id != b_id:
        k = pairs[k].following
    return k


@kernel(inline=True)
def add_pair(table: PairTable) -> Pair:
    reserve(table, "pairs", table.pair_count + 1)
    table.pair_count += 1
    return table.pairs[table.pair_count - 1]


@kernel
def carry_over(tables: Tables, k: int) -> Pair:
    """Copy a pair of the last table to the end of the next, with its points."""
    last = last_table(tables)
    table = next_table(tables)
    pair = add_pair(table)
    table.pairs[table.pair_count - 1] = last.pairs[k]
    first = pair.first
    pair.first = table.point_count
    pair.room = pair.count
    table.point_count += pair.count
    reserve(table, "points", table.point_count)
    for j in range(pair.count):
        table.points[pair.first + j] = last.points[first + j]
        point = table.points[pair.first + j]
        old_trace = point.trace_at
        point.trace_at = -1
        if point.traced:
            place = trace_for(table, point)
            table.traces[place] = last.traces[old_trace]
    return pair


@kernel(inline=True)
def trace_for(table: PairTable, point: Point) -> int:
    if point.trace_at < 0:
        point.trace_at = table.trace_count
        table.trace_count += 1
        reserve(table, "traces", table.trace_count)
    return int(point.trace_at)


@kernel(inline=True)
def make_room(table: PairTable, pair: Pair, count: int) -> None:
    """Give the pair so many points, whose contents are to be filled in."""
    if count > pair.room:
        pair.first = table.point_count
        pair.room = count
        table.point_count += count
        reserve(table, "points", table.point_count)
        for k in range(pair.first, table.point_count):
            table.points[k].trace_at = -1
    pair.count = count


@kernel
def take_back_pairs(tables: Tables, done: Flags) -> None:
    """Drop from the next table the pairs of the bodies whose step is not done after all."""
    table = next_table(tables)
    for pair in table.pairs[: table.pair_count]:
        if not done[pair.a]:
            pair.a_id = -1


@kernel
def close_tables(tables: Tables, asleep: Flags) -> None:
    """The next table becomes the last. Bodies that have slept through the step keep their pairs."""
    for i in range(len(asleep)):
        k = tables.head[i] if asleep[i] else -1
        while k >= 0:
            carry_over(tables, k).a = i
            k = last_table(tables).pairs[k].following
    tables.swapped = not tables.swapped


# A table that was stored with another layout has another name, and so is left out on loading.
LAYOUT = hashlib.sha256(repr((PAIR, POINT, TRACE)).encode()).hexdigest()[:8]
PARTS = {"pairs": "pair_count", "points": "point_count", "traces": "trace_count"}


class StoredTable:
    """The last table as rows of whole numbers, for `Plan.keep`."""

    tables: Tables
    sections: int
    given: dict[str, IntTable]

    def __init__(self, tables: Tables, sections: int) -> None:
        vars(self).update(tables=tables, sections=sections, given={})

    def __getattr__(self, name: str) -> IntTable:
        table = as_python(last_table)(self.tables)
        items = getattr(table, name)[: getattr(table, PARTS[name])]
        words: IntTable = items.view(np.int64).reshape(len(items), items.itemsize // 8)
        words.flags.writeable = False  # so that it is replaced as a whole
        return words

    def __setattr__(self, name: str, words: IntTable) -> None:
        """The parts refer to each other, so they are put in together or not at all."""
        self.given[name] = words
        if len(self.given) < len(PARTS):
            return
        table = as_python(last_table)(self.tables)
        for part, count in PARTS.items():
            flat = np.ascontiguousarray(self.given.pop(part), np.int64).ravel()
            setattr(table, part, items := flat.view(getattr(table, part).dtype))
            setattr(table, count, len(items))
        drop_unsound_points(table, self.sections)


def drop_unsound_points(table: PairTable, sections: int) -> None:
    """Kernels check no bounds, and a stored table may be damaged, or name a curve now gone."""
    pairs, points, traces = (getattr(table, n)[: getattr(table, c)] for n, c in PARTS.items())
    named = np.array([traces["section"], traces["other_section"]])
    exists = ((named >= -1) & (named < sections)).all(axis=0)
    has_trace = np.isin(points["trace_at"], np.flatnonzero(exists))
    faults = np.append(0, np.cumsum(points["traced"] & ~has_trace))
    first = pairs["first"].astype(np.int64)
    stop = first + pairs["count"]
    inside = (first >= 0) & (first <= stop) & (stop <= len(points))
    sound = inside & (faults[first * inside] == faults[stop * inside])
    pairs["count"][~sound] = 0
    pairs["valid"][~sound] = -1.0
