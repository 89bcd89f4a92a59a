"""Packed contacts against a driven body or a conveyor.

The planar sweep knows only pairs of bodies. So each such contact gets a stand-in for the surface: a
body of infinite mass, which moves as that point of the surface does.
"""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, kernel, reserve
from newtonia.core.plan.state import State
from newtonia.systems.constraints.impossible import BLOCKED
from newtonia.systems.constraints.known_motion import known_acceleration
from newtonia.systems.constraints.motion import set_motion
from newtonia.systems.constraints.rows import Row, Rows
from newtonia.systems.constraints.substeps.solver import Substeps, block_at, lane_at
from newtonia.systems.constraints.tolerances import CRUSHED


@kernel(inline=True)
def rate_of_change(rows: Rows, state: State, this: Row) -> float:
    total = 0.0
    for end in rows.ends[this.stop : this.last]:
        total += known_acceleration(state, end)
    return total


@kernel
def add_surface(sub: Substeps, state: State, r: int, place: int) -> tuple[float, float]:
    """For the contact that begins at row r, and is packed at this place. Gives its known rates."""
    rows, k = sub.rows, sub.surface_count
    normal, tangent = rows.table[r], rows.table[r + rows.table[r].row_count - 1]
    reserve(sub, "surfaces", k + 1)
    surface, sub.surface_count = sub.surfaces[k], k + 1
    surface.place, surface.opening, surface.slip = place, normal.known_rate, tangent.known_rate
    surface.opening_gain = rate_of_change(rows, state, normal)
    surface.slip_gain = rate_of_change(rows, state, tangent)
    return surface.opening, surface.slip


@kernel
def kick_surfaces(sub: Substeps, state: State, h: float) -> None:
    for k, surface in enumerate(sub.surfaces[: sub.surface_count]):
        surface.opening += h * surface.opening_gain
        surface.slip += h * surface.slip_gain
        c, lane = block_at(sub, surface.place), lane_at(surface.place)
        c.b[lane], nx, ny = len(state.ids) + 1 + k, c.nx[lane], c.ny[lane]
        x, y = ny * surface.slip - nx * surface.opening, -nx * surface.slip - ny * surface.opening
        set_motion(sub.rows.motion[c.b[lane]], Vec(x, y, 0.0), Vec(0.0, 0.0, 0.0))


@kernel
def work_of_surfaces(sub: Substeps, since: float) -> float:
    """That of the impulses since the work was last booked. The last kick was this long."""
    work = 0.0
    for surface in sub.surfaces[: sub.surface_count]:
        c, lane = block_at(sub, surface.place), lane_at(surface.place)
        normal = c.normal_since[lane] + c.normal[lane]
        tangent = c.tangent_since[lane] + c.tangent[lane]
        work -= normal * (surface.opening - since / 2 * surface.opening_gain)
        work -= tangent * (surface.slip - since / 2 * surface.slip_gain)
    return work


@kernel
def require_uncrushed(sub: Substeps, state: State) -> None:
    """A body that has sunk far into something solid, and is still being pushed further."""
    for note in sub.notes[: sub.note_count]:
        if sub.is_packed:
            c, lane = block_at(sub, note.place), lane_at(note.place)
            gap, rate = c.gap[lane], c.normal_rate[lane]
        else:
            gap, rate = sub.rows.table[note.place].error, sub.rows.table[note.place].start_rate
        if note.rigid and gap < -CRUSHED * note.length and rate < -sub.rows.noise:
            state.culprit = note.owner
            raise Fault(BLOCKED)
