"""Projected Gauss–Seidel: each row in turn takes the λ that would make its own w zero,

    λ′ = λ − w / (J M⁻¹ Jᵀ),

and is then put back within its bounds. Repeated, this slowly approaches the answer.
"""

import math

from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import kernel
from newtonia.systems.constraints.motion import residual, set_force
from newtonia.systems.constraints.rows import (
    ACTIVE,
    AT_BOUND,
    EQUALITY,
    ONE_SIDED,
    SLIDING,
    Row,
    Rows,
)
from newtonia.systems.constraints.sparse import LEFT_OUT, Indices
from newtonia.systems.constraints.tolerances import WORK_TO_SWEEP
from newtonia.systems.laws.collision import normal_push
from newtonia.systems.laws.friction import coulomb_friction


@kernel(inline=True)
def bound_of(rows: Rows, friction: Row) -> float:
    """μ λₙ"""
    scale = rows.table[friction.normal].force if friction.normal >= 0 else 1.0
    if bears_on_equalities(rows, friction):
        scale = resultant(rows, friction.normal)
    return float(friction.fixed_bound or friction.limit * scale)


@kernel(inline=True)
def bears_on_equalities(rows: Rows, friction: Row) -> bool:
    is_joint = 0 <= friction.normal < rows.joint_rows
    return bool(is_joint and rows.table[friction.normal].kind == EQUALITY)


@kernel(inline=True)
def bears_on_one_row(rows: Rows, friction: Row) -> bool:
    """Then its bound is linear in that row's λ."""
    return bool(friction.normal >= 0 and not bears_on_equalities(rows, friction))


@kernel
def resultant(rows: Rows, first: int) -> float:
    """Never quite zero, so that friction is ready for a load that starts from nothing."""
    size = TINY
    for this in rows.table[first : first + rows.table[first].row_count]:
        size = math.hypot(size, this.force if this.kind == EQUALITY else 0.0)
    return size


@kernel
def sweep(rows: Rows, order: Indices, share: float) -> float:
    """Move each of these rows by this share of what it needs. Gives the largest need, as a w."""
    change = 0.0
    for r in order:
        this = rows.table[r]
        if this.weight == 0.0:
            continue
        if this.kind == ONE_SIDED or (this.kind == EQUALITY and this.least_pivot != LEFT_OUT):
            wanted = this.force - share * residual(rows, this) / (this.weight + this.compliance)
            if this.kind == ONE_SIDED:
                this.mode = ACTIVE if wanted > this.least else AT_BOUND
                wanted = normal_push(wanted, this.least)
            change = max(change, abs(wanted - this.force) * this.weight)
            set_force(rows, this, wanted)
        elif this.width:
            change = max(change, sweep_friction(rows, r, share))
    rows.work += WORK_TO_SWEEP * len(order)
    return change / share


@kernel(inline=True)
def sweep_friction(rows: Rows, r: int, share: float) -> float:
    """Two rows share one bound and one weight, so that friction is alike in every direction."""
    first = rows.table[r]
    second = rows.table[r + rows.table[r].width - 1]
    both = first.width == 2
    bound = bound_of(rows, first)
    weight = max(first.weight, second.weight)
    x = bound * first.heading
    y = bound * second.heading
    if first.mode != SLIDING:
        x = first.force - first.centre - share * residual(rows, first) / weight
        y = second.force - share * residual(rows, second) / weight if both else 0.0
        needed = math.sqrt(x * x + y * y)
        allowed = coulomb_friction(needed, bound)
        first.mode = AT_BOUND if allowed < needed else ACTIVE
        if allowed < needed:
            second.heading = y / needed
            first.heading = x / needed
            x = allowed * (x / needed)
            y = allowed * (y / needed)
    x += first.centre
    change = abs(x - first.force)
    set_force(rows, first, x)
    if both:
        change += abs(y - second.force)
        set_force(rows, second, y)
    return float(change * weight)
