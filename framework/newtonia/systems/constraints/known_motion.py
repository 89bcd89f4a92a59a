"""Passive ends: a row's J for a body that it cannot move.

A driven body's motion is known, so its part of ċ and c̈ goes to the right-hand side. While forces
are being read, every side of a row gets such an end, so that the force on anything can be found.
"""

from newtonia.core.jit import kernel, reserve
from newtonia.core.numerics.vectors import as_vec, dot, row, unsigned
from newtonia.core.plan.state import State, is_driven
from newtonia.systems.constraints.rows import Row, Rows


@kernel
def add_passive_end(rows: Rows, state: State, this: Row, body: int, side: int, turn: float) -> None:
    """If the newest row needs one, after its other ends. A negative body is the world."""
    if rows.observing or is_driven(state, body):
        e = rows.end_count
        reserve(rows, "ends", e + 1)
        end = rows.ends[unsigned(e)]
        end.body = body if body >= 0 else len(state.ids)
        end.side = side
        end.driven = is_driven(state, body)
        end.most_turn = turn
        this.last = rows.end_count = e + 1


@kernel
def add_known_motion(rows: Rows, state: State, this: Row) -> None:
    """Once J, the bias and the row's own `known_rate` are set."""
    for end in rows.ends[this.stop : this.last]:
        if end.driven:
            i = end.body
            linear = as_vec(end.linear)
            angular = as_vec(end.angular)
            this.known_rate += dot(linear, row(state.velocity, i))
            this.known_rate += dot(angular, row(state.angular_velocity, i))
            this.bias += known_acceleration(state, end)


@kernel(inline=True)
def known_acceleration(state: State, end: Row) -> float:
    linear = dot(as_vec(end.linear), row(state.drive.acceleration, end.body))
    return linear + dot(as_vec(end.angular), row(state.drive.angular_acceleration, end.body))
