"""The sweeps for contacts in the x-y plane, which is where a pile spends most of its time.

Each contact's two rows are packed with the zeros left out, and keep their J for the slice. A block
holds several contacts of one colour, which are swept at once.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, kernel, structs
from newtonia.core.jit.lanes import (
    INDICES,
    NUMBERS,
    Block,
    Four,
    Lanes,
    every,
    gather,
    larger,
    scatter,
    smaller,
    where_positive,
)
from newtonia.systems.constraints.substeps.soft_contact import Spring

FIELDS = (
    *("nx", "ny"),  # the normal row's J for a's velocity; the tangent is a quarter turn on
    *("lever_a", "lever_b", "reach_a", "reach_b"),  # J for each spin: normal, then tangent
    *("friction", "most_push", "gap"),
    *("normal", "tangent"),  # the impulses of one sub-step
    *("normal_rate", "tangent_rate"),  # when the work was last booked
    *("turn_a", "turn_b"),  # the inverse moments of inertia
    # `complete_planar` finds the rest.
    *("normal_mass", "tangent_mass"),
    *("normal_since", "tangent_since"),  # the impulses since the work was booked, less the present
    *("impulse", "work"),  # over the slice
)
CONTACTS = structs(a=INDICES, b=INDICES, **dict.fromkeys(FIELDS, NUMBERS))
Contacts = Any
Velocities = Any  # a table whose items begin with x, y, about_z and inverse_mass


class Packed(Record):
    """The contacts between two bodies come first, and then the rigid ones."""

    table: Annotated[NDArray[Any], CONTACTS] = Record.blank()
    yielding: int = 0
    count: int = 0


@kernel(inline=True)
def clear_block(contacts: Contacts, nobody: int) -> None:
    """A lane that stays empty has no mass, and so pushes nothing."""
    c, zero = Block(contacts), every(0.0)
    c.nx = c.ny = c.lever_a = c.lever_b = c.reach_a = c.reach_b = c.turn_a = c.turn_b = zero
    c.friction = c.most_push = c.gap = c.normal = c.tangent = zero
    c.normal_rate = c.tangent_rate = zero
    for lane in range(len(contacts.a)):
        contacts.a[lane] = contacts.b[lane] = nobody


@kernel(inline=True, fastmath={"contract"})
def rates_of(c: Block, a: Four, b: Four) -> tuple[Lanes, Lanes]:
    """How fast the gap opens, and how fast the surfaces slip."""
    x, y = a[0] - b[0], a[1] - b[1]
    opening = c.lever_a * a[2] + c.lever_b * b[2] + c.nx * x + c.ny * y
    return opening, c.reach_a * a[2] + c.reach_b * b[2] + c.nx * y - c.ny * x


@kernel(inline=True, fastmath={"contract"})
def push_apart(
    bodies: Velocities, contacts: Contacts, a: Four, b: Four, normal: Lanes, tangent: Lanes
) -> None:
    c = Block(contacts)
    x, y = c.nx * normal - c.ny * tangent, c.ny * normal + c.nx * tangent
    spin_a = a[2] + c.turn_a * (c.lever_a * normal + c.reach_a * tangent)
    spin_b = b[2] + c.turn_b * (c.lever_b * normal + c.reach_b * tangent)
    scatter(bodies, contacts.a, (a[0] + a[3] * x, a[1] + a[3] * y, spin_a, a[3]))
    scatter(bodies, contacts.b, (b[0] - b[3] * x, b[1] - b[3] * y, spin_b, b[3]))


@kernel(fastmath={"contract"})
def complete_planar(bodies: Velocities, packed: Packed) -> None:
    """Find the effective masses, open the accounts, and apply the impulses to these bodies."""
    table = packed.table
    for k in range(np.uint64(packed.count)):
        contacts = table[k]
        c, a, b = Block(contacts), gather(bodies, contacts.a), gather(bodies, contacts.b)
        normal = a[3] + b[3] + c.turn_a * c.lever_a * c.lever_a + c.turn_b * c.lever_b * c.lever_b
        tangent = a[3] + b[3] + c.turn_a * c.reach_a * c.reach_a + c.turn_b * c.reach_b * c.reach_b
        acts = normal - 1e-20 * tangent
        c.normal_mass = where_positive(acts, 1.0 / where_positive(acts, normal, 1.0), 0.0)
        c.tangent_mass = where_positive(tangent, 1.0 / where_positive(tangent, tangent, 1.0), 0.0)
        c.normal_since, c.tangent_since = -c.normal, -c.tangent
        c.impulse = c.work = every(0.0)
        push_apart(bodies, contacts, a, b, c.normal, c.tangent)


@kernel(fastmath={"contract"})
def apply_planar(bodies: Velocities, packed: Packed) -> None:
    for contacts in packed.table[: packed.count]:
        c, a, b = Block(contacts), gather(bodies, contacts.a), gather(bodies, contacts.b)
        push_apart(bodies, contacts, a, b, c.normal, c.tangent)


@kernel(inline=True, fastmath={"contract"})
def book(c: Block, a: Four, b: Four, h: float) -> None:
    """Add up the work since the last call, and move the gaps on by the time h."""
    opening, slip = rates_of(c, a, b)
    normal, tangent = c.normal_since + c.normal, c.tangent_since + c.tangent
    c.work += 0.5 * (normal * (c.normal_rate + opening) + tangent * (c.tangent_rate + slip))
    c.impulse += normal
    c.gap += h * opening
    c.normal_rate, c.tangent_rate = opening, slip
    c.normal_since, c.tangent_since = -c.normal, -c.tangent


@kernel(fastmath={"contract"})
def book_planar(bodies: Velocities, packed: Packed) -> None:
    for contacts in packed.table[: packed.count]:
        book(Block(contacts), gather(bodies, contacts.a), gather(bodies, contacts.b), 0.0)


@kernel(fastmath={"contract"})
def sweep_planar(
    bodies: Velocities,
    packed: Packed,
    springs: tuple[Spring, Spring],
    drift: tuple[Velocities, float],
    share: float,
) -> None:
    """So that the table is read only once, this first catches up on what has happened since the
    last sweep: any drift, at those velocities and for that time, and then a kick with this share of
    the impulses."""
    table, yielding, (drifted, h) = packed.table, np.uint64(packed.yielding), drift
    for k in range(np.uint64(packed.count)):
        contacts, spring = table[k], springs[0] if k < yielding else springs[1]
        c = Block(contacts)
        if h:
            book(c, gather(drifted, contacts.a), gather(drifted, contacts.b), h)
        if share:
            c.normal_since += share * c.normal
            c.tangent_since += share * c.tangent
        a, b = gather(bodies, contacts.a), gather(bodies, contacts.b)
        opening, slip = rates_of(c, a, b)
        opening += where_positive(
            c.gap, c.gap * spring.per_h, larger(spring.rate * c.gap, -c.most_push)
        )
        softness = where_positive(c.gap, 1.0, spring.softness)
        normal = larger(softness * (c.normal - c.normal_mass * opening), 0.0)
        skew = c.turn_a * c.lever_a * c.reach_a + c.turn_b * c.lever_b * c.reach_b
        slip += skew * (normal - c.normal)
        bound = c.friction * normal
        tangent = smaller(larger(c.tangent - c.tangent_mass * slip, -bound), bound)
        changes, c.normal, c.tangent = (normal - c.normal, tangent - c.tangent), normal, tangent
        push_apart(bodies, contacts, a, b, changes[0], changes[1])
