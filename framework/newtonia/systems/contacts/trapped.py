"""Freeing a body that was put so deep inside what is fixed that its nearest way out is barred.

That is so for a ball inside a wedge on the floor, and between the pieces of a concave polygon. The
body is moved to the nearest free place that a search in a few directions finds.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import add_to, as_vec, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import is_non_spherical
from newtonia.systems.collision.manifold import local_place
from newtonia.systems.collision.narrow_phase import least_gap
from newtonia.systems.collision.pieces import height_outside
from newtonia.systems.contacts.rows import Contacts

MOST_PUSHES = 16
DIRECTIONS = 8
MOST_WIDENINGS = 200
HALVINGS = 50
WIDENING = 1.25


@kernel
def free_trapped(contacts: Contacts, state: State) -> float:
    """Gives how many there were."""
    members = contacts.members
    colliders = contacts.colliders
    count = 0.0
    for k in range(members.pair_count):
        a = members.pairs[k, 0]
        b = members.pairs[k, 1]
        loose = state.moves[a] and not contacts.rows.jointed[a] and not colliders.mobile[b]
        if loose and is_buried(contacts, state, a, b) and is_trapped(contacts, state, a):
            move_out(contacts, state, a, (colliders.size[a] or colliders.size[b]) / 16)
            state.fresh = False
            count = count + 1.0
    return count


@kernel
def is_buried(contacts: Contacts, state: State, a: int, b: int) -> bool:
    """Whether a's centre is inside b. A track has no inside."""
    colliders = contacts.colliders
    if not is_non_spherical(colliders, b):
        return (
            b >= 0 and norm(row(state.position, a) - row(state.position, b)) < colliders.radius[b]
        )
    p = local_place(colliders, state, b, row(state.position, a))
    inside = False
    last = colliders.first[b if colliders.is_track[b] else b + 1]
    for piece in colliders.pieces.table[colliders.first[b] : last]:
        inside |= height_outside(colliders.pieces, piece, p) <= 0.0
    return inside


@kernel
def way_out(contacts: Contacts, state: State, a: int) -> Vec:
    """The move that undoes a's deepest overlap with anything fixed."""
    members = contacts.members
    narrow = contacts.again
    deepest = 0.0
    way = Vec(0.0, 0.0, 0.0)
    for k in range(members.pair_count):
        if members.pairs[k, 0] == a and not contacts.colliders.mobile[members.pairs[k, 1]]:
            least_gap(narrow, state, a, members.pairs[k, 1])
            for point in narrow.points.table[: narrow.points.count]:
                if point.gap < deepest:
                    deepest = point.gap
                    way = as_vec(point.normal) * (-deepest if point.a == a else deepest)
    return way


@kernel
def is_trapped(contacts: Contacts, state: State, a: int) -> bool:
    """Whether each push out of one thing is a push as deep into another."""
    start = row(state.position, a)
    middle = 0.0
    depth = 0.0
    for push in range(MOST_PUSHES):
        way = way_out(contacts, state, a)
        add_to(state.position, a, way)
        middle = norm(way) if push == MOST_PUSHES // 2 - 1 else middle
        depth = norm(way)
    put(state.position, a, start)
    return depth > max(0.5 * middle, 0.5 * contacts.colliders.skin)


@kernel
def is_free_at(contacts: Contacts, state: State, a: int, place: Vec) -> bool:
    put(state.position, a, place)
    return norm(way_out(contacts, state, a)) <= 0.1 * contacts.colliders.skin


@kernel
def move_out(contacts: Contacts, state: State, a: int, distance: float) -> None:
    start = row(state.position, a)
    for _ in range(MOST_WIDENINGS):
        for k in range(DIRECTIONS):
            angle = math.tau * k / DIRECTIONS
            way = distance * Vec(math.sin(angle), math.cos(angle), 0.0)
            if is_free_at(contacts, state, a, start + way):
                share = 1.0
                for halving in range(1, HALVINGS):
                    if is_free_at(contacts, state, a, start + (share - 0.5**halving) * way):
                        share -= 0.5**halving
                put(state.position, a, start + share * way)
                return
        distance *= WIDENING
    put(state.position, a, start)
