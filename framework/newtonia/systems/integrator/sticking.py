"""Filippov's rule, for a force that flips back and forth as sign(v) does.

At the jump the force may take any value between those on its sides. The true one is that which
changes the motion least: so a block stays at rest for as long as dry friction can hold it.

The values on the sides are found by nudging the motion the way that it would go. The least of their
mixtures is then found by the method of Frank and Wolfe.
"""

import math

import numpy as np

from newtonia.core.jit import Flags, Floats, Ints, Record, Table, kernel
from newtonia.core.numerics.union_find import root_of, unite
from newtonia.core.numerics.vectors import add_scaled, clear, copy_into
from newtonia.core.plan.state import State, selected_rows, turning_rows, update_power
from newtonia.systems.integrator.equations import MOMENTUM, SPIN_SIZE, rate, selected_length, unpack

LAYER = 1e-6  # a nudge is what the jump would do in this share of a step
MOST_SIDES = 8
MOST_MIXINGS = 400
NEGLIGIBLE = 1e-9  # of a jump, or of a rate
SETTLED = 1e-6  # a new side that would lessen the change by this share of a jump is no new one
NONE = -1
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Sticking(Record):
    """The arrays have an entry for each of y. Entries whose rates jump together are a cluster."""

    length: int = 0  # of y, when the clusters were found; or zero if there are none
    cluster: Ints = Record.blank()  # its first entry, or NONE
    jump: Floats = Record.blank()  # of its own rate, if the force switches on this entry
    is_dissipative: bool = False

    following: Ints = Record.blank()  # the next entry of its cluster
    mass: Floats = Record.blank()
    sides: Table = Record.blank()
    shares: Table = Record.blank()  # of each side, at a cluster's first entry
    nudge: Floats = Record.blank()
    nudged: Floats = Record.blank()
    is_open: Flags = Record.blank()


def make_room(sticking: Sticking, size: int) -> None:
    sticking.following = np.zeros(size, np.int64)
    sticking.is_open = np.zeros(size, np.bool_)
    sticking.mass, sticking.nudge, sticking.nudged = np.zeros((3, size))
    sticking.sides, sticking.shares = np.zeros((2, MOST_SIDES, size))


def are_clusters(cluster: Ints) -> bool:
    firsts = cluster[cluster != NONE]
    is_inside = (cluster >= NONE).all() and (cluster <= np.arange(len(cluster))).all()
    return bool(is_inside and (cluster[firsts] == firsts).all())


@kernel(inline=True)
def is_stuck(sticking: Sticking, state: State) -> bool:
    return sticking.length > 0 and sticking.length == selected_length(state)


@kernel
def find_masses(sticking: Sticking, state: State) -> None:
    """What weighs each entry's rate. Positions, and the account, get none."""
    mass = sticking.mass
    for j in range(selected_length(state)):
        mass[j] = 0.0
    k = 3 * state.selected_count
    for i in selected_rows(state):
        mass[k] = mass[k + 1] = mass[k + 2] = state.mass[i] if state.moves[i] else 0.0
        k += 3
    for i in turning_rows(state):
        for axis in range(3):
            mass[k + MOMENTUM + axis] = state.inverse_inertia[i, axis, axis]
        k += SPIN_SIZE
    for j in range(k, k + len(state.quantities)):
        mass[j] = 1.0


@kernel
def find_jumps(sticking: Sticking, state: State, time: float, y: Floats) -> Floats:
    """How much each rate jumps across the nudge. A smooth change shrinks with it, and counts 0."""
    sides = sticking.sides
    count = selected_length(state)
    for side, share in enumerate((1.0, -1.0, 1 / 8, -1 / 8)):
        for j in range(count):
            sticking.nudged[j] = y[j] + share * sticking.nudge[j]
        rate(state, time, sticking.nudged, sides[side])
    for j in range(count):
        wide = abs(sides[0, j] - sides[1, j])
        narrow = abs(sides[2, j] - sides[3, j])
        is_jump = narrow > max(wide / 2, NEGLIGIBLE * abs(sides[0, j]))
        sides[0, j] = narrow if is_jump else 0.0
    jumps: Floats = sides[0]
    return jumps


