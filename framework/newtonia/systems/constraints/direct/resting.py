"""Which one-sided rows are at rest, and so may bear a steady force."""

import math

from newtonia.core.base.tolerances import ALIKE, TINY
from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import as_vec, dot
from newtonia.systems.constraints.motion import residual
from newtonia.systems.constraints.rows import ONE_SIDED, Row, Rows
from newtonia.systems.constraints.tolerances import (
    LOWEST_BOUNCE,
    LOWEST_ELASTIC_BOUNCE,
    REDUNDANT_PIVOT,
)


@kernel(inline=True)
def is_resting(rows: Rows, this: Row, factor: float) -> bool:
    return is_too_slow(rows, this, this.rate, factor) and not leaves_hollow(rows, this, factor)


@kernel(inline=True)
def is_too_slow(rows: Rows, this: Row, rate: float, factor: float) -> bool:
    """Whether it touches, and a rebound at this rate would be too low to follow."""
    if this.error > this.tolerance:
        return False
    height = this.tolerance * (factor if this.restitution < 1.0 or this.row_count > 1 else 1.0)
    pull = -residual(rows, this)
    return bool(rate <= rows.noise or comes_to_rest(rate, pull, height, this.restitution))


@kernel
def leaves_hollow(rows: Rows, this: Row, factor: float) -> bool:
    """A body that slides through a shallow hollow leaves one face slowly, but held to both it would
    stop dead. So what counts is its speed along the other face: the rate over the angle's sine."""
    if this.rate > rows.noise:
        for other in rows.table[: rows.count]:
            if other.kind != ONE_SIDED or other.rate >= this.rate - rows.noise:
                continue
            if other.used or is_too_slow(rows, other, other.rate, factor):
                together = coupling(rows, this, other)
                cosine = together / math.sqrt(max(this.weight * other.weight, TINY))
                if cosine > ALIKE and 1.0 - cosine**2 > REDUNDANT_PIVOT / 2:
                    apart = this.rate - other.rate * together / other.weight
                    if not is_too_slow(rows, this, apart / math.sqrt(1.0 - cosine**2), factor):
                        return True
    return False


@kernel(inline=True)
def coupling(rows: Rows, this: Row, other: Row) -> float:
    """J M⁻¹ Jᵀ between two rows."""
    total = 0.0
    for p in rows.ends[this.start : this.stop]:
        for q in rows.ends[other.start : other.stop]:
            if p.body == q.body:
                total += p.inverse_mass * dot(as_vec(p.linear), as_vec(q.linear))
                total += dot(as_vec(p.angular), as_vec(q.spin))
    return total


@kernel(inline=True)
def comes_to_rest(rate: float, pull: float, tolerance: float, restitution: float) -> bool:
    """Whether touching bodies that part at this rate, and are pulled together, stay so."""
    lowest = LOWEST_ELASTIC_BOUNCE if restitution == 1.0 else LOWEST_BOUNCE
    return pull > 0.0 and rate * rate <= 2.0 * pull * lowest * tolerance
