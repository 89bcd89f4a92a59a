"""Booking the work of a slice's rows, and caching their forces for the next.

In an impact one row can pass energy on to another, but together they only take it (Carnot). The
exception is a soft contact that springs open, which may give back what it has absorbed.
So energy that a faulty sweep pumps in beyond that shows in the account's error.
"""

from newtonia.core.jit import kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import EQUALITY
from newtonia.systems.constraints.substeps.jointed_blows import ends_in_blow
from newtonia.systems.constraints.substeps.solver import (
    Note,
    Substeps,
    block_at,
    lane_at,
    outcome_of,
)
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
    taken, stored, returnable, bounces = book_joints(sub, state)
    choose_joint_forces(sub)
    forget(sub.cache, sub.rows)
    cache_joints(sub, state)
    for note in sub.notes[: sub.note_count]:
        impulse, work = outcome_of(sub, note)
        work = work if note.has_energy else 0.0
        change, absorbed = absorb(sub, note.entry, work)
        taken, stored = taken - work, stored + change
        if note.blow * note.restitution * impulse > 0.0:
            returnable, absorbed, bounces = returnable + absorbed, 0.0, True
        if impulse > 0.0 or note.entry >= 0:
            cache_contact(sub, state, note, absorbed, impulse > 0.0)
    return max(taken, min(stored, 0.0)), returnable, bounces


@kernel(inline=True)
def absorb(sub: Substeps, entry: int, work: float) -> tuple[float, float]:
    """How this work changes what a constraint has absorbed, and what that then is."""
    before = sub.cache.entries[entry, ABSORBED] if entry >= 0 else 0.0
    after = max(before - work, 0.0)
    return after - before, after


@kernel(inline=True)
def book_joints(sub: Substeps, state: State) -> tuple[float, float, float, bool]:
    """The same for the joints. This leaves what each has absorbed in its `work`."""
    rows, taken, stored, returnable, bounces = sub.rows, 0.0, 0.0, 0.0, False
    state.supplied += sub.supplied
    for this in rows.table[: rows.joint_rows]:
        if this.is_motor:
            state.supplied, this.work = state.supplied + this.work, 0.0
        elif this.kind == EQUALITY:
            taken, this.work = taken - this.work * this.has_energy, 0.0
        else:
            taken -= this.work
            change, this.work = absorb(sub, find_entry(sub.cache, this), this.work)
            stored += change
            if this.blow * this.impulse > 0.0:
                returnable, this.work, bounces = returnable + this.work, 0.0, True
    return taken, stored, returnable, bounces


@kernel(inline=True)
def choose_joint_forces(sub: Substeps) -> None:
    """Leave each row's in its `step`: that of the last sub-step, or the one from before a blow."""
    rows, r, struck = sub.rows, 0, ends_in_blow(sub)
    while r < rows.joint_rows:
        entry = find_entry(sub.cache, rows.table[r]) if struck else -1
        for this in rows.table[r : r + rows.table[r].row_count]:
            this.step = cached_force(sub.cache, entry, this.slot) if struck else this.force / sub.h
        r += rows.table[r].row_count


@kernel(inline=True)
def cache_joints(sub: Substeps, state: State) -> None:
    rows, cache, r = sub.rows, sub.cache, 0
    while r < rows.joint_rows:
        first = rows.table[r]
        entry = add_entry(cache, state, first.owner, first.key)
        cache.entries[entry, ABSORBED] = first.work if first.force else 0.0
        for this in rows.table[r : r + first.row_count]:
            cache.entries[entry, FORCES + this.slot] = this.step
        r += first.row_count


@kernel(inline=True)
def cache_contact(sub: Substeps, state: State, note: Note, absorbed: float, pushed: bool) -> None:
    cache, table = sub.cache, sub.rows.table
    if sub.is_packed:
        c, lane = block_at(sub, note.place), lane_at(note.place)
        last, tangent = c.normal[lane], c.tangent[lane]
    else:
        last, tangent = table[note.place].force, 0.0
    normal = blended(sub, note, 0, last)
    if not (pushed or normal > 0.0):
        return
    entry = add_entry(cache, state, note.owner, note.key)
    cache.entries[entry, ABSORBED], cache.entries[entry, FORCES] = absorbed, normal
    if sub.is_packed:
        cache.entries[entry, FORCES + 1] = blended(sub, note, 1, tangent)
    else:
        for this in table[note.place + 1 : note.place + table[note.place].row_count]:
            cache.entries[entry, FORCES + this.slot] = blended(sub, note, this.slot, this.force)


@kernel(inline=True)
def blended(sub: Substeps, note: Note, slot: int, impulse: float) -> float:
    """A sub-step shorter than usual changes the cached force only in proportion.

    A blow does not change it. The next slice would take all of that back in half a kick, and pull.
    """
    share = min(1.0, sub.h / sub.usual) * (1.0 - note.blow)
    kept = (1.0 - share) * cached_force(sub.cache, note.entry, slot)
    return float(kept + share * impulse / sub.h)