@kernel
def find_clusters(sticking: Sticking, state: State, time: float, y: Floats, rates: Table) -> None:
    """Keep those that still jump, and add any new ones. `rates` are some recent ones of y."""
    count = selected_length(state)
    find_masses(sticking, state)
    if not is_stuck(sticking, state):
        for j in range(count):
            sticking.cluster[j] = NONE
            sticking.jump[j] = 0.0
    for j in range(count):
        size = sticking.jump[j]
        for k in range(len(rates)):
            size = max(size, abs(rates[k, j]))
        unlike_others = 1.0 + j * GOLDEN_RATIO % 1.0  # or a relative velocity would not change
        sticking.nudge[j] = LAYER * state.dt * size * unlike_others / 8 if sticking.mass[j] else 0.0
    jumps = sticking.shares[0]
    copy_into(jumps, find_jumps(sticking, state, time, y))
    drop_freed_clusters(sticking, jumps, count)
    if jumps[count - 2] + jumps[count - 1] > 0.0:
        sticking.is_dissipative = jumps[count - 2] >= jumps[count - 1]
    for j in range(count):
        sticking.is_open[j] = jumps[j] > 0.0 and sticking.cluster[j] == NONE
        jumps[j] = sticking.nudge[j]
        sticking.nudge[j] = 0.0
    for j in range(count):
        if sticking.is_open[j] and sticking.mass[j]:
            sticking.nudge[j] = jumps[j]
            join_cluster(sticking, j, find_jumps(sticking, state, time, y), count)
            sticking.nudge[j] = 0.0
    join_axes(sticking, state)
    sticking.length = 0
    for j in range(count):
        if sticking.cluster[j] != NONE:
            sticking.cluster[j] = root_of(sticking.cluster, j)
            sticking.length = count


@kernel(inline=True)
def join_axes(sticking: Sticking, state: State) -> None:
    """Friction against a direction has one bound for all axes, though a nudge along one of them
    makes no other jump."""
    n = 3 * state.selected_count
    for first in range(n, 2 * n, 3):
        join_vector(sticking, first)
    for k in range(state.turning_count):
        join_vector(sticking, 2 * n + SPIN_SIZE * k + MOMENTUM)


@kernel
def join_vector(sticking: Sticking, first: int) -> None:
    for j in range(first, first + 3):
        for k in range(first, j):
            if sticking.cluster[j] != NONE and sticking.cluster[k] != NONE:
                unite(sticking.cluster, j, k)


@kernel(inline=True)
def drop_freed_clusters(sticking: Sticking, jumps: Floats, count: int) -> None:
    is_freed = sticking.is_open
    for j in range(count):
        is_freed[j] = False
    for j in range(count):
        if sticking.jump[j] and not jumps[j] and sticking.cluster[j] != NONE:
            is_freed[sticking.cluster[j]] = True
    for j in range(count):
        if sticking.cluster[j] != NONE and is_freed[sticking.cluster[j]]:
            sticking.cluster[j] = NONE
            sticking.jump[j] = 0.0


@kernel(inline=True)
def join_cluster(sticking: Sticking, j: int, jumps: Floats, count: int) -> None:
    """Given what a nudge of entry j alone makes jump."""
    if not jumps[j]:
        return
    sticking.jump[j] = jumps[j]
    for k in range(count):
        if jumps[k] and sticking.mass[k]:
            for member in (j, k):
                if sticking.cluster[member] == NONE:
                    sticking.cluster[member] = member
            unite(sticking.cluster, j, k)


@kernel
def apply_filippov(sticking: Sticking, state: State, time: float, y: Floats, dy: Floats) -> None:
    """Change dy from the rate on one side of the jumps to the true one."""
    count = sticking.length
    list_clusters(sticking, state)
    copy_into(sticking.sides[0], dy[:count])
    sides = 1
    while sides < MOST_SIDES and nudge_onwards(sticking, state, y, dy):
        find_side(sticking, state, time, y, sticking.sides[sides])
        sides += 1
        for first in range(count):
            if sticking.is_open[first]:
                sticking.is_open[first] = mix_sides(sticking, first, sides, dy)
    book_mixture(sticking, state, y, dy, sides)


@kernel(inline=True)
def find_side(sticking: Sticking, state: State, time: float, y: Floats, side: Floats) -> None:
    """Its forces work at the true velocities."""
    rate(state, time, sticking.nudged, side)
    unpack(state, y)
    update_power(state)
    side[sticking.length - 2] = state.dissipation
    side[sticking.length - 1] = state.supply


