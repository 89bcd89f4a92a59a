"""Contact points in the x-y plane, written straight into the blocks that sub-steps sweep.

The rows are those of `rows.py`, with the zeros left out.
"""

from newtonia.core.jit import Record, Vec, call, kernel, reserve
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import as_vec, dot, extent, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.manifold import Point
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.substeps.colouring import (
    BATCH,
    COLOURS,
    Colouring,
    add_to_batch,
    clear_batch,
    clear_colours,
    lay_out,
    take_place,
)
from newtonia.systems.constraints.substeps.jointed_blows import is_jointed_blow
from newtonia.systems.constraints.substeps.listing import (
    friction_limit,
    most_push,
    resting_speed,
    share_of_blow,
)
from newtonia.systems.constraints.substeps.moving_surfaces import add_surface
from newtonia.systems.constraints.substeps.planar import clear_block
from newtonia.systems.constraints.substeps.solver import Note, Substeps, block_at, lane_at
from newtonia.systems.constraints.warm_start import cached_force, find_entry
from newtonia.systems.contacts.materials import friction, restitution
from newtonia.systems.contacts.rows import NORMAL, SLIP, Contacts, is_moved, key_of
from newtonia.systems.islands.solver import Approximation


class Packing(Record):
    contacts: Contacts
    parts: Approximation  # its `substeps` are built later


@kernel
def pack_contacts(packing: Packing, state: State, span: float) -> None:
    contacts, sub = packing.contacts, packing.parts.substeps
    points, mobile = contacts.narrow.points, contacts.colliders.mobile
    sub.note_count = points.count
    reserve(sub, "notes", points.count)
    clear_colours(sub.yielding, bodies_of(sub.rows))
    clear_colours(sub.rigid, bodies_of(sub.rows))
    for k in range(unsigned(points.count)):
        a, b, note = points.table[k].a, points.table[k].b, sub.notes[k]
        note.source, note.rigid = k, not (mobile[a] and mobile[b])
        if note.rigid:
            a = b = a if mobile[a] else b
        batch = sub.rigid if note.rigid else sub.yielding
        note.place = add_to_batch(batch, k, unsigned(a), unsigned(b))  # its colour, for now
        if sub.yielding.count == BATCH:
            pack_batch(packing, state, sub.yielding, span)
    pack_batch(packing, state, sub.yielding, span)
    sub.packed.yielding = sub.packed.count
    pack_batch(packing, state, sub.rigid, span)


@kernel
def pack_batch(packing: Packing, state: State, batch: Colouring, span: float) -> None:
    """Add its blocks to the table, and leave it empty."""
    contacts, sub, rows = packing.contacts, packing.parts.substeps, packing.contacts.rows
    sub.packed.count = lay_out(batch, sub.packed.count)
    reserve(sub.packed, "table", sub.packed.count)
    clear_spare_lanes(sub, batch, len(state.ids))
    for k in batch.members[: batch.count]:
        point, note = contacts.narrow.points.table[unsigned(k)], sub.notes[unsigned(k)]
        note.place, known = take_place(batch, note.place), (0.0, 0.0)
        if note.rigid and is_moved(contacts, state, point):
            count, end_count = rows.count, rows.end_count
            call(rows.sources.list_contacts, state, float(k))
            known = add_surface(sub, state, count, note.place)
            rows.count, rows.end_count = count, end_count
        pack_point(contacts, sub, state, point, note, known, span)
    clear_batch(batch)


@kernel
def clear_spare_lanes(sub: Substeps, colouring: Colouring, nobody: int) -> None:
    for colour in range(COLOURS):
        if colouring.sizes[colour] % WIDTH:
            last = (colouring.place[colour] + colouring.sizes[colour]) // WIDTH
            clear_block(sub.packed.table[last], nobody)
    for k in range(colouring.sizes[COLOURS]):
        clear_block(sub.packed.table[colouring.place[COLOURS] // WIDTH + k], nobody)


@kernel(inline=True)
def side_of(
    contacts: Contacts, state: State, i: int, place: Vec, n: Vec
) -> tuple[int, float, float, Vec]:
    """For a body that is pushed along n: its index, its two levers and its applied acceleration."""
    if not contacts.colliders.mobile[i]:
        return len(state.ids), 0.0, 0.0, Vec(0.0, 0.0, 0.0)
    j = unsigned(i)
    arm, is_ball = place - row(state.position, j), contacts.colliders.radius[j] > 0.0
    if arm.z != 0.0 and len(state.spins) and state.spins[j]:
        contacts.rows.leaves_plane = True
    lever = 0.0 if is_ball else arm.x * n.y - arm.y * n.x
    return i, lever, arm.x * n.x + arm.y * n.y, row(state.acceleration, j)


@kernel(inline=True)
def pack_point(
    contacts: Contacts,
    sub: Substeps,
    state: State,
    point: Point,
    note: Note,
    known: tuple[float, float],
    span: float,
) -> None:
    """`known` is what a moving surface adds to the rates of the two rows."""
    rows, pairs, n = sub.rows, contacts.members.pairs, as_vec(point.normal)
    owner, partner = pairs[unsigned(point.pair), 0], pairs[unsigned(point.pair), 1]
    note.owner, note.key = owner, key_of(state, point, partner)
    note.entry = entry = find_entry(sub.cache, note)
    note.restitution = restitution(contacts.materials, owner, partner)
    note.length = length = smaller_size(contacts.colliders, owner, partner)
    note.has_energy = has_energy(state, owner) or (not note.rigid and has_energy(state, partner))
    kinetic, static = friction(contacts.materials, owner, partner)
    if n.z != 0.0:
        rows.leaves_plane = True
    n = n if point.a == owner else -n
    a, lever_a, reach_a, on_a = side_of(contacts, state, owner, as_vec(point.place), n)
    b, lever_b, reach_b, on_b = side_of(contacts, state, partner, as_vec(point.place), -n)
    first, second = rows.motion[unsigned(a)], rows.motion[unsigned(b)]
    x, y = first.x - second.x, first.y - second.y
    opening = lever_a * first.about_z + lever_b * second.about_z + n.x * x + n.y * y
    slip = reach_a * first.about_z + reach_b * second.about_z + n.x * y - n.y * x
    opening, slip = opening + known[0], slip + known[1]
    resting = resting_speed(sub, state, max(extent(on_a), extent(on_b)))
    note.blow = share_of_blow(opening, point.gap, dot(n, on_b - on_a), resting, span)
    sub.has_jointed_blow |= is_jointed_blow(rows, note, owner, owner if note.rigid else partner)

    c, lane = block_at(sub, note.place), lane_at(note.place)
    c.a[lane], c.b[lane], c.nx[lane], c.ny[lane], c.gap[lane] = a, b, n.x, n.y, point.gap
    c.lever_a[lane], c.reach_a[lane], c.turn_a[lane] = lever_a, reach_a, first.inverse_moment
    c.lever_b[lane], c.reach_b[lane], c.turn_b[lane] = lever_b, reach_b, second.inverse_moment
    c.normal_rate[lane], c.tangent_rate[lane] = opening, slip
    c.most_push[lane] = most_push(sub, state, length, note.rigid)
    c.friction[lane] = friction_limit(abs(slip), resting, static, kinetic)
    c.normal[lane] = sub.h * cached_force(sub.cache, entry, NORMAL)
    c.tangent[lane] = sub.h * cached_force(sub.cache, entry, SLIP) if static else 0.0


@kernel(inline=True)
def has_energy(state: State, i: int) -> bool:
    return bool(state.mass[unsigned(i)] > 0.0 or not state.moves[unsigned(i)])
