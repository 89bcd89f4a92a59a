"""The known part of a contact's motion: that of a driven body, or of a conveyor's belt."""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.vectors import as_vec, dot
from newtonia.core.plan.state import State
from newtonia.systems.collision.belts import belt_velocity
from newtonia.systems.constraints.known_motion import add_known_motion
from newtonia.systems.constraints.rows import Row, Rows


@kernel(inline=True)
def direction_of(rows: Rows, this: Row) -> Vec:
    """That in which the row pushes its first body."""
    end = rows.ends[this.start]
    return as_vec(end.linear) * (-1.0 if end.side else 1.0)


@kernel
def set_known_motion(rows: Rows, state: State, belt_speed: Floats, r: int, a: int, b: int) -> None:
    """For the contact that begins at row r, whose rates and biases have just been set."""
    n = direction_of(rows, rows.table[r])
    belts = belt_velocity(belt_speed, state, a, -n) - belt_velocity(belt_speed, state, b, n)
    rows.leaves_plane |= belts.z != 0.0
    for this in rows.table[r : r + rows.table[r].row_count]:
        this.known_rate = dot(direction_of(rows, this), belts) if this.normal >= 0 else 0.0
        this.rate += this.known_rate
        add_known_motion(rows, state, this)