@kernel
def book_mixture(sticking: Sticking, state: State, y: Floats, dy: Floats, sides: int) -> None:
    """The account has one entry for all clusters, so it takes their mean shares of the sides. The
    work of whatever a cluster has beyond that is added."""
    count = sticking.length
    mean = sticking.nudge
    clear(mean)
    clusters = 0
    for first in range(count):
        clusters += sticking.cluster[first] == first
    for side in range(sides):
        share = 0.0
        for first in range(count):
            share += sticking.shares[side, first] if sticking.cluster[first] == first else 0.0
        add_scaled(mean, share / clusters, sticking.sides[side])
    power = 0.0
    for j in range(count - 2 - len(state.quantities)):
        power += sticking.mass[j] * (dy[j] - mean[j]) * y[j] if sticking.cluster[j] != NONE else 0.0
    dy[count - 2] = mean[count - 2] - (power if sticking.is_dissipative else 0.0)
    dy[count - 1] = mean[count - 1] + (0.0 if sticking.is_dissipative else power)


@kernel(inline=True)
def list_clusters(sticking: Sticking, state: State) -> None:
    """Each starts as all of the first side."""
    find_masses(sticking, state)
    for j in range(sticking.length):
        first = sticking.cluster[j]
        sticking.is_open[j] = first == j
        sticking.following[j] = NONE
        if first == j:
            for side in range(MOST_SIDES):
                sticking.shares[side, j] = 1.0 if side == 0 else 0.0
        elif 0 <= first < j:
            sticking.following[j] = sticking.following[first]
            sticking.following[first] = j


@kernel
def inner(sticking: Sticking, first: int, a: Floats, b: Floats) -> float:
    """By mass, over the entries of a cluster on which the force switches."""
    total = 0.0
    j = first
    while j != NONE:
        if sticking.jump[j]:
            total += sticking.mass[j] * a[j] * b[j]
        j = sticking.following[j]
    return total


@kernel(inline=True)
def nudge_onwards(sticking: Sticking, state: State, y: Floats, dy: Floats) -> bool:
    """Gives whether any cluster is still open."""
    copy_into(sticking.nudged, y[: sticking.length])
    found = False
    for first in range(sticking.length):
        square = inner(sticking, first, dy, dy) if sticking.is_open[first] else 0.0
        sticking.is_open[first] = square > 0.0
        if square > 0.0:
            found = True
            jump = inner(sticking, first, sticking.jump, sticking.jump)
            time = LAYER * state.dt * math.sqrt(jump / square)
            j = first
            while j != NONE:
                sticking.nudged[j] += time * dy[j] if sticking.jump[j] else 0.0
                j = sticking.following[j]
    return found


@kernel
def mix_sides(sticking: Sticking, first: int, count: int, dy: Floats) -> bool:
    """Make a cluster's dy the least mixture of so many sides. Gives whether the last one helped."""
    jump = math.sqrt(inner(sticking, first, sticking.jump, sticking.jump))
    square = inner(sticking, first, dy, dy)
    gain = square - inner(sticking, first, dy, sticking.sides[count - 1])
    if not gain > SETTLED * jump * math.sqrt(square):
        return False
    for _ in range(MOST_MIXINGS):
        if not shift_share(sticking, first, count, dy, jump):
            break
    j = first
    while j != NONE:
        if abs(dy[j]) <= NEGLIGIBLE * sticking.jump[j]:
            dy[j] = 0.0
        j = sticking.following[j]
    return True


@kernel(inline=True)
def shift_share(sticking: Sticking, first: int, count: int, dy: Floats, jump: float) -> bool:
    """From the worst side in the mixture to the best of all. Gives whether that was worth it."""
    sides = sticking.sides
    best = worst = 0
    least = math.inf
    most = -math.inf
    for side in range(count):
        along = inner(sticking, first, dy, sides[side])
        if along < least:
            best = side
            least = along
        if along > most and sticking.shares[side, first] > 0.0:
            worst = side
            most = along
    if not most - least > 1e-3 * NEGLIGIBLE * jump * jump:
        return False
    way = sticking.nudge
    j = first
    while j != NONE:
        way[j] = sides[best, j] - sides[worst, j]
        j = sticking.following[j]
    share = min((most - least) / inner(sticking, first, way, way), sticking.shares[worst, first])
    sticking.shares[worst, first] -= share
    sticking.shares[best, first] += share
    j = first
    while j != NONE:
        dy[j] += share * way[j]
        j = sticking.following[j]
    return True
