"""Readying an island's rows for the sweeps of one slice."""

import math

from newtonia.core.jit import call, kernel, reserve
from newtonia.core.numerics.vectors import as_vec, dot, extent, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.solver import select_problem, use
from newtonia.systems.constraints.laws import coefficient
from newtonia.systems.constraints.motion import along
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED, Row, Rows, begin_table, ends_of
from newtonia.systems.constraints.substeps.jointed_blows import is_in_block
from newtonia.systems.constraints.substeps.solver import Substeps
from newtonia.systems.constraints.tolerances import MOST_PUSH, RESTING_STEPS, SPEED_NOISE, STICKING
from newtonia.systems.constraints.warm_start import (
    cached_force,
    find_entry,
)


@kernel
def list_joints(sub: Substeps, state: State) -> float:
    """Each starts with its cached force. Gives ω² of the quickest vibration across them."""
    rows, quickest, r = sub.rows, 0.0, 0
    begin_table(rows, state)
    sub.has_bounds = False
    while r < rows.count:
        use(rows, r, True, True)
        entry = find_entry(sub.cache, rows.table[r])
        for this in rows.table[r : r + rows.table[r].row_count]:
            this.force = cached_force(sub.cache, entry, this.slot)
            quickest = max(quickest, this.curvature * abs(this.force))
            sub.has_bounds |= this.kind != EQUALITY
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
def begin_joints(sub: Substeps, state: State, span: float) -> None:
    for this in sub.rows.table[: sub.rows.joint_rows]:
        begin_row(this, sub.h)
        this.blow = 0.0
        if this.kind == ONE_SIDED and this.restitution:
            pull, load = applied_acceleration(sub.rows, state, this)
            resting = resting_speed(sub, state, load)
            this.blow = share_of_blow(this.rate, this.error, pull, resting, span)


@kernel
def list_contacts(sub: Substeps, state: State, span: float) -> None:
    """In the table, where they are brought up to date in each sub-step."""
    rows, r = sub.rows, sub.rows.count
    call(rows.sources.list_contacts, state, math.inf)
    reserve(sub, "notes", rows.count - r)
    while r < rows.count:
        note_contact(sub, state, r, span)
        r += rows.table[r].row_count
    reserve(sub, "order", rows.count)
    for rigid in range(2):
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
    note.length, note.restitution = this.length, this.restitution
    note.entry = find_entry(sub.cache, this)
    for k in range(r, r + this.row_count):
        each = rows.table[unsigned(k)]
        each.rate = along(rows, each) + each.known_rate
    pull, load = applied_acceleration(rows, state, this)
    resting = resting_speed(sub, state, load)
    note.blow = this.blow = share_of_blow(this.rate, this.error, pull, resting, span)
    sub.has_jointed_blow |= is_in_block(sub, note)
    for k in range(r, r + this.row_count):
        each = rows.table[unsigned(k)]
        each.used, each.force = True, cached_force(sub.cache, note.entry, each.slot)
        if each.width:
            slip = max(abs(each.rate), abs(rows.table[k + each.width - 1].rate))
            each.limit = friction_limit(slip, resting, each.static, each.kinetic)
        begin_row(each, sub.h)


@kernel(inline=True)
def most_push(sub: Substeps, state: State, length: float, rigid: bool) -> float:
    """A rigid contact needs no speed to bear a load, so it keeps to the island's own speeds."""
    own = sub.rows.noise / SPEED_NOISE + MOST_PUSH * length / state.dt if rigid else math.inf
    return min(MOST_PUSH * length / sub.usual, own)


@kernel(inline=True)
def resting_speed(sub: Substeps, state: State, load: float) -> float:
    return RESTING_STEPS * load * state.dt + sub.rows.noise


@kernel(inline=True)
def share_of_blow(rate: float, gap: float, pull: float, resting: float, span: float) -> float:
    if -rate <= resting:
        return 0.0
    # It gains speed as it falls through the gap: u² = u₀² + 2 a s.
    approach = math.sqrt(max(0.0, rate**2 + 2.0 * pull * max(gap, 0.0)))
    return min(1.0, approach / max(pull * span - rate, resting))


@kernel(inline=True)
def friction_limit(slip: float, resting: float, static: float, kinetic: float) -> float:
    return coefficient(slip > STICKING * resting, static, kinetic)
