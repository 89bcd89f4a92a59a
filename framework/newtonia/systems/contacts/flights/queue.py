"""Resolve a slice's impacts one at a time, soonest first.

    J = (1 + e) u / (1/m₁ + 1/m₂)        which costs the energy ½ (1 − e) J u

u is the speed of approach. Only the two balls move at each impact, so one costs the same in any
crowd. Whatever parabolas cannot follow, such as a ball at rest, is left to another method.
"""

import math

from newtonia.core.jit import Flags, Hook, Ints, Record, Vectors, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import add_to, clear, copy_into, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State, report_impact
from newtonia.systems.contacts.bodies import restitution
from newtonia.systems.contacts.flights.calendar import Calendar, open_calendar, schedule
from newtonia.systems.contacts.flights.grip import Grip
from newtonia.systems.contacts.flights.paths import (
    Paths,
    far_apart,
    motion_at,
    next_meeting,
    separation,
)
from newtonia.systems.contacts.geometry.candidates import Candidates, strays
from newtonia.systems.contacts.tolerances import GRAZING, MOST_IMPACTS, MOST_LOSSES, MOST_RATTLES

DONE, STRAYED, JAMMED = range(3)


class Queue(Record):
    near: Candidates
    paths: Paths
    calendar: Calendar
    start: Checkpoint
    growth: Vectors  # each row's mean acceleration in this slice, less that at its start
    grip: Grip
    rub: Hook = Record.blank()
    settle_spins: Hook = Record.blank()

    strict: bool = False  # stop at the first thing that would not be exact
    island: Ints  # for each row, a row that stands for all those that it can reach
    packed: Flags  # the islands that are left to the crowd's solver
    impacts: Ints  # each row's count in this slice
    rattles: Ints  # those at the same instant as the one before
    losses: Ints  # those that were not elastic
    lost: float = 0.0


@kernel
def start_paths(queue: Queue) -> None:
    """Put every path back at the slice's start. Call this before `play`."""
    paths, impacts, rattles, losses = queue.paths, queue.impacts, queue.rattles, queue.losses
    copy_into(paths.position, queue.start.position)
    copy_into(paths.velocity, queue.start.velocity)
    clear(paths.since)
    for i in range(len(queue.start.position)):
        impacts[i] = rattles[i] = losses[i] = 0


@kernel
def play(queue: Queue, state: State, span: float) -> int:
    """Correct the free flight that the state has just made from `start`, unless that fails."""
    near, paths = queue.near, queue.paths
    queue.lost, state.impact_count = 0.0, queue.start.impact_count
    outcome = run_calendar(queue, state, span) if any_flying(queue) else DONE
    call(queue.settle_spins, state, 1.0 if outcome == DONE else 0.0)
    if outcome == DONE:
        state.dissipated += queue.lost
        for i in near.bodies.movers:
            if queue.impacts[i]:
                position, velocity = motion_at(paths, i, span)
                put(state.position, i, position)
                put(state.velocity, i, velocity)
                state.fresh = False
    return outcome


@kernel(inline=True)
def is_flying(queue: Queue, i: int) -> bool:
    """Whether this body is the queue's, and not left to the crowd's solver."""
    return queue.strict or not queue.packed[queue.island[i]]


@kernel(inline=True)
def any_flying(queue: Queue) -> bool:
    for a in queue.near.pairs[: queue.near.count, 0]:  # noqa: SIM110 (Numba has no any())
        if is_flying(queue, a):
            return True
    return False


@kernel(inline=True)
def foresee(queue: Queue, state: State, pair: int, now: float, span: float) -> None:
    a, b = queue.near.pairs[pair, 0], queue.near.pairs[pair, 1]
    time = math.inf
    if is_flying(queue, a):
        time = next_meeting(queue.paths, state, a, b, now, span)
    if time <= span or queue.calendar.time[pair] <= span:
        schedule(queue.calendar, queue.near.count, pair, time)


