"""The sweeps for contacts in the x-y plane, which is where a pile spends most of its time.

Each contact's two rows are packed side by side, with the zeros left out.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, kernel, structs
from newtonia.systems.constraints.laws import coulomb_friction
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.constraints.substeps.soft_contact import Spring, allowed_approach

NUMBERS = (
    *("nx", "ny"),  # the normal row's J for a's velocity; the tangent is a quarter turn on
    *("lever_a", "lever_b", "reach_a", "reach_b"),  # J for each spin: normal, then tangent
    *("normal_mass", "tangent_mass", "friction", "most_push", "gap"),
    "skew",  # the slip that a unit normal impulse causes
    *("normal", "tangent"),  # the impulses of one sub-step
    *("normal_rate", "tangent_rate"),  # when the work was last booked
    *("normal_since", "tangent_since"),  # the impulses since then, less the two above
    *("impulse", "work"),  # over the slice
)
CONTACT = structs(a="u4", b="u4", **dict.fromkeys(NUMBERS, "f8"))
Contact = Any


class Packed(Record):
    table: Annotated[NDArray[Any], CONTACT] = Record.blank()
    count: int = 0


@kernel(inline=True)
def pack(rows: Rows, r: int, c: Contact, most_push: float) -> None:
    """Copy the contact that begins at row r."""
    normal = rows.table[r]
    tangent, both = rows.table[r + normal.row_count - 1], normal.stop - normal.start == 2
    a, b = rows.ends[normal.start], rows.ends[normal.stop - 1]
    along_a, along_b = rows.ends[tangent.start], rows.ends[tangent.stop - 1]
    c.a, c.b = a.body, b.body if both else len(rows.inverse_mass)
    c.nx, c.ny, c.gap, c.most_push = a.linear[0], a.linear[1], normal.error, most_push
    c.lever_a, c.lever_b = a.angular[2], b.angular[2] if both else 0.0
    c.reach_a, c.reach_b = along_a.angular[2], along_b.angular[2] if both else 0.0
    c.skew = a.spin[2] * c.reach_a + b.spin[2] * c.reach_b
    c.normal_mass = 1.0 / normal.weight if normal.weight > 1e-20 * tangent.weight else 0.0
    c.tangent_mass = 1.0 / tangent.weight if tangent.weight else 0.0
    c.friction, c.tangent = (tangent.limit, tangent.force) if normal.row_count == 2 else (0.0, 0.0)
    c.normal, c.normal_rate, c.tangent_rate = normal.force, normal.rate, tangent.rate
    c.normal_since, c.tangent_since, c.impulse, c.work = -c.normal, -c.tangent, 0.0, 0.0


@kernel(inline=True, fastmath={"contract"})
def rates_of(c: Contact, a: Any, b: Any) -> tuple[float, float]:
    """How fast the gap opens, and how fast the surfaces slip."""
    x, y = a.x - b.x, a.y - b.y
    opening = c.lever_a * a.about_z + c.lever_b * b.about_z + c.nx * x + c.ny * y
    return opening, c.reach_a * a.about_z + c.reach_b * b.about_z + c.nx * y - c.ny * x


@kernel(inline=True, fastmath={"contract"})
def push_apart(c: Contact, a: Any, b: Any, normal: float, tangent: float) -> None:
    x, y = c.nx * normal - c.ny * tangent, c.ny * normal + c.nx * tangent
    a.x += a.inverse_mass * x
    a.y += a.inverse_mass * y
    a.about_z += a.inverse_moment * (c.lever_a * normal + c.reach_a * tangent)
    b.x -= b.inverse_mass * x
    b.y -= b.inverse_mass * y
    b.about_z += b.inverse_moment * (c.lever_b * normal + c.reach_b * tangent)


@kernel(fastmath={"contract"})
def warm_start_planar(rows: Rows, packed: Packed, share: float) -> None:
    table, motion = packed.table, rows.motion
    for k in range(np.uint64(packed.count)):
        c = table[k]
        c.normal_since += share * c.normal
        c.tangent_since += share * c.tangent
        push_apart(c, motion[c.a], motion[c.b], share * c.normal, share * c.tangent)


@kernel(fastmath={"contract"})
def sweep_planar(rows: Rows, packed: Packed, spring: Spring) -> None:
    """It has no branch to guess wrongly."""
    table, motion = packed.table, rows.motion
    for k in range(np.uint64(packed.count)):
        c = table[k]
        a, b = motion[c.a], motion[c.b]
        opening, slip = rates_of(c, a, b)
        opening += allowed_approach(spring, c.gap, c.most_push)
        softness = max(spring.softness, math.copysign(1.0, c.gap - 1e-300))
        normal = max(0.0, softness * (c.normal - c.normal_mass * opening))
        slip += c.skew * (normal - c.normal)
        tangent = coulomb_friction(c.tangent - c.tangent_mass * slip, c.friction * normal)
        normal, tangent, c.normal, c.tangent = (
            normal - c.normal,
            tangent - c.tangent,
            normal,
            tangent,
        )
        push_apart(c, a, b, normal, tangent)


@kernel(fastmath={"contract"})
def book_planar(rows: Rows, packed: Packed, h: float) -> None:
    """Add up the work since the last call, and move the gaps on by the time h."""
    table, motion = packed.table, rows.motion
    for k in range(np.uint64(packed.count)):
        c = table[k]
        opening, slip = rates_of(c, motion[c.a], motion[c.b])
        normal, tangent = c.normal_since + c.normal, c.tangent_since + c.tangent
        c.work += 0.5 * (normal * (c.normal_rate + opening) + tangent * (c.tangent_rate + slip))
        c.impulse += normal
        c.gap += h * opening
        c.normal_rate, c.tangent_rate = opening, slip
        c.normal_since, c.tangent_since = -c.normal, -c.tangent
