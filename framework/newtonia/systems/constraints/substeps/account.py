"""Booking the work of a slice's rows, and caching their forces for the next.

A soft contact gives back some of what it has absorbed as it springs open. It is credited with that,
but never with more, and a rigid joint with nothing. So energy that a faulty sweep pumps in shows in
the account's error.
"""

from newtonia.core.jit import kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import EQUALITY
from newtonia.systems.constraints.substeps.solver import Note, Substeps, outcome_of, packed_contact
from newtonia.systems.constraints.warm_start import (
    ABSORBED,
    FORCES,
    add_entry,
    cached_force,
    find_entry,
    forget,
)


@kernel
def close_accounts(sub: Substeps, state: State) -> tuple[float, float, bool]:
    """The energy that the rows took, how much rebounds may return, and whether there are any."""
    lost, returnable, bounces = book_joints(sub, state), 0.0, False
    forget(sub.cache, sub.rows)
    cache_joints(sub, state)
    for note in sub.notes[: sub.note_count]:
        impulse, work = outcome_of(sub, note)
        booked, absorbed = absorb(sub, note.entry, work if note.has_energy else 0.0)
        lost += booked
        if note.blow * note.restitution * impulse > 0.0:
            returnable, absorbed, bounces = returnable + max(absorbed, 0.0), 0.0, True
        if impulse > 0.0 or note.entry >= 0:
            cache_contact(sub, state, note, absorbed, impulse > 0.0)
    return lost, returnable, bounces


@kernel(inline=True)
def absorb(sub: Substeps, entry: int, work: float) -> tuple[float, float]:
    """What to book for this work of a constraint, and all that it has then absorbed."""
    before = sub.cache.entries[entry, ABSORBED] if entry >= 0 else 0.0
    return max(before - work, 0.0) - max(before, 0.0), before - work


@kernel(inline=True)
def book_joints(sub: Substeps, state: State) -> float:
    """This leaves all that each has absorbed in its `work`."""
    rows, lost = sub.rows, 0.0
    for this in rows.table[: rows.count]:
        state.supplied -= this.impulse * this.known_rate
    for this in rows.table[: rows.joint_rows]:
        if this.kind != EQUALITY:
            booked, this.work = absorb(sub, find_entry(sub.cache, this), this.work)
            lost += booked
    return lost


@kernel(inline=True)
def cache_joints(sub: Substeps, state: State) -> None:
    rows, cache, r = sub.rows, sub.cache, 0
    while r < rows.joint_rows:
        first = rows.table[r]
        entry = add_entry(cache, state, first.owner, first.key)
        cache.entries[entry, ABSORBED] = first.work if first.force else 0.0
        for this in rows.table[r : r + first.row_count]:
            cache.entries[entry, FORCES + this.slot] = this.force / sub.h
        r += first.row_count


@kernel(inline=True)
def cache_contact(sub: Substeps, state: State, note: Note, absorbed: float, pushed: bool) -> None:
    cache, table = sub.cache, sub.rows.table
    last = packed_contact(sub, note).normal if sub.is_packed else table[note.place].force
    normal = blended(sub, note, 0, last)
    if not (pushed or normal > 0.0):
        return
    entry = add_entry(cache, state, note.owner, note.key)
    cache.entries[entry, ABSORBED], cache.entries[entry, FORCES] = absorbed, normal
    if sub.is_packed:
        cache.entries[entry, FORCES + 1] = blended(sub, note, 1, packed_contact(sub, note).tangent)
    else:
        for this in table[note.place + 1 : note.place + table[note.place].row_count]:
            cache.entries[entry, FORCES + this.slot] = blended(sub, note, this.slot, this.force)


@kernel(inline=True)
def blended(sub: Substeps, note: Note, slot: int, impulse: float) -> float:
    """A sub-step shorter than usual changes the cached force only in proportion."""
    kept = max(0.0, 1.0 - sub.h / sub.usual) * cached_force(sub.cache, note.entry, slot)
    return kept + impulse / max(sub.h, sub.usual)
