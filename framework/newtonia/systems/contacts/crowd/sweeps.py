"""One pass of impulses over a pile's contacts, each in turn, as in Catto's soft step.

    λ′ = softness · (λ − m (u + bias))

An overlap acts as a stiff, heavily damped spring. A gap may just close within the sub-step.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Shape, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, cross, dot, row

# A contact's numbers lie side by side in memory, since every pass reads them all.
NUMBERS = (
    *("nx", "ny", "nz"),  # the normal, from b towards a
    *("reach_a", "reach_b"),  # each arm along the normal
    *("lever_a", "lever_b"),  # and its moment about z, which only an outline has
    *("normal_mass", "tangent_mass", "friction"),
    "skew",  # the slip that a unit normal impulse causes, on an outline
    "most_push",  # the fastest that an overlap may be undone
    *("start_gap", "gap"),
    *("press", "rub_x", "rub_y", "rub_z"),  # the impulses of one sub-step
    "total",  # the sum of the normal ones over the slice
)
# The rows a and b are unsigned, which spares the test for a negative index.
CONTACT: Any = np.dtype((np.record, [("a", "u4"), ("b", "u4"), *((n, "f8") for n in NUMBERS)]))
Contact = Any


class Contacts(Record):
    count: int = 0
    yielding: int = 0  # those from here on are against walls and obstacles, and are rigid
    flat: bool = False  # all motion is in the x-y plane
    rows: Annotated[NDArray[Any], Shape(CONTACT, (None,))] = Record.blank()
    rolling: Floats = Record.blank()  # the most torque for each unit of normal force
    roll: Vectors = Record.blank()


class Motion(Record):
    """The bodies during a slice. The extra last row stands for the walls."""

    inverse_mass: Floats
    inverse_inertia: Floats  # one number serves a ball, or a body in the plane
    velocity: Vectors
    spin: Vectors
    moved: Vectors = Record.blank()
    turned: Vectors = Record.blank()


@kernel(inline=True)
def normal_of(c: Contact) -> Vec:
    return Vec(c.nx, c.ny, c.nz)


@kernel(inline=True)
def rub_of(c: Contact) -> Vec:
    return Vec(c.rub_x, c.rub_y, c.rub_z)


@kernel(inline=True)
def swing_of(c: Contact, turned: Vectors) -> float:
    """How far these turns of its two bodies open the gap."""
    return float(c.lever_a * turned[c.a, 2] - c.lever_b * turned[c.b, 2])


@kernel(inline=True)
def rates_at(motion: Motion, c: Contact) -> tuple[float, Vec]:
    """How fast the gap opens, and the velocity of slip."""
    n, spin_a, spin_b = normal_of(c), row(motion.spin, c.a), row(motion.spin, c.b)
    relative = row(motion.velocity, c.a) - row(motion.velocity, c.b)
    slip = relative - dot(relative, n) * n + cross(c.reach_a * spin_a - c.reach_b * spin_b, n)
    return dot(relative, n) + c.lever_a * spin_a.z - c.lever_b * spin_b.z, slip


@kernel(inline=True)
def apply(motion: Motion, c: Contact, press: float, rub: Vec) -> None:
    a, b, impulse, twist = c.a, c.b, press * normal_of(c) + rub, cross(normal_of(c), rub)
    twist_a = c.reach_a * twist + Vec(0.0, 0.0, c.lever_a * press)
    twist_b = c.reach_b * twist + Vec(0.0, 0.0, c.lever_b * press)
    add_to(motion.velocity, a, impulse * motion.inverse_mass[a])
    add_to(motion.velocity, b, impulse * -motion.inverse_mass[b])
    add_to(motion.spin, a, twist_a * motion.inverse_inertia[a])
    add_to(motion.spin, b, twist_b * -motion.inverse_inertia[b])


@kernel(inline=True)
def apply_torque(motion: Motion, c: Contact, impulse: Vec) -> None:
    add_to(motion.spin, c.a, impulse * motion.inverse_inertia[c.a])
    add_to(motion.spin, c.b, impulse * -motion.inverse_inertia[c.b])


@kernel(inline=True)
def within(v: Vec, most: float) -> Vec:
    return v * min(1.0, most / (math.sqrt(dot(v, v)) + 1e-300))


@kernel(inline=True, fastmath={"contract"})
def press_harder(c: Contact, opening: float, per_h: float, rate: float, softness: float) -> float:
    """Correct the normal impulse, and give the change. It has no branch to guess wrongly."""
    bias = max(c.gap, 0.0) * per_h + max(rate * min(c.gap, 0.0), -c.most_push)
    share, old = max(softness, math.copysign(1.0, c.gap - 1e-300)), c.press
    c.press = max(0.0, share * (old - c.normal_mass * (opening + bias)))
    c.total += c.press / 2  # a sub-step has two passes
    return float(c.press - old)


@kernel
def sweep(
    motion: Motion,
    contacts: Contacts,
    part: tuple[int, int],
    h: float,
    rate: float,
    softness: float,
) -> None:
    """An overlap is undone at `rate` times its depth. A softness of 1 is rigid."""
    if contacts.flat:
        sweep_in_plane(motion, contacts, part, 1.0 / h, rate, softness)
        return
    for c in contacts.rows[part[0] : part[1]]:
        opening, slip = rates_at(motion, c)
        press, before = press_harder(c, opening, 1.0 / h, rate, softness), rub_of(c)
        slip += Vec(-c.ny, c.nx, 0.0) * (c.skew * press)
        rub = within(before - c.tangent_mass * slip, c.friction * c.press)
        c.rub_x, c.rub_y, c.rub_z = rub.x, rub.y, rub.z
        apply(motion, c, press, rub - before)


@kernel(fastmath={"contract"})
def sweep_in_plane(
    motion: Motion,
    contacts: Contacts,
    part: tuple[int, int],
    per_h: float,
    rate: float,
    softness: float,
) -> None:
    """The same with the zeros left out, which is where a pile spends most of its time."""
    v, w, rows = motion.velocity, motion.spin, contacts.rows
    inverse_mass, inverse_inertia = motion.inverse_mass, motion.inverse_inertia
    for k in range(np.uint64(part[0]), np.uint64(part[1])):
        c = rows[k]
        a, b, nx, ny = c.a, c.b, c.nx, c.ny
        ux, uy, spin_a, spin_b = v[a, 0] - v[b, 0], v[a, 1] - v[b, 1], w[a, 2], w[b, 2]
        opening = c.lever_a * spin_a - c.lever_b * spin_b + nx * ux + ny * uy
        press = press_harder(c, opening, per_h, rate, softness)
        slip = nx * uy - ny * ux + c.reach_a * spin_a - c.reach_b * spin_b
        before, most = nx * c.rub_y - ny * c.rub_x, c.friction * c.press
        rub = min(most, max(-most, before - c.tangent_mass * (slip + c.skew * press)))
        c.rub_x, c.rub_y, rub = -ny * rub, nx * rub, rub - before
        x, y = nx * press - ny * rub, ny * press + nx * rub
        v[a, 0] += inverse_mass[a] * x
        v[a, 1] += inverse_mass[a] * y
        v[b, 0] -= inverse_mass[b] * x
        v[b, 1] -= inverse_mass[b] * y
        w[a, 2] = spin_a + inverse_inertia[a] * (c.lever_a * press + c.reach_a * rub)
        w[b, 2] = spin_b - inverse_inertia[b] * (c.lever_b * press + c.reach_b * rub)


@kernel
def sweep_rolling(motion: Motion, contacts: Contacts) -> None:
    for k in range(contacts.count):
        c = contacts.rows[k]
        n, give = normal_of(c), motion.inverse_inertia[c.a] + motion.inverse_inertia[c.b]
        if give > 0.0:
            spin, before = row(motion.spin, c.a) - row(motion.spin, c.b), row(contacts.roll, k)
            roll = within(before - (spin - dot(spin, n) * n) / give, contacts.rolling[k] * c.press)
            add_to(contacts.roll, k, roll - before)
            apply_torque(motion, c, roll - before)


@kernel
def update_gaps(motion: Motion, contacts: Contacts) -> None:
    """To first order in the moves so far."""
    moved, turned, rows = motion.moved, motion.turned, contacts.rows
    for k in range(np.uint64(contacts.count)):
        c = rows[k]
        swing = swing_of(c, turned)
        c.gap = c.start_gap + dot(row(moved, c.a) - row(moved, c.b), normal_of(c)) + swing
