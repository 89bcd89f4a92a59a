"""Booking the work of the rows, and noting their forces and impacts.

An impulse does the work λ (u₀ + u₁) / 2, where u is its row's rate before and after. That holds for
any impulse, right or wrong, so the account checks something only where it refuses to book:

- Work that is done on the bodies is never booked, but for what their overlaps held.
- Where all is smooth and elastic, no loss is booked either.

What is left over shows in `energy(world).error`.
"""

from typing import Any, NamedTuple

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, assign, dot, extent, norm, row
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State, is_driven, report_impact
from newtonia.systems.substeps.manifolds import measure_rate, measure_slip
from newtonia.systems.substeps.stepper import Substeps, Work
from newtonia.systems.substeps.table import Pair, Point


class Impact(NamedTuple):
    """An impact on a manifold."""

    impulse: float
    moment: Vec  # Σ impulse × arm, from which its place follows
    delay: float  # from the state's time
    speed: float


@kernel(inline=True)
def open_account(work: Work) -> None:
    work.lossy = 0.0
    work.elastic = 0.0
    work.supplied = 0.0
    work.can_lose = False


@kernel(inline=True)
def book_row(work: Work, impulse: float, rate: float, known_rate: float, lossy: bool) -> None:
    """The rates are means of before and after."""
    work.supplied -= impulse * known_rate
    if lossy:
        work.lossy += impulse * rate
        work.can_lose |= impulse != 0.0
    else:
        work.elastic += impulse * rate


@kernel(inline=True)
def heat_of(work: Work) -> float:
    """An elastic row can pass energy on to a lossy one, or take some from it, but make no heat."""
    passed_on = min(max(work.elastic, -abs(work.lossy)), abs(work.lossy))
    return -(work.lossy + passed_on)


@kernel(inline=True)
def next_force(sub: Substeps, force: Any, impulse: Any, h: float) -> Any:
    """From the impulse of a sub-step. A short one counts for less, and an impact for nothing."""
    if h >= sub.usual / 2:
        return impulse / h
    return force + (impulse - force * h) / (sub.usual / 2) if h else force


@kernel(inline=True)
def unbooked(sub: Substeps, force: Any, impulse: Any, h: float) -> Any:
    return impulse - force * (h if sub.is_correction else 0.0)


@kernel(inline=True)
def settle_normal(
    sub: Substeps, state: State, pair: Pair, point: Point, impulse: float, h: float
) -> None:
    rate = point.rate
    known_rate = point.known_rate
    measure_rate(state, pair, point)
    mean = (rate + point.rate) / 2
    known_mean = (known_rate + point.known_rate) / 2
    book_row(
        sub.work, unbooked(sub, point.force, impulse, h), mean, known_mean, pair.restitution < 1
    )
    point.force = next_force(sub, point.force, impulse, h)


@kernel(inline=True)
def settle_friction(
    sub: Substeps, state: State, pair: Pair, leader: Point, found: tuple[Vec, Vec, bool], h: float
) -> None:
    """`found` is its impulse, its angular impulse, and whether those are at their bound."""
    impulse, moment, at_bound = found
    slip = as_vec(leader.slip)
    known_slip = as_vec(leader.known_slip)
    spin = as_vec(leader.spin)
    measure_slip(sub, state, pair, leader)
    push = unbooked(sub, as_vec(leader.friction), impulse, h)
    twist = unbooked(sub, as_vec(leader.torque), moment, h)
    work = dot(push, slip + as_vec(leader.slip)) + dot(twist, spin + as_vec(leader.spin))
    known = dot(push, known_slip + as_vec(leader.known_slip)) / 2
    if is_driven(state, pair.b):
        known -= dot(twist, spin_of(state, pair.b))
    if extent(push) + extent(twist) > 0.0:
        book_row(sub.work, 1.0, work / 2, known, True)
    assign(leader.friction, next_force(sub, as_vec(leader.friction), impulse, h))
    assign(leader.torque, next_force(sub, as_vec(leader.torque), moment, h))
    speed = norm(as_vec(leader.slip)) + leader.mean_radius * norm(as_vec(leader.spin))
    slides = at_bound and speed > sub.noise
    sub.broke_away |= slides and not leader.slides and pair.kinetic < pair.static
    leader.slides = slides


@kernel(inline=True)
def add_to_impact(
    sub: Substeps, state: State, pair: Pair, point: Point, impulse: float, h: float, impact: Impact
) -> Impact:
    """Before the point is settled. Besides those that were due, it counts one that a sub-step has
    caught: which bore no force, and was approaching."""
    is_caught = h > 0.0 and point.force == 0.0 and -point.rate > sub.noise + sub.load * h
    if impulse <= 0.0 or not (point.due or is_caught):
        return impact
    sub.absorbed_impact |= is_caught
    if not state.reports_impacts:
        return impact
    delay = point.gap / -point.rate
    delay = min(max(delay, -h), 0.0 if is_caught else sub.h)
    moment = impact.moment + impulse * as_vec(point.arm)
    return Impact(impact.impulse + impulse, moment, delay, max(impact.speed, -point.rate))


@kernel
def announce(sub: Substeps, state: State, pair: Pair, leader: Point, impact: Impact) -> None:
    place = row(state.position, pair.a) + impact.moment / impact.impulse
    time = state.time + impact.delay
    report_impact(
        state,
        time,
        pair.a,
        max(pair.b, -1),
        place,
        as_vec(leader.normal),
        impact.impulse,
        impact.speed,
    )
