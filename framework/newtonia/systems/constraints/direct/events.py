"""How long a trial step may last: a forecast before it, and an inspection after.

The forecast is conservative advancement: the time in which a gap would close if its acceleration
stayed as it is. A step that goes too far is cut back by Newton's method.
"""

import math

from newtonia.core.base.tolerances import LAST_DIGITS, MOST_SWING
from newtonia.core.jit import kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import norm
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.forces import has_just_begun, slip_of
from newtonia.systems.constraints.direct.solver import Direct
from newtonia.systems.constraints.gauss_seidel import bound_of
from newtonia.systems.constraints.linear_system import used_rows
from newtonia.systems.constraints.motion import angular_of, residual
from newtonia.systems.constraints.rows import FRICTION, ONE_SIDED, SLIDING, Row, Rows
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.tolerances import (
    FAINT_SLIP,
    MOST_RATE_DRIFT,
    SAFE_SHARE,
    SLIP,
    TURNING_SLIP,
    VEERING,
)


@kernel
def forecast(direct: Direct, state: State, span: float) -> float:
    """The time to the next event, just after `choose`."""
    rows = direct.rows
    direct.culprit = -1
    span = min(span, direct.horizon)
    for r in range(rows.count):
        this = rows.table[r]
        time = math.inf
        this.start_error = this.error
        this.start_rate = this.rate
        if this.kind == ONE_SIDED and this.force <= 0.0:
            time = time_to_touch(rows, this)
        elif this.width and this.used and this.mode == SLIDING and bound_of(rows, this) > 0.0:
            time = time_to_stop(rows, r)
        if this.kind != FRICTION and (direct.controlled or r >= rows.joint_rows):
            time = min(time, time_to_turn(rows, state, this, r < rows.joint_rows))
        if time < span:
            span = time
            direct.culprit = r
    return span


@kernel(inline=True)
def time_to_touch(rows: Rows, this: Row) -> float:
    room = this.error
    acceleration = residual(rows, this)
    if this.error <= this.tolerance:
        room = max(room, 0.0) + (0.0 if this.rate > rows.noise else this.tolerance / 2)
    elif this.rate < 0.0:  # leave out the curve of the surface, so as never to go too far
        acceleration -= this.curving
    return time_to_close(room, this.rate, acceleration)


@kernel(inline=True)
def slip_changes(rows: Rows, r: int) -> tuple[float, float]:
    """How fast a slip is braked, and how fast it gains sideways."""
    this = rows.table[r]
    if this.width == 1:
        return this.heading * residual(rows, this), 0.0
    x = this.heading
    y = rows.table[r + 1].heading
    u = residual(rows, this)
    v = residual(rows, rows.table[r + 1])
    return x * u + y * v, x * v - y * u


@kernel(inline=True)
def time_to_stop(rows: Rows, r: int) -> float:
    braking, sideways = slip_changes(rows, r)
    u, v = slip_of(rows, r)
    slip = math.hypot(u, v)
    # A slip that turns does so ever faster as it stops, so close in on that from the safe side.
    if abs(sideways) > TURNING_SLIP * abs(braking) and slip > FAINT_SLIP * rows.noise:
        return SAFE_SHARE * slip / math.hypot(braking, sideways)
    return slip / braking if braking > 0.0 else math.inf


@kernel(inline=True)
def time_to_turn(rows: Rows, state: State, this: Row, is_link: bool) -> float:
    """Beyond this a link has swung far, or some other corner of a shape may have come round."""
    time = math.inf
    if is_link and this.used and this.passing > 0.0:
        time = MOST_SWING * this.radius / this.passing
    for end in rows.ends[this.start : this.last]:
        if end.most_turn < math.inf:
            omega = spin_of(state, end.body)
            alpha = angular_of(rows.motion[end.body])
            time = min(time, time_to_close(end.most_turn, -norm(omega), -norm(alpha)))
    return time


@kernel
def before_overshoot(direct: Direct, span: float) -> float:
    """After a trial step: `span` if no gap closed during it, and else a shorter time."""
    rows = direct.rows
    shorter = span
    for r in range(rows.count):
        this = rows.table[r]
        time = span
        if this.kind != ONE_SIDED or this.used:
            continue
        start = this.start_error
        rate = this.start_rate
        floor = min(start, 0.0) - this.tolerance
        if this.error < floor:
            target = floor + this.tolerance * (0.25 if start <= this.tolerance else 1.0)
            time = step_back(span, target - this.error, -this.rate)
        elif rate < -rows.noise and this.rate > 0.0:  # it may have dipped in and out: try a cubic
            s = rate / (rate - this.rate)
            ends = start + s * s * (3.0 - 2.0 * s) * (this.error - start)
            if ends + span * s * (1.0 - s) * ((1.0 - s) * rate - s * this.rate) < floor:
                time = span * min(max(s, 0.1), 0.9)
        if time < shorter:
            shorter = time
            direct.culprit = r
    return shorter


@kernel(inline=True)
def missed_spike(direct: Direct, state: State) -> bool:
    """A contact can race round a rim between two evaluations of its force. Removing that drift
    would be an impact that nothing books."""
    rows = direct.rows
    missed = False
    for r in used_rows(direct.problem):
        this = rows.table[r]
        if this.kind == ONE_SIDED and this.least_pivot != LEFT_OUT:
            missed |= abs(this.rate) > MOST_RATE_DRIFT * rows.noise + this.tolerance / state.dt
    return bool(missed and direct.controlled)


@kernel(inline=True)
def step_back(span: float, overshoot: float, speed: float) -> float:
    """Newton's method, from the far side."""
    if speed * span * 0.9 <= overshoot:
        return span / 2
    return min(span - overshoot / speed, span * (1.0 - LAST_DIGITS))


@kernel(inline=True)
def reversed_slip(rows: Rows, r: int) -> float:
    """The slip in the direction that friction had as the trial step began."""
    u, v = slip_of(rows, r)
    this = rows.table[r]
    return float(this.start_heading * u + rows.table[r + this.width - 1].start_heading * v)


@kernel(inline=True)
def has_veered(rows: Rows, r: int) -> bool:
    """Whether a slip that had just begun has turned far. It may have run backwards meanwhile."""
    u, v = slip_of(rows, r)
    slip = math.hypot(u, v)
    has_grown = has_just_begun(rows, r) and slip > FAINT_SLIP * rows.noise
    return has_grown and -reversed_slip(rows, r) < VEERING * slip


@kernel
def before_slip_stops(direct: Direct, span: float) -> float:
    """The same for the slips, just after the forces have been found."""
    rows = direct.rows
    shorter = span
    for r in used_rows(direct.problem):
        this = rows.table[r]
        if this.width and this.mode == SLIDING:
            reversed_by = reversed_slip(rows, r)
            time = span / 2 if has_veered(rows, r) else span
            if reversed_by > 1.5 * SLIP * rows.noise:
                time = step_back(span, reversed_by, slip_changes(rows, r)[0])
            if time < shorter:
                shorter = time
                direct.culprit = r
    return shorter
