"""Solving the current problem by elimination, where sweeps are slow and that is cheap.

Sweeps take thousands of passes to find how a tall tower bends, or what a heavy load does to light
bodies. The direct solver's active-set method finds it at once. Friction keeps the bound that it has
meanwhile, and twisting and rolling stay as they are. The sweeps that follow put those right.
"""

import math
from typing import Any

from newtonia.core.jit import Vec, call, kernel
from newtonia.core.jit.blocks import Lane
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import cross, dot, norm
from newtonia.core.plan.state import State
from newtonia.systems.constraints.linear_system import used_rows
from newtonia.systems.constraints.motion import angular_of, linear_of, residual, set_motion
from newtonia.systems.constraints.rows import (
    FRICTION,
    ONE_SIDED,
    Row,
    add_end,
    add_row,
    set_gradients,
)
from newtonia.systems.substeps.packing import Flat, Solid
from newtonia.systems.substeps.stepper import Substeps, active_bodies
from newtonia.systems.substeps.sweeps import OPEN
from newtonia.systems.substeps.table import Pair, next_table
from newtonia.systems.substeps.tolerances import FEWEST_FACTORISATIONS


@kernel
def eliminate_blocks(blocks: Flat | Solid, state: State, most_work: float) -> float:
    """The hook `Layout.eliminate`. Gives its work, as `Rows.work` counts it. If that is not enough
    for an answer, it changes nothing."""
    sub = blocks.sub
    rows = sub.rows
    ends = rows.end_count
    rows.work = 0.0
    use_joints(sub)
    for entry in sub.entries[: sub.entry_count]:
        list_manifold(blocks, state, entry)
    for i in active_bodies(sub):
        set_motion(sub.previous[i], linear_of(rows.motion[i]), angular_of(rows.motion[i]))
    if solve_rows(sub, state, most_work):
        r = rows.joint_rows
        for entry in sub.entries[: sub.entry_count]:
            r = take_impulses(blocks, entry, r)
    else:
        for i in active_bodies(sub):
            set_motion(rows.motion[i], linear_of(sub.previous[i]), angular_of(sub.previous[i]))
        for this in rows.table[: rows.joint_rows]:
            this.force = this.start_force
    rows.count = rows.joint_rows
    rows.end_count = ends
    for this in rows.table[: rows.count]:
        this.used = True
    return rows.work


@kernel(inline=True)
def use_joints(sub: Substeps) -> None:
    for this in sub.rows.table[: sub.rows.joint_rows]:
        is_left_out = this.offset >= OPEN / 2 or (this.kind == FRICTION and sub.is_projection)
        this.used = sub.with_joints and not is_left_out
        this.start_force = this.force
        this.fixed_bound = 0.0


@kernel(inline=True)
def solve_rows(sub: Substeps, state: State, most_work: float) -> bool:
    problem = sub.whole
    lightest = math.inf
    heaviest = 0.0
    for i in active_bodies(sub):
        lightest = min(lightest, state.mass[i] or math.inf)
        heaviest = max(heaviest, state.mass[i])
    problem.mass_ratio = lightest / heaviest if heaviest else 1.0
    problem.load = 1e5 * sub.progress.largest  # it then stops at a millionth of that
    problem.most_work = most_work
    call(problem.select, state)
    if FEWEST_FACTORISATIONS * problem.pattern.operations > most_work:
        return False
    return call(problem.solve, state) > 0.0 and beats_sweeps(sub)


@kernel(inline=True)
def beats_sweeps(sub: Substeps) -> bool:
    """Rows that contradict each other get huge forces, beside which any error looks small."""
    for r in used_rows(sub.whole):
        this = sub.rows.table[r]
        if this.kind == ONE_SIDED and this.weight > 0.0:
            error = residual(sub.rows, this)
            if not (abs(error) if this.force > this.least else -error) <= sub.progress.largest:
                return False
    return True


@kernel(inline=True)
def list_manifold(blocks: Flat | Solid, state: State, entry: Any) -> None:
    sub = blocks.sub
    table = next_table(sub.tables)
    pair = table.pairs[entry.pair]
    item = blocks.manifolds[entry.place // WIDTH]
    lane = entry.place % WIDTH
    c = Lane(item, lane)
    load = 0.0
    for k in range(entry.count):
        point = Lane(blocks.points[item.first + k], lane)
        this = add_contact_row(sub, state, pair, ONE_SIDED, c.normal, point.lever_a, point.lever_b)
        this.used = point.offset < OPEN / 2 and point.mass > 0.0
        this.offset = point.offset
        this.force = point.impulse
        this.least = point.least
        load += point.impulse
    for k in range(tangent_count(sub)):
        t = tangent_of_manifold(c.normal, k)
        this = add_contact_row(sub, state, pair, FRICTION, t, cross(c.arm_a, t), cross(c.arm_b, t))
        bound = math.sqrt(max(0.0, (c.coefficient * load) ** 2 - dot(c.twist, c.twist)))
        this.used = bound > 0.0
        this.width = tangent_count(sub) if k == 0 else 0
        this.limit = this.static = this.kinetic = bound
        this.offset = dot(t, c.known_slip)
        this.force = dot(t, c.friction)


@kernel(inline=True)
def tangent_count(sub: Substeps) -> int:
    if not sub.progress.with_friction:
        return 0
    return 1 if sub.rows.planar else 2


@kernel
def tangent_of_manifold(n: Vec, k: int) -> Vec:
    first = Vec(-n.y, n.x, 0.0) if abs(n.z) <= 0.7 else Vec(0.0, -n.z, n.y)
    first /= norm(first)
    return cross(n, first) if k else first


@kernel
def add_contact_row(
    sub: Substeps, state: State, pair: Pair, kind: int, along: Vec, lever_a: Vec, lever_b: Vec
) -> Row:
    rows = sub.rows
    this = add_row(rows, kind, 0, 0)
    add_end(rows, state, this, pair.a, 0)
    if sub.narrow.colliders.mobile[pair.b]:
        add_end(rows, state, this, pair.b, 1)
    leaves_plane = rows.leaves_plane
    set_gradients(rows, state, this, (along, lever_a), (-along, -lever_b))
    rows.leaves_plane = leaves_plane
    return this


@kernel(inline=True)
def take_impulses(blocks: Flat | Solid, entry: Any, r: int) -> int:
    """From the rows that begin at r. Gives the row after them."""
    sub = blocks.sub
    table = sub.rows.table
    item = blocks.manifolds[entry.place // WIDTH]
    lane = entry.place % WIDTH
    c = Lane(item, lane)
    for k in range(entry.count):
        Lane(blocks.points[item.first + k], lane).impulse = table[r].force
        r += 1
    force = Vec(0.0, 0.0, 0.0)
    for k in range(tangent_count(sub)):
        force += table[r].force * tangent_of_manifold(c.normal, k)
        r += 1
    if tangent_count(sub):
        c.friction = force
    return r
