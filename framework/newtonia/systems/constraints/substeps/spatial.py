"""The sweeps for a heap of solids in space.

As in the plane, each contact's rows are packed side by side and keep their J for the slice. What
they have come to is then copied back into the table.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Record, Vec, kernel, reserve, structs
from newtonia.core.numerics.vectors import as_vec, assign, dot, extent, put, row
from newtonia.systems.constraints.laws import coulomb_friction
from newtonia.systems.constraints.motion import angular_of, linear_of, set_motion
from newtonia.systems.constraints.rows import Motion, Rows
from newtonia.systems.constraints.substeps.soft_contact import Spring, allowed_approach

# Each vector has the normal row and then the two of friction; so has each table, a row for each.
CONTACT = structs(
    a="u4",
    b="u4",
    place="i4",  # of its first row in the table
    rigid="?",
    **dict.fromkeys(("gap", "most_push", "normal_mass", "tangent_mass", "friction"), "f8"),
    **dict.fromkeys(("impulse", "work"), "f8"),  # over the slice
    weight="f8",  # of the normal row
    force="3f8",  # the impulses of one sub-step
    rate="3f8",  # when the work was last booked
    since="3f8",  # the impulses since then, less `force`
    skew="3f8",  # the rates that a unit normal impulse causes
    **dict.fromkeys(("axis", "lever_a", "lever_b", "spin_a", "spin_b"), "(3,3)f8"),
)
Contact = Any


class Heap(Record):
    table: Annotated[NDArray[Any], CONTACT] = Record.blank()
    count: int = 0


@kernel
def pack(rows: Rows, r: int, heap: Heap, most_push: float) -> None:
    """Copy the contact that begins at row r."""
    reserve(heap, "table", heap.count + 1)
    c, normal, zero = heap.table[heap.count], rows.table[r], Vec(0.0, 0.0, 0.0)
    heap.count, c.place, c.rigid = heap.count + 1, r, normal.stop - normal.start == 1
    first, last, tangent_weight = rows.ends[normal.start], rows.ends[normal.stop - 1], 0.0
    c.a, c.b = first.body, len(rows.inverse_mass) if c.rigid else last.body
    for k in range(3):
        this = rows.table[r + min(k, normal.row_count - 1)]
        a, b, there = rows.ends[this.start], rows.ends[this.stop - 1], k < normal.row_count
        put(c.axis, k, as_vec(a.linear))
        put(c.lever_a, k, as_vec(a.angular))
        put(c.spin_a, k, as_vec(a.spin))
        put(c.lever_b, k, zero if c.rigid else as_vec(b.angular))
        put(c.spin_b, k, zero if c.rigid else as_vec(b.spin))
        c.force[k], c.rate[k] = this.force if there else 0.0, this.rate
        c.skew[k] = dot(row(c.lever_a, k), row(c.spin_a, 0)) + dot(
            row(c.lever_b, k), row(c.spin_b, 0)
        )
        c.since[k] = -c.force[k]
        tangent_weight = max(tangent_weight, this.weight if k else 0.0)
    c.gap, c.most_push, c.impulse, c.work = normal.error, most_push, 0.0, 0.0
    c.weight = normal.weight
    c.friction = rows.table[r + 1].limit if normal.row_count > 1 else 0.0
    c.normal_mass = 1.0 / normal.weight if normal.weight > 1e-20 * tangent_weight else 0.0
    c.tangent_mass = 1.0 / tangent_weight if tangent_weight else 0.0


@kernel
def unpack(rows: Rows, heap: Heap) -> None:
    for c in heap.table[: heap.count]:
        normal = rows.table[c.place]
        normal.error, normal.impulse, normal.work, normal.start_rate = (
            c.gap,
            c.impulse,
            c.work,
            c.rate[0],
        )
        for k in range(normal.row_count):
            rows.table[c.place + k].force = c.force[k]
    heap.count = 0


@kernel(inline=True, fastmath={"contract"})
def rate_of(c: Contact, k: int, a: Motion, b: Motion) -> float:
    turning = dot(row(c.lever_a, k), angular_of(a)) + dot(row(c.lever_b, k), angular_of(b))
    return dot(row(c.axis, k), linear_of(a) - linear_of(b)) + turning


@kernel(inline=True, fastmath={"contract"})
def combined(vectors: Any, shares: Vec) -> Vec:
    return shares.x * row(vectors, 0) + shares.y * row(vectors, 1) + shares.z * row(vectors, 2)


@kernel(inline=True, fastmath={"contract"})
def push_apart(c: Contact, a: Motion, b: Motion, impulses: Vec) -> None:
    push = combined(c.axis, impulses)
    set_motion(
        a, linear_of(a) + a.inverse_mass * push, angular_of(a) + combined(c.spin_a, impulses)
    )
    set_motion(
        b, linear_of(b) - b.inverse_mass * push, angular_of(b) + combined(c.spin_b, impulses)
    )


@kernel(fastmath={"contract"})
def warm_start_heap(rows: Rows, heap: Heap, share: float) -> None:
    table, motion = heap.table, rows.motion
    for k in range(np.uint64(heap.count)):
        c = table[k]
        if c.force[0]:
            assign(c.since, as_vec(c.since) + share * as_vec(c.force))
            push_apart(c, motion[c.a], motion[c.b], share * as_vec(c.force))


@kernel(fastmath={"contract"})
def sweep_heap(rows: Rows, heap: Heap, yielding: Spring, rigid: Spring) -> float:
    """Gives the largest change that a contact made in its own rate."""
    table, motion, change = heap.table, rows.motion, 0.0
    for k in range(np.uint64(heap.count)):
        c = table[k]
        a, b, spring, old = (
            motion[c.a],
            motion[c.b],
            rigid if c.rigid else yielding,
            as_vec(c.force),
        )
        opening = rate_of(c, 0, a, b) + allowed_approach(spring, c.gap, c.most_push)
        normal = max(
            0.0, (spring.softness if c.gap <= 0.0 else 1.0) * (old.x - c.normal_mass * opening)
        )
        if normal == 0.0 == old.x:
            continue
        x = old.y - c.tangent_mass * (rate_of(c, 1, a, b) + c.skew[1] * (normal - old.x))
        y = old.z - c.tangent_mass * (rate_of(c, 2, a, b) + c.skew[2] * (normal - old.x))
        if x * x + y * y > (c.friction * normal) ** 2:
            needed = np.sqrt(x * x + y * y)
            share = coulomb_friction(needed, c.friction * normal) / needed
            x, y = share * x, share * y
        assign(c.force, Vec(normal, x, y))
        push_apart(c, a, b, Vec(normal, x, y) - old)
        change = max(change, extent(Vec(normal, x, y) - old) * c.weight)
    return change


@kernel(fastmath={"contract"})
def book_heap(rows: Rows, heap: Heap, h: float) -> None:
    """Add up the work since the last call, and move the gaps on by the time h."""
    table, motion = heap.table, rows.motion
    for k in range(np.uint64(heap.count)):
        c = table[k]
        a, b, impulses = motion[c.a], motion[c.b], as_vec(c.since) + as_vec(c.force)
        rates = Vec(rate_of(c, 0, a, b), rate_of(c, 1, a, b), rate_of(c, 2, a, b))
        c.work += 0.5 * dot(impulses, as_vec(c.rate) + rates)
        c.impulse, c.gap = c.impulse + impulses.x, c.gap + h * rates.x
        assign(c.rate, rates)
        assign(c.since, -as_vec(c.force))
