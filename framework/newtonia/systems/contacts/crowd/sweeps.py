"""One pass of impulses over a pile's contacts, each in turn, as in Catto's soft step.

    Δλ = −softness · m · (u + bias) − leak · λ

An overlap acts as a stiff, heavily damped spring. A gap may just close within the sub-step.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Shape, Vec, Vectors, kernel
from newtonia.core.vectors import add_to, cross, dot, put, row
from newtonia.systems.contacts.plumbing import Growing

# Unsigned, which spares the test for a negative index in the innermost loops.
Ends = Annotated[NDArray[np.uint32], Shape("uint32", (None, 2))]


class Contacts(Growing):
    count: int = 0
    yielding: int = 0  # the contacts from here on are against walls and obstacles, and are rigid
    ends: Ends = Record.blank()  # rows; every wall is the one after the last
    normal: Vectors = Record.blank()
    arm_a: Vectors = Record.blank()
    arm_b: Vectors = Record.blank()
    start_gap: Floats = Record.blank()
    gap: Floats = Record.blank()
    most_push: Floats = Record.blank()  # the fastest that an overlap may be undone

    normal_mass: Floats = Record.blank()
    tangent_mass: Floats = Record.blank()
    skew: Floats = Record.blank()  # the slip that a unit normal impulse causes, on an outline
    friction: Floats = Record.blank()
    rolling: Floats = Record.blank()  # the most torque for each unit of normal force

    # The impulses of one sub-step, and the normal ones' sum over the slice:
    press: Floats = Record.blank()
    rub: Vectors = Record.blank()
    roll: Vectors = Record.blank()
    total: Floats = Record.blank()


class Motion(Record):
    """The bodies during a slice. The extra last row stands for the walls."""

    inverse_mass: Floats
    inverse_inertia: Floats  # one number serves a ball, or a body in the plane
    velocity: Vectors
    spin: Vectors
    moved: Vectors
    turned: Vectors


@kernel(inline=True)
def slip_at(motion: Motion, contacts: Contacts, k: int) -> Vec:
    a, b, v, w = contacts.ends[k, 0], contacts.ends[k, 1], motion.velocity, motion.spin
    turning = cross(row(w, a), row(contacts.arm_a, k)) - cross(row(w, b), row(contacts.arm_b, k))
    return row(v, a) - row(v, b) + turning


@kernel(inline=True)
def apply(motion: Motion, contacts: Contacts, k: int, impulse: Vec) -> None:
    a, b, v, w = contacts.ends[k, 0], contacts.ends[k, 1], motion.velocity, motion.spin
    add_to(v, a, impulse * motion.inverse_mass[a])
    add_to(v, b, impulse * -motion.inverse_mass[b])
    add_to(w, a, cross(row(contacts.arm_a, k), impulse) * motion.inverse_inertia[a])
    add_to(w, b, cross(row(contacts.arm_b, k), impulse) * -motion.inverse_inertia[b])


@kernel(inline=True)
def apply_torque(motion: Motion, contacts: Contacts, k: int, impulse: Vec) -> None:
    a, b = contacts.ends[k, 0], contacts.ends[k, 1]
    add_to(motion.spin, a, impulse * motion.inverse_inertia[a])
    add_to(motion.spin, b, impulse * -motion.inverse_inertia[b])


@kernel(inline=True)
def within(v: Vec, most: float) -> Vec:
    size = math.sqrt(dot(v, v))
    return v * (most / size if size > most else 1.0)


@kernel
def sweep(
    motion: Motion,
    contacts: Contacts,
    start: int,
    stop: int,
    h: float,
    rate: float,
    softness: float,
) -> None:
    """An overlap is undone at `rate` times its depth. A softness of 1 is rigid."""
    for k in range(np.uint64(start), np.uint64(stop)):
        n, slip, gap = row(contacts.normal, k), slip_at(motion, contacts, k), contacts.gap[k]
        closing, old = dot(slip, n), contacts.press[k]
        bias = gap * (1.0 / h) if gap > 0.0 else max(rate * gap, -contacts.most_push[k])
        share = 1.0 if gap > 0.0 else softness
        new = max(0.0, share * (old - contacts.normal_mass[k] * (closing + bias)))
        contacts.press[k], press = new, new - old

        slip += Vec(-n.y, n.x, 0.0) * (contacts.skew[k] * press) - closing * n
        before = row(contacts.rub, k)
        rub = within(before - contacts.tangent_mass[k] * slip, contacts.friction[k] * new)
        put(contacts.rub, k, rub)
        apply(motion, contacts, k, press * n + rub - before)


@kernel
def sweep_rolling(motion: Motion, contacts: Contacts) -> None:
    for k in range(contacts.count):
        a, b, n = contacts.ends[k, 0], contacts.ends[k, 1], row(contacts.normal, k)
        give = motion.inverse_inertia[a] + motion.inverse_inertia[b]
        if give > 0.0:
            spin, before = row(motion.spin, a) - row(motion.spin, b), row(contacts.roll, k)
            most = contacts.rolling[k] * contacts.press[k]
            roll = within(before - (spin - dot(spin, n) * n) / give, most)
            put(contacts.roll, k, roll)
            apply_torque(motion, contacts, k, roll - before)


@kernel
def update_gaps(motion: Motion, contacts: Contacts) -> None:
    """To first order in the moves so far. Only outlines change a gap by turning, and about z."""
    moved, turned = motion.moved, motion.turned
    for k in range(np.uint64(contacts.count)):
        a, b, n = contacts.ends[k, 0], contacts.ends[k, 1], row(contacts.normal, k)
        swing = turned[a, 2] * cross(row(contacts.arm_a, k), n).z
        swing -= turned[b, 2] * cross(row(contacts.arm_b, k), n).z
        contacts.gap[k] = contacts.start_gap[k] + dot(row(moved, a) - row(moved, b), n) + swing
        contacts.total[k] += contacts.press[k]