@kernel(inline=True)
def run_calendar(queue: Queue, state: State, span: float) -> int:
    near, calendar, outcome = queue.near, queue.calendar, DONE
    open_calendar(calendar, near)
    for pair in range(near.count):
        a, b = near.pairs[pair, 0], near.pairs[pair, 1]
        if not is_flying(queue, a):
            continue
        if far_apart(queue.paths, a, b, span):
            continue
        if queue.strict:
            gap, _, _, tolerance = separation(queue.paths, state, a, b, 0.0)
            if gap < -3.0 * tolerance:
                return JAMMED
        foresee(queue, state, pair, 0.0, span)
    turns = 0
    while calendar.time[calendar.winner[1]] <= span:
        pair, turns = calendar.winner[1], turns + 1
        a, b, now = near.pairs[pair, 0], near.pairs[pair, 1], calendar.time[pair]
        if is_flying(queue, a):
            result = JAMMED if turns > MOST_IMPACTS else strike(queue, state, a, b, now, span)
            if result == STRAYED or (result == JAMMED and queue.strict):
                return result
            if result == JAMMED:
                queue.packed[queue.island[a]], outcome = True, JAMMED
        for i in (a, b):
            entry = calendar.head[i] if near.bodies.mobile[i] else -1
            while entry >= 0:
                foresee(queue, state, entry // 2, now, span)
                entry = calendar.following[entry]
        if turns % 4096 == 0:
            check_interrupt()
    return outcome


@kernel
def strike(queue: Queue, state: State, a: int, b: int, now: float, span: float) -> int:
    paths, bodies, grip = queue.paths, queue.near.bodies, queue.grip
    gap, normal, rate, tolerance = separation(paths, state, a, b, now)
    if gap > tolerance:  # only a near miss that took long to rule out
        queue.rattles[a] += not queue.impacts[a] or now == paths.since[a]
        return DONE if queue.rattles[a] <= MOST_RATTLES else JAMMED
    if rate >= -bodies.noise:
        return JAMMED
    bounce = restitution(bodies, a, b)
    impulse = -(1.0 + bounce) * rate / (bodies.inverse_mass[a] + bodies.inverse_mass[b])
    for i, share in ((a, impulse), (b, -impulse)):
        if bodies.mobile[i]:
            queue.rattles[i] += (
                queue.impacts[i] > 0 and (paths.since[i] - now) * rate <= 2 * tolerance
            )
            queue.losses[i] += bounce < 1.0
            queue.impacts[i] += 1
            if queue.strict and queue.rattles[i]:
                return JAMMED
            if not queue.strict and (
                queue.rattles[i] > MOST_RATTLES or queue.losses[i] > MOST_LOSSES
            ):
                return JAMMED
            position, velocity = motion_at(paths, i, now)
            put(paths.position, i, position)
            put(paths.velocity, i, velocity)
            add_to(paths.velocity, i, normal * (share * bodies.inverse_mass[i]))
            paths.since[i] = now

    grip.a, grip.b, grip.impulse, grip.overlap = a, b, impulse, max(0.0, -gap)
    put(grip.normal, 0, normal)
    lost = call(queue.rub, state, span - now) - 0.5 * (1.0 - bounce) * impulse * rate
    queue.lost += lost if state.mass[a] else 0.0
    if grip.wobbles and queue.strict:
        return JAMMED
    if -rate > GRAZING * norm(row(paths.velocity, a) - row(paths.velocity, b)):
        point = row(paths.position, a) - bodies.radius[a] * normal
        report_impact(state, queue.start.time + now, a, max(b, -1), point, normal, impulse)
    for i in (a, b):
        if bodies.mobile[i]:
            left, moved = span - now, norm(row(paths.position, i) - row(queue.start.position, i))
            speed = norm(row(paths.velocity, i)) + 0.5 * left * norm(row(paths.acceleration, i))
            if strays(queue.near, i, moved + speed * left, span):
                return STRAYED
    return DONE
