"""Readying an island's rows for the sweeps of one slice."""

import math

from newtonia.core.jit import call, kernel, reserve
from newtonia.core.numerics.vectors import as_vec, dot, extent, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.solver import select_problem, use
from newtonia.systems.constraints.laws import coefficient
from newtonia.systems.constraints.motion import along
from newtonia.systems.constraints.rows import EQUALITY, Row, Rows, begin_table, ends_of
from newtonia.systems.constraints.substeps.moving_surfaces import add_surface
from newtonia.systems.constraints.substeps.planar import pack
from newtonia.systems.constraints.substeps.solver import Substeps, packed_contact
from newtonia.systems.constraints.tolerances import MOST_PUSH, RESTING_STEPS, STICKING
from newtonia.systems.constraints.warm_start import (
    cached_force,
    find_entry,
)

BATCH = 64  # contacts whose rows are listed at once, so that they are packed while in the cache
COLOURS = 12  # a disc in a pile touches six others


@kernel
def list_joints(sub: Substeps, state: State) -> float:
    """Each starts with its cached force. Gives ω² of the quickest vibration across them."""
    rows, quickest, r = sub.rows, 0.0, 0
    begin_table(rows, state)
    sub.has_ropes = False
    while r < rows.count:
        use(rows, r, True, True)
        entry = find_entry(sub.cache, rows.table[r])
        for this in rows.table[r : r + rows.table[r].row_count]:
            this.force = cached_force(sub.cache, entry, this.slot)
            quickest = max(quickest, this.curvature * abs(this.force))
            sub.has_ropes |= this.kind != EQUALITY
        r += rows.table[r].row_count
    sub.problem.count = 0
    if rows.count:
        select_problem(sub.problem, state)
    return quickest


@kernel(inline=True)
def begin_row(this: Row, h: float) -> None:
    """Turn its force into the impulse of a sub-step, and open its account."""
    this.force *= h
    this.start_force, this.start_rate, this.impulse, this.work = -this.force, this.rate, 0.0, 0.0
    if this.width and this.normal < 0:
        this.limit *= h
        this.centre *= h


@kernel
def list_contacts(sub: Substeps, state: State, span: float) -> None:
    rows, first_end, left = sub.rows, sub.rows.end_count, 1.0
    sub.note_count = sub.yielding.count = sub.rigid.count = sub.surface_count = 0
    rows.frozen = sub.is_packed
    while left > 0.0:
        r, first_note = rows.count, sub.note_count
        left = call(rows.sources.list_contacts, state, float(BATCH))
        reserve(sub, "notes", first_note + rows.count - r)
        while r < rows.count:
            note_contact(sub, state, r, span)
            r += rows.table[r].row_count
        if sub.is_packed:
            pack_by_colour(sub, state, first_note)
            rows.count, rows.end_count = rows.joint_rows, first_end
    rows.frozen = False
    reserve(sub, "order", rows.count)
    sub.order_count = 0
    for rigid in range(0 if sub.is_packed else 2):
        for note in sub.notes[: sub.note_count]:
            if note.rigid == rigid:
                for r in range(note.place, note.place + rows.table[note.place].row_count):
                    sub.order[sub.order_count], sub.order_count = r, sub.order_count + 1


@kernel(inline=True)
def applied_acceleration(rows: Rows, state: State, this: Row) -> tuple[float, float]:
    """How hard the applied forces press a contact shut, and their greatest acceleration."""
    pull = load = 0.0
    for e in ends_of(this):
        acceleration = row(state.acceleration, rows.ends[e].body)
        pull -= dot(as_vec(rows.ends[e].linear), acceleration)
        load = max(load, extent(acceleration))
    return pull, load


@kernel(inline=True)
def note_contact(sub: Substeps, state: State, r: int, span: float) -> None:
    """Is it an impact or at rest, and does it stick or slip?"""
    rows, this, note = sub.rows, sub.rows.table[r], sub.notes[sub.note_count]
    sub.note_count += 1
    note.place, note.rigid, note.has_energy = r, this.stop - this.start == 1, this.has_energy
    note.source, note.owner, note.key = this.source, this.owner, this.key
    note.length, note.restitution, note.blow = this.length, this.restitution, 0.0
    note.entry = find_entry(sub.cache, this)
    for k in range(r, r + this.row_count):
        each = rows.table[unsigned(k)]
        each.rate = along(rows, each) + each.known_rate
    pull, load = applied_acceleration(rows, state, this)
    resting = RESTING_STEPS * load * state.dt + rows.noise
    if -this.rate > resting:  # it gains speed as it falls through the gap: u² = u₀² + 2 a s
        approach = math.sqrt(max(0.0, this.rate**2 + 2.0 * pull * max(this.error, 0.0)))
        note.blow = min(1.0, approach / max(pull * span - this.rate, resting))
    for k in range(r, r + this.row_count):
        each = rows.table[unsigned(k)]
        each.used, each.force = True, cached_force(sub.cache, note.entry, each.slot)
        if each.width:
            slip = max(abs(each.rate), abs(rows.table[k + each.width - 1].rate))
            each.limit = coefficient(slip > STICKING * resting, each.static, each.kinetic)
        begin_row(each, sub.h)


@kernel(inline=True)
def most_push(sub: Substeps, length: float) -> float:
    return MOST_PUSH * length / sub.usual


@kernel(inline=True)
def pack_by_colour(sub: Substeps, state: State, first: int) -> None:
    """Greedy graph colouring, so that few neighbours in the list share a body. That lets the
    processor work on several at once."""
    rows, notes, starts = sub.rows, sub.notes[first : sub.note_count], sub.colour_starts
    for colour in range(COLOURS + 1):
        starts[colour] = 0
    for e in range(rows.table[notes[0].place].start if len(notes) else 0, rows.end_count):
        sub.colours[rows.ends[e].body] = 0
    for note in notes:
        if not note.rigid:
            this, colour = rows.table[note.place], 0
            a, b = rows.ends[this.start].body, rows.ends[this.start + 1].body
            taken = sub.colours[a] | sub.colours[b]
            while taken >> colour & 1 and colour < COLOURS - 1:
                colour += 1
            sub.colours[a] |= 1 << colour
            sub.colours[b] |= 1 << colour
            this.mode = colour
            starts[colour + 1] += 1
    starts[0] = sub.yielding.count
    for colour in range(COLOURS):
        starts[colour + 1] += starts[colour]
    sub.yielding.count = starts[COLOURS]
    reserve(sub.yielding, "table", sub.yielding.count)
    reserve(sub.rigid, "table", sub.rigid.count + len(notes))
    for note in notes:
        r = note.place
        if note.rigid:
            note.place, sub.rigid.count = sub.rigid.count, sub.rigid.count + 1
        else:
            note.place = starts[rows.table[r].mode]
            starts[rows.table[r].mode] += 1
        pack(rows, r, packed_contact(sub, note), most_push(sub, note.length))
        if rows.has_drives:
            add_surface(sub, state, r, note)
