"""A blow on a body that joints tie to others is solved in one block with those joints.

A sweep sees only the struck body's own mass. If the whole is far heavier, the impulse would build
up over many sub-steps and then overshoot, so that a cart that should stop would bounce.
"""

from newtonia.core.jit import kernel
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.solver import select_problem
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.constraints.substeps.solver import Note, Substeps
from newtonia.systems.constraints.tolerances import HEAVY_PARTNER, LATE_BLOW


@kernel(inline=True)
def is_jointed_blow(rows: Rows, note: Note, a: int, b: int) -> bool:
    """For a contact of two bodies, or with b = a if the other never moves. A free partner that is
    not much heavier gives way by itself, so the joints matter little."""
    if not (note.blow and rows.joint_rows):
        return False
    tied = loose = 0.0
    for i in (a, b):
        tied += rows.inverse_mass[i] if rows.jointed[i] else 0.0
        loose += 0.0 if rows.jointed[i] else rows.inverse_mass[i]
    return bool(tied > HEAVY_PARTNER * loose)


@kernel(inline=True)
def is_in_block(sub: Substeps, note: Note) -> bool:
    rows, this = sub.rows, sub.rows.table[note.place]
    return is_jointed_blow(rows, note, rows.ends[this.start].body, rows.ends[this.stop - 1].body)


@kernel
def select_block(sub: Substeps, state: State, with_blows: bool) -> None:
    """The joints, with or without those contacts."""
    rows = sub.rows
    for note in sub.notes[: sub.note_count]:
        used = with_blows and is_in_block(sub, note)
        for this in rows.table[note.place : note.place + rows.table[note.place].row_count]:
            this.used = used
    select_problem(sub.problem, state)
    for this in rows.table[rows.joint_rows : rows.count]:
        this.used = True  # all are still swept, and kept up to date
    sub.has_bounds |= with_blows


@kernel
def ends_in_blow(sub: Substeps) -> bool:
    """Whether much of such a blow fell in the slice's last sub-step."""
    found = False
    for note in sub.notes[: sub.note_count if sub.has_jointed_blow else 0]:
        this = sub.rows.table[note.place]
        found |= is_in_block(sub, note) and this.force > LATE_BLOW * this.impulse
    return found
